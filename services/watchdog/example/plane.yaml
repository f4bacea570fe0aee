apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
    placement: {}
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  monitoring: {}
