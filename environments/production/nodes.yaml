# OVN's databases, and what runs on the hypervisors.
apiVersion: ovn.openstack.c5c3.io/v1alpha1
kind: OVNCentral
metadata: {name: ovn}
spec:
  tls:
    issuerRef: {name: ovn-ca}
  northbound: {storage: {storageClassName: fast-local}}
  southbound: {storage: {storageClassName: fast-local}}
  backup: {storage: {storageClassName: fast-local}}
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
    - {physicalNetwork: datacenter, bridge: br-vlan}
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
  # The published image has no SSH server for resizes. Build this one with `forgec service containerfile nova`.
  image: {repository: registry.example.com/openstack/nova, tag: "2026.1"}
  availabilityZone: hall-a
  coldMigration: true
  libvirt:
    cpuMode: host-model
    ceph: {name: main}
---
apiVersion: compute.forgec.dev/v1alpha1
kind: Libvirt
metadata: {name: general}
spec:
  poolRef: {name: general}
  # Nobody publishes this image. Build it with `forgec service containerfile libvirt`.
  image: {repository: registry.example.com/openstack/libvirt, tag: "9.0"}
