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
    octavia:
      image: {repository: registry.example.com/octavia, digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
      amphora:
        flavorID: amphora
        imageOwnerID: 6f1c1c5e000040008000000000000000
        networkID: 6f1c1c5e-0000-4000-8000-000000000001
        securityGroupID: 6f1c1c5e-0000-4000-8000-000000000002
        healthManagers: ["172.16.0.2:5555"]
        certificatesSecretRef: {name: octavia-certificates}
---
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNCentral
metadata: {name: ovn}
spec:
  tls: {issuerRef: {name: ovn-ca}}
