properties:
  consoleProxy:
    description: The noVNC proxy, through which users reach an instance's console.
    x-safe: true
    type: object
    default: {}
    properties:
      enabled: {description: Whether it runs., type: boolean, default: true}
      gateway: {description: Its route. It needs a host name of its own., x-shape: Gateway}
  metadataGateway: {description: "A route to the metadata API, for agents outside the cluster.", x-shape: Gateway, x-safe: true}
  metadataSharedSecretRef:
    description: What the metadata agents sign with, in place of a generated value. The default key is `shared_secret`.
    x-safe: true
    x-shape: SecretRef
  remoteCompute:
    description: Renders the Secret `<plane>-nova-remote-compute-config`, for compute nodes outside the cluster.
    x-safe: true
    type: object
    required: [transportURLSecretRef]
    properties:
      transportURLSecretRef: {description: The broker's URL as they reach it. The default key is `transport_url`., x-shape: SecretRef}
  hypervisorOperator:
    description: An administrator's account for openstack-hypervisor-operator. Write `{}`.
    x-safe: true
    type: object
    properties: {}
  dbArchive:
    description: The task that moves soft-deleted rows to the shadow tables.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "@daily", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      maxRows: {description: The rows of one batch., type: integer, minimum: 1, maximum: 2147483647, default: 1000, x-safe: true}
      sleep: {description: The seconds between batches., type: integer, minimum: 0, maximum: 3600, default: 1, x-safe: true}
      retentionDays: {description: How long deleted rows stay where they are. The default is not at all., type: integer, minimum: 1, maximum: 36500}
  dbPurge:
    description: The task that empties the shadow tables. Its command has no row limit.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "1 1 * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long after their deletion rows are kept., type: integer, minimum: 1, maximum: 36500, default: 90}
