required: [centralRef, nodeSelector]
properties:
  centralRef:
    description: The `OVNCentral` document of this environment that the chassis connect to.
    x-shape: NameRef
    x-guarded: the ports of these nodes are bound in the old databases
  nodeSelector:
    description: The labels that select the nodes that become chassis.
    x-shape: Labels
    minProperties: 1
    x-selects: the instances on a node that leaves lose their network
  tolerations:
    description: The node taints that the pods tolerate. By default, they tolerate none.
    x-shape: Tolerations
    x-warns: a node whose taint is no longer tolerated loses its pods
  updateStrategy:
    description: How the DaemonSets replace their pods. The default is a rolling update of one node at a time.
    x-shape: UpdateStrategy
    x-safe: true
  gateway:
    description: Selects the chassis that also route traffic to external networks. By default, no chassis is a gateway.
    x-warns: routers move off a node that is no longer a gateway
    type: object
    required: [nodeSelector]
    properties:
      nodeSelector:
        description: The labels that a gateway node must have, in addition to those in the main `nodeSelector`.
        x-shape: Labels
        minProperties: 1
  bridgeMappings:
    description: >-
      Maps each physical network to an Open vSwitch bridge. The owner of the node must attach a network interface to the
      bridge. By default, there are no mappings.
    x-warns: a network without its mapping is cut off
    type: array
    default: []
    maxItems: 64
    items:
      type: object
      required: [physicalNetwork, bridge]
      properties:
        physicalNetwork:
          description: The name of the physical network in Neutron.
          type: string
          pattern: "^[A-Za-z0-9._-]{1,64}$"
        bridge: {description: The name of the bridge., type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,14}$"}
  encapType:
    description: The protocol of the tunnels between chassis.
    type: string
    enum: [geneve, vxlan]
    default: geneve
    x-warns: tunnels are down while the nodes differ
  remoteProbeIntervalMs:
    description: >-
      The number of milliseconds that the connection to the southbound database may be idle before ovn-controller probes
      it.
    type: integer
    minimum: 0
    maximum: 3600000
    default: 60000
    x-safe: true
  ovs:
    description: The settings of ovs-vswitchd, the Open vSwitch daemon.
    type: object
    default: {}
    properties:
      datapath:
        description: >-
          Where Open vSwitch forwards packets. `userspace` needs no kernel module, but it is slow, so it suits only labs.
          Its tunnels work only if the node's address is on an Open vSwitch bridge.
        type: string
        enum: [kernel, userspace]
        default: kernel
        x-guarded: the bridges that exist keep their datapath until the node is rebooted
      revalidatorThreads:
        description: The number of revalidator threads, which remove outdated flows.
        type: integer
        minimum: 1
        maximum: 256
        default: 2
        x-safe: true
      resources:
        description: >-
          The resource requests and limits of the daemon. By default, it requests `50m` of CPU and `128Mi` of memory,
          and has no limits.
        x-shape: Resources
        x-safe: true
  controller:
    description: The settings of ovn-controller.
    x-safe: true
    type: object
    default: {}
    properties:
      resources:
        description: >-
          The resource requests and limits of ovn-controller. By default, it requests `50m` of CPU and `128Mi` of
          memory, and has no limits.
        x-shape: Resources
  fabric: {x-unsupported: {help: "remove it: forgec renders no BGP fabric"}}
