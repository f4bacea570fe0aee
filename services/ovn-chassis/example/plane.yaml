apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
---
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNCentral
metadata: {name: ovn}
spec:
  tls: {issuerRef: {name: ovn-ca}}
---
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNChassis
metadata: {name: hypervisors}
spec:
  centralRef: {name: ovn}
  nodeSelector: {example.com/role: hypervisor}
