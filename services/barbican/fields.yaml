required: [secretStore]
properties:
  secretStore:
    description: >-
      Where Barbican stores secrets. Set exactly one of `dedicated` and `external`. If the store changes, Barbican loses
      access to every secret that it stored before.
    x-frozen:
      fields: [dedicated, external.url, external.namespace, external.kvMountpoint]
      why: every secret that is stored would stay behind in the old store
    type: object
    properties:
      dedicated:
        description: Runs an OpenBao with one replica for Barbican alone. Write `{}` to turn it on.
        type: object
        properties: {}
      storage:
        description: The persistent volume of the dedicated OpenBao.
        type: object
        default: {}
        properties:
          size: {description: The size of the volume., type: string, format: storage-size, default: 1Gi, x-grows: a volume cannot shrink}
          storageClassName:
            description: The StorageClass of the volume. The default is the cluster's default class.
            type: string
            format: dns-subdomain
            x-guarded: a claim keeps its class
      external:
        description: Uses an OpenBao or Vault server that you run.
        type: object
        required: [url, credentialsSecretRef]
        properties:
          url: {description: "The URL of the server. It must start with `https://`.", type: string, format: http-url}
          credentialsSecretRef:
            description: A Secret with the credentials of an AppRole, under the keys `role-id` and `secret-id`.
            x-shape: NameRef
            x-safe: true
          caBundleSecretRef:
            description: A Secret with the CA that signed the server's certificate, under the key `ca.crt`.
            x-shape: NameRef
            x-safe: true
          kvMountpoint:
            description: The mount path of the key-value secrets engine.
            type: string
            format: line
            default: barbican
          namespace:
            description: >-
              The OpenBao or Vault namespace to use. This is not a Kubernetes namespace. By default, none is used.
            type: string
            format: line
  dbClean:
    description: The recurring task that removes soft-deleted rows. One run has no limit on the number of rows.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "1 0 * * *"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      retentionDays:
        description: How long deleted rows are kept.
        type: integer
        minimum: 1
        maximum: 36500
        default: 90
      softDeleteExpiredSecrets:
        description: Whether the task also marks expired secrets as deleted.
        type: boolean
        default: true
        x-safe: true
      cleanUnassociatedProjects:
        description: Whether the task also removes Barbican's records of projects that own no resources.
        type: boolean
        default: false
        x-safe: true
