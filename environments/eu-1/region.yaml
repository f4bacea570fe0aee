# The first region of each rollout. It is a release ahead of the base.
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec: {extends: ../_fleet}
---
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
spec:
  openStackRelease: "2026.2"
  region: eu-1
  services:
    keystone: {gateway: {hostname: identity.eu-1.example.com}}
