required: [secretStore]
properties:
  secretStore:
    description: Where the secrets are kept. Changing it orphans every secret that was stored before.
    x-frozen: {fields: [dedicated], why: every secret that is stored would stay behind in the old store}
    type: object
    properties:
      dedicated: {description: "An OpenBao of Barbican's own, with one replica. Write `{}`.", type: object, properties: {}}
      external: {x-unsupported: {}}
  dbClean:
    description: The task that removes soft-deleted rows. Its command has no row limit.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "1 0 * * *"}
      suspend: {description: Pauses it., type: boolean, default: false}
      retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, maximum: 36500, default: 90}
      softDeleteExpiredSecrets: {description: Marks expired secrets as deleted., type: boolean, default: true}
      cleanUnassociatedProjects: {description: Removes projects that own nothing., type: boolean, default: false}
