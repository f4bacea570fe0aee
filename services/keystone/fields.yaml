properties:
  rotationInterval:
    description: >-
      How often the Fernet keys and the credential keys are rotated. It must be `24h` or `168h`. By default, they are
      rotated weekly.
    x-safe: true
    type: string
    format: duration
  fernet:
    description: The rotation of the Fernet keys, which sign tokens.
    x-safe: true
    type: object
    default: {}
    properties:
      rotationSchedule:
        description: The cron schedule on which the keys are rotated. By default, `rotationInterval` applies.
        type: string
        format: cron
      suspend: {description: Pauses the scheduled rotation., type: boolean, default: false}
      maxActiveKeys:
        description: >-
          The number of keys to keep. The default is one more than the number that keeps every token valid for its whole
          lifetime, at the configured rate of rotation.
        type: integer
        minimum: 3
        maximum: 10000
  credentialKeys:
    description: The rotation of the keys that encrypt stored credentials.
    x-safe: true
    type: object
    default: {}
    properties:
      rotationSchedule:
        description: The cron schedule on which the keys are rotated. By default, `rotationInterval` applies.
        type: string
        format: cron
      suspend: {description: Pauses the scheduled rotation., type: boolean, default: false}
      maxActiveKeys:
        description: Has no effect, because Keystone always keeps three credential keys.
        type: integer
        minimum: 3
        maximum: 10000
        default: 3
  passwordRotation:
    description: The recurring task that changes the administrator's password. It needs the upgrade-runner.
    x-safe: true
    type: object
    default: {}
    properties:
      enabled: {description: Turns the task on., type: boolean, default: false}
      schedule: {description: The cron schedule of the task., type: string, format: cron, default: "0 0 1 * *"}
      suspend: {description: Pauses the task., type: boolean, default: false}
      passwordLength:
        description: The length of the new password, which consists of letters and digits.
        type: integer
        minimum: 24
        maximum: 72
        default: 32
  trustFlush:
    description: The recurring task that removes expired and deleted trusts.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "0 * * * *"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      retentionDays:
        description: The number of days for which expired and deleted trusts are kept.
        type: integer
        minimum: 0
        maximum: 36500
        default: 0
  federationProxyImage:
    description: >-
      The image of the Apache proxy that runs in front of Keystone if there is an OIDC or SAML backend. The default is
      `ghcr.io/c5c3/keystone-federation-proxy:latest`.
    x-safe: true
    x-shape: Image
  trustedDashboards:
    description: >-
      Additional dashboard URLs that single sign-on may send tokens to, such as `https://host/auth/websso/`. By default,
      only the plane's Horizon is trusted.
    x-safe: true
    type: array
    maxItems: 32
    default: []
    items: {type: string, format: http-url}
