# This region runs the Keystone and the Horizon of both. So it upgrades first, and is a release ahead of the base.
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
    keystone:
      sharedWith: [us-1]
      gateway:
        parentRef: &gateway {name: public, namespace: gateways}
        hostname: identity.example.com
    horizon: {gateway: {parentRef: *gateway, hostname: dashboard.example.com}}
    placement: {gateway: {hostname: placement.eu-1.example.com}}
