apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  infrastructure: {messaging: {}}
  services:
    keystone: {}
    glance:
      backends:
        - name: main
          type: S3
          isDefault: true
          s3: {endpoint: "https://s3.example.com", bucket: images, credentialsSecretRef: {name: image-bucket}}
    placement: {}
    neutron: {ovn: {centralRef: {name: ovn}}}
    nova: {}
---
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNCentral
metadata: {name: ovn}
spec:
  tls: {issuerRef: {name: ovn-ca}}
---
apiVersion: nova.openstack.c5c3.io/v1alpha1
kind: NovaCompute
metadata: {name: general}
spec:
  novaRef: {name: cloud-nova}
  nodeSelector: {example.com/role: hypervisor}
---
apiVersion: compute.forgec.dev/v1alpha1
kind: Libvirt
metadata: {name: general}
spec:
  poolRef: {name: general}
  image: {repository: registry.example.com/libvirt, tag: "9.0"}
