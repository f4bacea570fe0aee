required: [centralRef, nodeSelector]
properties:
  centralRef: {description: An `OVNCentral` document of this environment., x-shape: NameRef, x-guarded: the ports of these nodes are bound in the old databases}
  nodeSelector: {description: The nodes that become chassis., x-shape: Labels, minProperties: 1, x-selects: the instances on a node that leaves lose their network}
  tolerations: {description: Taints that the pods tolerate., x-shape: Tolerations, x-warns: a node whose taint is no longer tolerated loses its pods}
  updateStrategy: {description: How the pods are replaced., x-shape: UpdateStrategy, x-safe: true}
  gateway:
    description: The chassis that also route to external networks.
    x-warns: routers move off a node that is no longer a gateway
    type: object
    required: [nodeSelector]
    properties:
      nodeSelector: {description: The labels that they have besides., x-shape: Labels, minProperties: 1}
  bridgeMappings:
    description: The bridge of each physical network. Attaching a network card to it is up to the node's owner.
    x-warns: a network without its mapping is cut off
    type: array
    default: []
    maxItems: 64
    items:
      type: object
      required: [physicalNetwork, bridge]
      properties:
        physicalNetwork: {description: Its name in Neutron., type: string, pattern: "^[A-Za-z0-9._-]{1,64}$"}
        bridge: {description: The bridge's name., type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,14}$"}
  encapType: {description: The tunnel between chassis., type: string, enum: [geneve, vxlan], default: geneve, x-warns: tunnels are down while the nodes differ}
  remoteProbeIntervalMs: {description: How long the database may be silent., type: integer, minimum: 0, maximum: 3600000, default: 60000, x-safe: true}
  ovs:
    description: Open vSwitch's daemon.
    x-safe: true
    type: object
    default: {}
    properties:
      revalidatorThreads: {description: The threads that age out flows., type: integer, minimum: 1, maximum: 256, default: 2}
      resources: {description: Its requests and limits., x-shape: Resources}
  controller:
    description: ovn-controller.
    x-safe: true
    type: object
    default: {}
    properties:
      resources: {description: Its requests and limits., x-shape: Resources}
  fabric: {x-unsupported: {help: "remove it: forgec renders no BGP fabric"}}
