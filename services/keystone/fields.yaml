properties:
  rotationInterval:
    description: How often Fernet and credential keys rotate, `24h` or `168h`. The default is weekly.
    x-safe: true
    type: string
    format: duration
  fernet:
    description: The keys that sign tokens.
    x-safe: true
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
    x-safe: true
    type: object
    default: {}
    properties:
      rotationSchedule: {description: When to rotate. Wins over `rotationInterval`., type: string, format: cron}
      suspend: {description: Pauses scheduled rotation., type: boolean, default: false}
      maxActiveKeys: {description: Keystone always keeps three., type: integer, minimum: 3, maximum: 10000, default: 3}
  passwordRotation:
    description: The task that changes the administrator's password. It needs the upgrade-runner.
    x-safe: true
    type: object
    default: {}
    properties:
      enabled: {description: Renders the task., type: boolean, default: false}
      schedule: {description: When it runs., type: string, format: cron, default: "0 0 1 * *"}
      suspend: {description: Pauses it., type: boolean, default: false}
      passwordLength: {description: The number of letters and digits., type: integer, minimum: 24, maximum: 72, default: 32}
  trustFlush:
    description: The task that removes expired and deleted trusts.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "0 * * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long such trusts are kept., type: integer, minimum: 0, maximum: 36500, default: 0}
  federationProxyImage:
    description: The Apache in front of Keystone, with an OIDC or SAML backend. The default follows the tag `latest`.
    x-safe: true
    x-shape: Image
  trustedDashboards:
    description: Where single sign-on may hand tokens to, besides the plane's Horizon, as in `https://host/auth/websso/`.
    x-safe: true
    type: array
    maxItems: 32
    default: []
    items: {type: string, format: http-url}
