# OVN's databases, and what runs on the hypervisor. That node has the label below, and runs libvirtd.
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNCentral
metadata: {name: ovn}
spec:
  tls:
    issuerRef: {name: ovn-ca}
---
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNChassis
metadata: {name: hypervisors}
spec:
  centralRef: {name: ovn}
  nodeSelector: {cloud.example.com/role: hypervisor}
---
apiVersion: neutron.openstack.c5c3.io/v1alpha1
kind: NeutronMetadataAgent
metadata: {name: hypervisors}
spec:
  chassisRef: {name: hypervisors}
---
apiVersion: nova.openstack.c5c3.io/v1alpha1
kind: NovaCompute
metadata: {name: general}
spec:
  novaRef: {name: controlplane-nova}
  nodeSelector: {cloud.example.com/role: hypervisor}
