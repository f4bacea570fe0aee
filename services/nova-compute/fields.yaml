required: [novaRef, nodeSelector]
properties:
  novaRef: {description: The Nova that the pool belongs to. Its name is `<plane>-nova`., x-shape: NameRef, x-safe: true}
  nodeSelector:
    description: The labels that select the nodes of this pool. A node must not be in two pools.
    x-shape: Labels
    minProperties: 1
    x-selects: the instances on a node that leaves can no longer be managed
  tolerations:
    description: The node taints that the pods tolerate. By default, they tolerate none.
    x-shape: Tolerations
    x-warns: a node whose taint is no longer tolerated loses its pod
  updateStrategy:
    description: How the DaemonSet replaces its pods. The default is a rolling update of one node at a time.
    x-shape: UpdateStrategy
    x-safe: true
  resources: {description: The resource requests and limits of the pods., x-shape: Resources, x-safe: true}
  driver:
    description: >-
      The compute driver. `fake` is for tests. It only pretends to run instances, and needs nothing from its node.
    x-guarded: the instances that exist cannot be run by another driver
    type: string
    enum: [libvirt, fake]
    default: libvirt
  libvirt:
    description: The settings of the libvirt driver. libvirtd must be running on each node.
    default: {}
    type: object
    properties:
      virtType:
        description: The type of hypervisor. The default is `kvm`.
        type: string
        enum: [kvm, qemu]
        x-warns: an instance that exists gets another CPU at its next hard reboot
      cpuMode:
        description: How libvirt chooses the CPU model that instances see. If it is not set, Nova's setting applies.
        type: string
        enum: [host-model, host-passthrough, custom, none]
        x-warns: an instance that exists gets another CPU at its next hard reboot
      cpuModels:
        description: "The CPU models for `cpuMode: custom`, in order of preference."
        x-warns: an instance that exists gets another CPU at its next hard reboot
        type: array
        minItems: 1
        items: {type: string, pattern: "^[A-Za-z0-9._-]+$"}
      imagesType:
        description: The format of the instances' disks. If it is not set, Nova's setting applies.
        type: string
        enum: [default, qcow2, raw, flat, lvm, rbd]
        x-guarded: an instance that exists would start from a new and empty disk
  traits: &traits {x-unsupported: {help: "remove it, and set them with `openstack resource provider trait set`"}}
  hostTraits: *traits
