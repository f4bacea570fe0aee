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
    description: The settings of the libvirt driver. Each node needs libvirtd, from a `Libvirt` document or its own.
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
      ceph:
        description: The Ceph cluster that stores the instances' disks. By default, each node stores them itself.
        x-guarded: an instance that exists would start from a new and empty disk
        type: object
        required: [name]
        properties:
          name: {description: The name of a `Ceph` document of this environment., type: string, format: dns-subdomain}
  coldMigration:
    description: >-
      Lets Nova resize instances and migrate stopped ones. Each node then runs an SSH server on port 8022, which admits
      only the other nodes. The pool's `image` must have OpenSSH.
    type: boolean
    default: false
    x-safe: true
  availabilityZone:
    description: The availability zone of the nodes. By default, they are in Nova's default zone, `nova`.
    type: string
    pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$"
    x-warns: Nova does not let a node change its zone while it has instances
  aggregates:
    description: >-
      The host aggregates that the nodes are in. forgec sets all the metadata of these aggregates. To take the nodes out
      of the last one, write `[]`. By default, forgec does not manage the nodes' aggregates.
    x-warns: an instance whose flavor needs an aggregate can migrate only to the nodes that are in it
    type: array
    maxItems: 64
    items:
      type: object
      required: [name]
      properties:
        name: {description: The name of the aggregate., type: string, format: openstack-name}
        metadata:
          description: The metadata of the aggregate, which the scheduler's filters can match.
          type: object
          default: {}
          additionalProperties: {type: string, maxLength: 255}
  drain:
    description: >-
      The names of nodes to empty. A Job disables each of them in Nova, and migrates its instances to other nodes. A node
      that you take off the list is enabled again, so leave `[]` in place of the last one. By default, there is no such Job.
    x-safe: true
    type: array
    maxItems: 1000
    items: {type: string, format: dns-subdomain}
  traits: &traits {x-unsupported: {help: "remove it, and set them with `openstack resource provider trait set`"}}
  hostTraits: *traits
