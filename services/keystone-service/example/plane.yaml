apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
---
apiVersion: c5c3.io/v1alpha1
kind: KeystoneService
metadata: {name: billing}
spec:
  controlPlaneRef: {name: cloud}
  catalog:
    serviceType: rating
    endpoints:
      - {interface: public, url: "https://billing.example.com"}
      - {interface: internal, url: "http://billing.billing.svc"}
  account: {project: {name: billing, create: true}, roles: [reader]}
