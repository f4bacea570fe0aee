apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
    aurora:
      image: {repository: registry.example.com/aurora-dashboard, tag: "1.2.9"}
      gateway: {parentRef: {name: public}, hostname: aurora.example.com}
