apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  extends: ../_fleet
  openBao: {kvMount: us-1, authMount: kubernetes/us-1}
---
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud-us-1}
spec:
  region: us-1
  services:
    keystone: {sharedFrom: eu-1}
    placement: {gateway: {hostname: placement.us-1.example.com}}
