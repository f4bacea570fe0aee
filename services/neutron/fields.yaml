required: [ovn]
properties:
  ovn:
    description: The OVN databases that Neutron writes its networks to.
    x-guarded: every network would stay behind in the old databases
    type: object
    required: [centralRef]
    properties:
      centralRef:
        description: An `OVNCentral` document of this environment.
        type: object
        required: [name]
        properties:
          name: {description: The name of the document., type: string, format: dns-subdomain}
          namespace:
            description: The namespace of the document. The default is the plane's namespace.
            type: string
            format: dns-label
  mtu:
    description: >-
      The MTU of the network between the nodes. Project networks get 58 bytes less, for the tunnel's headers. It is also
      the default and the maximum for `physicalNetworks`. The default is 1500.
    type: integer
    minimum: 1338
    maximum: 9216
    x-warns: the networks that exist keep their MTU
  physicalNetworks:
    description: >-
      The site's networks that the chassis are attached to through their `bridgeMappings`. By default, a flat provider
      network can be on any physical network, and there are no VLANs.
    x-stores: {by: name, why: the provider networks on it stop working; delete them first}
    type: array
    default: []
    maxItems: 64
    items:
      type: object
      required: [name]
      properties:
        name:
          description: The name of the physical network, as in `bridgeMappings`.
          type: string
          pattern: "^[A-Za-z0-9._-]{1,64}$"
          x-safe: true
        mtu:
          description: The MTU of the physical network. The default is Neutron's `mtu`.
          type: integer
          minimum: 1280
          maximum: 9216
          x-warns: the networks that exist keep their MTU
        flat:
          description: Whether it can carry one untagged provider network.
          type: boolean
          default: false
          x-warns: a flat network that exists keeps working, but no other can be created
        vlanRanges:
          description: The VLAN IDs that it carries. By default, it carries no VLANs.
          x-warns: a network that exists keeps its VLAN
          type: array
          default: []
          maxItems: 256
          items:
            type: object
            required: [from, to]
            properties:
              from: &vlan {description: The first ID of the range., type: integer, minimum: 1, maximum: 4094}
              to: {<<: *vlan, description: The last ID of the range.}
  providerNetworks:
    description: >-
      The provider networks to create in the administrator's project. A `Subnet` or `Router` document can refer to each by
      its name. A network that is removed from this list stays in Neutron.
    type: array
    default: []
    maxItems: 256
    items:
      type: object
      required: [name, physicalNetwork]
      x-frozen: {fields: [physicalNetwork, vlan], why: its ports would be cut off; add a network of another name}
      properties:
        name: {description: The name of the network., type: string, format: dns-label, x-safe: true}
        physicalNetwork: {description: The name of one of `physicalNetworks`., type: string, format: line}
        vlan: {<<: *vlan, description: "The VLAN ID. By default, the network is flat."}
        external:
          description: Whether routers and floating IPs can use the network.
          type: boolean
          default: false
          x-warns: Neutron refuses to change this while a router uses the network
        shared:
          description: Whether every project can attach instances to the network.
          type: boolean
          default: false
          x-warns: Neutron refuses to change this while another project uses the network
  qos: &feature
    description: Whether QoS policies can limit the bandwidth of ports and floating IPs.
    type: boolean
    default: true
    x-warns: the resources of a feature that is turned off can no longer be changed or deleted
  trunks: {<<: *feature, description: Whether a port can carry further networks as VLANs.}
  portForwarding: {<<: *feature, description: Whether a floating IP can forward single ports.}
  distributedFloatingIPs:
    description: >-
      Whether the traffic of a floating IP leaves from its instance's own node. Every chassis then needs a bridge on each
      external network. By default, the traffic passes through a gateway chassis.
    type: boolean
    default: false
    x-warns: the connections through floating IPs are interrupted
  dnsServers:
    description: >-
      The DNS servers that DHCP announces to instances whose subnet has none. By default, those instances get no DNS
      servers.
    x-safe: true
    type: array
    default: []
    items: {type: string, format: ip-address}
  ovnDBSync:
    description: >-
      A recurring task that compares OVN's databases with Neutron's database. Write `{}` to turn it on. By default, it
      does not run.
    x-safe: true
    type: object
    properties:
      schedule: {description: The cron schedule of the task., type: string, format: cron, default: "0 * * * *"}
      suspend: {description: Pauses the task., type: boolean, default: false}
      syncMode:
        description: >-
          With `log`, the task only prints the differences. With `repair`, it also corrects them, which can conflict
          with API requests that run at the same time.
        type: string
        enum: [log, repair]
        default: log
