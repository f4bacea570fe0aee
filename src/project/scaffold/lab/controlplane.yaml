# A cloud on one node.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  # Neither can change once the output is committed.
  name: controlplane
  namespace: openstack
spec:
  openStackRelease: "2026.1"
  sizing:
    profile: Minimal # Standard runs three of everything
  infrastructure:
    messaging: {}
  services:
    keystone:
      gateway: {parentRef: &gateway {name: openstack-gw}, hostname: keystone.example.com}
    horizon:
      gateway: {parentRef: *gateway, hostname: horizon.example.com}
    placement:
      gateway: {parentRef: *gateway, hostname: placement.example.com}
    glance:
      gateway: {parentRef: *gateway, hostname: glance.example.com}
      backends:
        - name: images
          type: S3
          isDefault: true
          s3: {endpoint: "https://s3.example.com", bucket: images, credentialsSecretRef: {name: image-bucket}}
    neutron:
      gateway: {parentRef: *gateway, hostname: neutron.example.com}
      ovn:
        centralRef: {name: ovn}
    nova:
      gateway: {parentRef: *gateway, hostname: nova.example.com}
      consoleProxy:
        gateway: {parentRef: *gateway, hostname: console.example.com}
---
# OVN's databases, and what runs on the hypervisor. That node has the label below, and runs libvirtd.
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNCentral
metadata: {name: ovn}
spec:
  tls:
    issuerRef: {name: ovn-ca}
---
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNChassis
metadata: {name: hypervisors}
spec:
  centralRef: {name: ovn}
  nodeSelector: {cloud.example.com/role: hypervisor}
---
apiVersion: neutron.openstack.c5c3.io/v1alpha1
kind: NeutronMetadataAgent
metadata: {name: hypervisors}
spec:
  chassisRef: {name: hypervisors}
---
apiVersion: nova.openstack.c5c3.io/v1alpha1
kind: NovaCompute
metadata: {name: general}
spec:
  novaRef: {name: controlplane-nova}
  nodeSelector: {cloud.example.com/role: hypervisor}
---
# What users find in the cloud after the first merge.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Flavor
metadata: {name: tiny}
spec:
  resource: {vcpus: 1, ram: 256, disk: 1}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Image
metadata: {name: cirros}
spec:
  resource:
    visibility: public
    content:
      diskFormat: qcow2
      download: {url: "https://download.cirros-cloud.net/0.6.3/cirros-0.6.3-x86_64-disk.img"}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Network
metadata: {name: private}
spec:
  resource: {shared: true}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Subnet
metadata: {name: private}
spec:
  resource: {networkRef: private, ipVersion: 4, cidr: 10.10.0.0/24}
