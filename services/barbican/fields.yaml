required: [secretStore]
properties:
  secretStore:
    description: Where the secrets are kept. Changing it orphans every secret that was stored before.
    x-frozen:
      fields: [dedicated, external.url, external.namespace, external.kvMountpoint]
      why: every secret that is stored would stay behind in the old store
    type: object
    properties:
      dedicated: {description: "An OpenBao of Barbican's own, with one replica. Write `{}`.", type: object, properties: {}}
      external:
        description: An OpenBao or Vault of yours.
        type: object
        required: [url, credentialsSecretRef]
        properties:
          url: {description: "The server's URL, with https.", type: string, format: http-url}
          credentialsSecretRef: {description: An AppRole's Secret with the keys `role-id` and `secret-id`., x-shape: NameRef, x-safe: true}
          caBundleSecretRef: {description: A Secret with the server's CA under `ca.crt`., x-shape: NameRef, x-safe: true}
          kvMountpoint: {description: The key-value mount., type: string, format: line, default: barbican}
          namespace: {description: "A namespace of the server, not of Kubernetes.", type: string, format: line}
  dbClean:
    description: The task that removes soft-deleted rows. Its command has no row limit.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "1 0 * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, maximum: 36500, default: 90}
      softDeleteExpiredSecrets: {description: Marks expired secrets as deleted., type: boolean, default: true, x-safe: true}
      cleanUnassociatedProjects: {description: Removes projects that own nothing., type: boolean, default: false, x-safe: true}
