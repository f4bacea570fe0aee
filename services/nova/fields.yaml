properties:
  consoleProxy:
    description: The noVNC proxy, through which users reach an instance's console.
    x-safe: true
    type: object
    default: {}
    properties:
      enabled: {description: Whether the proxy runs., type: boolean, default: true}
      gateway:
        description: >-
          Publishes the proxy through an HTTPRoute, which needs a separate host name. By default, the proxy has no
          route.
        x-shape: Gateway
  metadataGateway:
    description: >-
      Publishes the metadata API through an HTTPRoute, for agents outside the cluster. By default, it has no route.
    x-shape: Gateway
    x-safe: true
  metadataSharedSecretRef:
    description: >-
      A Secret with the shared secret that the metadata agents sign requests with. The default key is `shared_secret`.
      Without this field, the value is generated.
    x-safe: true
    x-shape: SecretRef
  remoteCompute:
    description: >-
      Renders the Secret `<plane>-nova-remote-compute-config`, for compute nodes outside the cluster. By default, it is
      not rendered.
    x-safe: true
    type: object
    required: [transportURLSecretRef]
    properties:
      transportURLSecretRef:
        description: >-
          A Secret with the URL at which those nodes reach the message broker. The default key is `transport_url`.
        x-shape: SecretRef
  hypervisorOperator:
    description: Creates an account with the `admin` role for openstack-hypervisor-operator. Write `{}` to turn it on.
    x-safe: true
    type: object
    properties: {}
  dbArchive:
    description: The recurring task that moves soft-deleted rows to the shadow tables.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "@daily"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      maxRows:
        description: The maximum number of rows in one batch.
        type: integer
        minimum: 1
        maximum: 2147483647
        default: 1000
        x-safe: true
      sleep:
        description: The number of seconds to wait between batches.
        type: integer
        minimum: 0
        maximum: 3600
        default: 1
        x-safe: true
      retentionDays:
        description: >-
          The number of days for which deleted rows stay in the main tables. By default, each run moves all deleted
          rows.
        type: integer
        minimum: 1
        maximum: 36500
  dbPurge:
    description: >-
      The recurring task that removes old rows from the shadow tables. One run has no limit on the number of rows.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "1 1 * * *"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      retentionDays:
        description: The number of days for which rows are kept after they were deleted.
        type: integer
        minimum: 1
        maximum: 36500
        default: 90
