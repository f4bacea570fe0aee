# The JSON Schema of the fields under `spec.services.@NAME@` that only this service has.

# TODO(backends): Do users attach a number of backends or drivers?
# Make them a list here, and repeat a config section or a workload with `forEach: spec.backends`.
properties: {}

# For the task that service.yaml suggests, write this in place of the line above:
# properties:
#   dbPurge:
#     description: The task that removes soft-deleted rows.
#     type: object
#     default: {}
#     properties:
#       schedule: {description: When it runs., type: string, format: cron, default: "0 1 * * *"}
#       suspend: {description: Pauses it., type: boolean, default: false}
#       retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, default: 30}
