required: [novaRef, nodeSelector]
properties:
  novaRef: {description: "The plane's Nova, as `<plane>-nova`.", x-shape: NameRef}
  nodeSelector: {description: The nodes of this pool. No node may be in two pools., x-shape: Labels, minProperties: 1}
  tolerations: {description: Taints that the pods tolerate., x-shape: Tolerations}
  updateStrategy: {description: How the pods are replaced., x-shape: UpdateStrategy}
  resources: {description: The pods' requests and limits., x-shape: Resources}
  driver:
    description: "`fake` only pretends to run instances, and needs nothing of its node. It is for tests."
    type: string
    enum: [libvirt, fake]
    default: libvirt
  libvirt:
    description: How instances run. The node must run libvirtd.
    type: object
    properties:
      virtType: {description: The hypervisor. The default is `kvm`., type: string, enum: [kvm, qemu]}
      cpuMode: {description: The CPU that instances see., type: string, enum: [host-model, host-passthrough, custom, none]}
      cpuModels:
        description: With `custom`, the models in order of preference.
        type: array
        minItems: 1
        items: {type: string, pattern: "^[A-Za-z0-9._-]+$"}
      imagesType: {description: The format of instances' disks., type: string, enum: [default, qcow2, raw, flat, lvm, rbd]}
  traits: &traits {x-unsupported: {help: "remove it, and set them with `openstack resource provider trait set`"}}
  hostTraits: *traits
