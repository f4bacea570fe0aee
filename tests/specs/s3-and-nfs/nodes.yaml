# OVN's databases, and what runs on the hypervisors.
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
  gateway:
    nodeSelector: {cloud.example.com/uplink: "true"}
  bridgeMappings:
    - {physicalNetwork: public, bridge: br-ex}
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
  novaRef: {name: cloud-nova}
  nodeSelector: {cloud.example.com/role: hypervisor}
  libvirt: {cpuMode: host-model}
