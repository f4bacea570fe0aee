properties:
  dbPurge:
    description: The recurring task that removes deleted stacks, with their events and templates.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "20 1 * * *"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      retentionDays:
        description: The number of days for which deleted stacks are kept.
        type: integer
        minimum: 1
        maximum: 36500
        default: 90
      batchSize:
        description: The number of stacks that one database transaction removes.
        type: integer
        minimum: 1
        maximum: 10000
        default: 20
        x-safe: true
