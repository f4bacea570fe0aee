apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
    glance:
      backends:
        - {name: ceph, type: RBD, isDefault: true, ceph: {name: main}}
---
apiVersion: storage.forgec.dev/v1alpha1
kind: Ceph
metadata: {name: main}
spec:
  fsid: 5f1c0b1e-7c3a-4d52-9a66-0d3b8f2e4a10
  monitors: [192.0.2.11, 192.0.2.12, 192.0.2.13]
  keys: {secretRef: {name: ceph-keys}}
