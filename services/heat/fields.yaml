properties:
  dbPurge:
    description: The task that removes deleted stacks, with their events and templates.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "20 1 * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long deleted stacks are kept., type: integer, minimum: 1, maximum: 36500, default: 90}
      batchSize: {description: How many stacks one transaction removes., type: integer, minimum: 1, maximum: 10000, default: 20, x-safe: true}
