# What the regions have in common. The underscore makes this folder a base, which is not rendered.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    placement:
      gateway:
        parentRef: {name: public, namespace: gateways}
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  openBao: {address: "https://openbao.example.com"}
  monitoring: {}
