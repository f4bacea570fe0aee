required: [novaRef, nodeSelector]
properties:
  novaRef: {description: "The plane's Nova, as `<plane>-nova`.", x-shape: NameRef, x-safe: true}
  nodeSelector: {description: The nodes of this pool. No node may be in two pools., x-shape: Labels, minProperties: 1, x-selects: the instances on a node that leaves can no longer be managed}
  tolerations: {description: Taints that the pods tolerate., x-shape: Tolerations, x-warns: a node whose taint is no longer tolerated loses its pod}
  updateStrategy: {description: How the pods are replaced., x-shape: UpdateStrategy, x-safe: true}
  resources: {description: The pods' requests and limits., x-shape: Resources, x-safe: true}
  driver:
    description: "`fake` only pretends to run instances, and needs nothing of its node. It is for tests."
    x-guarded: the instances that exist cannot be run by another driver
    type: string
    enum: [libvirt, fake]
    default: libvirt
  libvirt:
    description: How instances run. The node must run libvirtd.
    default: {}
    type: object
    properties:
      virtType: {description: The hypervisor. The default is `kvm`., type: string, enum: [kvm, qemu], x-warns: an instance that exists gets another CPU at its next hard reboot}
      cpuMode: {description: The CPU that instances see., type: string, enum: [host-model, host-passthrough, custom, none], x-warns: an instance that exists gets another CPU at its next hard reboot}
      cpuModels:
        description: With `custom`, the models in order of preference.
        x-warns: an instance that exists gets another CPU at its next hard reboot
        type: array
        minItems: 1
        items: {type: string, pattern: "^[A-Za-z0-9._-]+$"}
      imagesType: {description: The format of instances' disks., type: string, enum: [default, qcow2, raw, flat, lvm, rbd], x-guarded: an instance that exists would start from a new and empty disk}
  traits: &traits {x-unsupported: {help: "remove it, and set them with `openstack resource provider trait set`"}}
  hostTraits: *traits
