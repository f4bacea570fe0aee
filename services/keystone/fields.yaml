properties:
  rotationInterval:
    description: How often Fernet and credential keys rotate, `24h` or `168h`. The default is weekly.
    type: string
    format: duration
  fernet:
    description: The keys that sign tokens.
    type: object
    default: {}
    properties:
      rotationSchedule: {description: When to rotate. Wins over `rotationInterval`., type: string, format: cron}
      suspend: {description: Pauses scheduled rotation., type: boolean, default: false}
      maxActiveKeys:
        description: How many keys are kept. The default is one more than tokens need to outlive the rotations.
        type: integer
        minimum: 3
        maximum: 10000
  credentialKeys:
    description: The keys that encrypt stored credentials.
    type: object
    default: {}
    properties:
      rotationSchedule: {description: When to rotate. Wins over `rotationInterval`., type: string, format: cron}
      suspend: {description: Pauses scheduled rotation., type: boolean, default: false}
  trustFlush:
    description: The task that removes expired and deleted trusts.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "0 * * * *"}
      suspend: {description: Pauses it., type: boolean, default: false}
      retentionDays: {description: How long such trusts are kept., type: integer, minimum: 0, maximum: 36500, default: 0}
  mode:
    description: Who runs Keystone.
    type: string
    enum: [Managed, External]
    x-unsupported: {values: [External]}
  external: {x-unsupported: {}}
  federationProxyImage: {x-unsupported: {}}
  caBundleSecretRef: {x-unsupported: {}}
