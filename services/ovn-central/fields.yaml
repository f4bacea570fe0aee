required: [tls]
properties:
  tls:
    description: Where the certificates come from. Each one of this issuer can write to both databases, so share it with nothing.
    x-warns: members and chassis with certificates of two CAs cannot talk to each other
    type: object
    required: [issuerRef]
    properties:
      issuerRef:
        description: A cert-manager issuer that delivers `ca.crt`.
        type: object
        required: [name]
        properties:
          name: {description: The issuer's name., type: string, format: dns-subdomain}
          kind: {description: The issuer's kind., type: string, enum: [ClusterIssuer, Issuer], default: ClusterIssuer}
  northbound: &database
    description: One of the two databases. Its members, storage and election timer are fixed once it exists.
    x-frozen: {fields: [replicas, storage.size, storage.storageClassName, electionTimerMs], why: the Raft cluster and its volumes are set up only once}
    type: object
    default: {}
    properties:
      replicas: {description: The members of the Raft cluster., type: integer, enum: [1, 3, 5], default: 3}
      storage:
        description: The volume of each pod.
        type: object
        default: {}
        properties:
          size: &size {description: Its size., type: string, format: storage-size, default: 1Gi}
          storageClassName: &class {description: Its class. The default is the cluster's., type: string, format: dns-subdomain}
      electionTimerMs: {description: How long members wait for their leader., type: integer, minimum: 100, maximum: 600000, default: 1000}
      inactivityProbeMs: {description: How long a client may be silent. 0 is for ever., type: integer, minimum: 0, maximum: 3600000, default: 60000, x-safe: true}
      externallyReachable: {description: Gives each member a node port., type: boolean, default: false, x-safe: true}
      nodePortBase:
        description: The node port of member 0. The default is 30641 for the northbound database and 30651 for the southbound.
        x-safe: true
        type: integer
        minimum: 30000
        maximum: 32763
      resources: {description: The requests and limits of each member., x-shape: Resources}
  southbound: *database
  northd:
    description: The daemon that translates between the two databases. One pod is active, and the others stand by.
    x-safe: true
    type: object
    default: {}
    properties:
      threads: {description: The threads that compute flows., type: integer, minimum: 1, maximum: 256, default: 1}
      deployment:
        description: Its pods.
        type: object
        default: {}
        properties:
          replicas: {description: How many., type: integer, minimum: 1, maximum: 100, default: 3}
          resources: {description: Their requests and limits., x-shape: Resources}
  relay:
    description: Caching relays of the southbound database, which the chassis then use.
    x-safe: true
    type: object
    required: [replicas]
    properties:
      replicas: {description: How many., type: integer, minimum: 1, maximum: 1000}
      resources: {description: Their requests and limits., x-shape: Resources}
  backup:
    description: The task that copies both databases to a volume.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "0 2 * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long copies are kept., type: integer, minimum: 1, maximum: 36500, default: 14}
      storage:
        description: That volume.
        type: object
        default: {}
        properties:
          size: {<<: *size, x-grows: a volume cannot shrink}
          storageClassName: {<<: *class, x-frozen: a claim keeps its class}
      s3: {x-unsupported: {help: "remove it, and set `spec.backup` in the Environment"}}
