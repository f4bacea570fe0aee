required: [tls]
properties:
  exporterImage:
    description: With `monitoring`, the image of openstack-network-exporter, which reports the state of each Raft member.
    type: string
    format: line
    default: quay.io/openstack-k8s-operators/openstack-network-exporter:6fc220322c29fff327520213bb379f7d1941ec8b
    x-safe: true
  tls:
    description: >-
      The issuer of OVN's certificates. Every certificate from this issuer can write to both databases, so do not use
      the issuer for anything else.
    x-warns: members and chassis with certificates of two CAs cannot talk to each other
    type: object
    required: [issuerRef]
    properties:
      issuerRef:
        description: A cert-manager issuer. It must add `ca.crt` to the Secrets that it issues.
        type: object
        required: [name]
        properties:
          name: {description: The name of the issuer., type: string, format: dns-subdomain}
          kind:
            description: The kind of the issuer.
            type: string
            enum: [ClusterIssuer, Issuer]
            default: ClusterIssuer
  northbound: &database
    description: >-
      The settings of this OVN database. Its replicas, storage and election timer cannot change after it is created.
    x-frozen: {fields: [replicas, storage.size, storage.storageClassName, electionTimerMs], why: the Raft cluster and its volumes are set up only once}
    type: object
    default: {}
    properties:
      replicas: {description: The number of members in the Raft cluster., type: integer, enum: [1, 3, 5], default: 3}
      storage:
        description: The persistent volume of each member.
        type: object
        default: {}
        properties:
          size: &size {description: The size of the volume., type: string, format: storage-size, default: 1Gi}
          storageClassName: &class
            description: The StorageClass of the volume. The default is the cluster's default class.
            type: string
            format: dns-subdomain
      electionTimerMs:
        description: The number of milliseconds that members wait for their leader before they elect a new one.
        type: integer
        minimum: 100
        maximum: 600000
        default: 1000
      inactivityProbeMs:
        description: >-
          The number of milliseconds that a client may be idle before the database probes its connection. 0 turns the
          probe off.
        type: integer
        minimum: 0
        maximum: 3600000
        default: 60000
        x-safe: true
      externallyReachable:
        description: Exposes each member on a node port, for clients outside the cluster.
        type: boolean
        default: false
        x-safe: true
      nodePortBase:
        description: >-
          The node port of member 0. The other members get the ports after it. The default is 30641 for the northbound
          database and 30651 for the southbound database.
        x-safe: true
        type: integer
        minimum: 30000
        maximum: 32763
      resources:
        description: >-
          The resource requests and limits of each member. By default, a member requests `50m` of CPU and `128Mi` of
          memory, and has no limits.
        x-shape: Resources
  southbound: *database
  northd:
    description: >-
      ovn-northd, which translates between the two databases. One pod is active, and the others are on standby.
    x-safe: true
    type: object
    default: {}
    properties:
      threads:
        description: The number of threads that compute logical flows.
        type: integer
        minimum: 1
        maximum: 256
        default: 1
      deployment:
        description: The Deployment of ovn-northd.
        type: object
        default: {}
        properties:
          replicas: {description: The number of pods., type: integer, minimum: 1, maximum: 100, default: 3}
          resources: {description: The resource requests and limits of each pod., x-shape: Resources}
  relay:
    description: >-
      Runs caching relays of the southbound database, and connects the chassis to them. By default, the chassis connect
      directly to the database.
    x-safe: true
    type: object
    required: [replicas]
    properties:
      replicas: {description: The number of relay pods., type: integer, minimum: 1, maximum: 1000}
      resources: {description: The resource requests and limits of each relay., x-shape: Resources}
  backup:
    description: The recurring task that copies both databases to a volume.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "0 2 * * *"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      retentionDays:
        description: The number of days for which the copies are kept.
        type: integer
        minimum: 1
        maximum: 36500
        default: 14
      storage:
        description: The persistent volume that stores the copies.
        type: object
        default: {}
        properties:
          size: {<<: *size, x-grows: a volume cannot shrink}
          storageClassName: {<<: *class, x-frozen: a claim keeps its class}
      s3: {x-unsupported: {help: "remove it, and set `spec.backup` in the Environment"}}
