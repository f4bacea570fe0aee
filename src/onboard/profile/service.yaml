# yaml-language-server: $schema=../service.schema.json
#
# Answer each question by filling in or deleting the block below it. Then delete the question.
# `forgec service check @NAME@` says what is still open.
apiVersion: forgec.dev/v1alpha1
summary: TODO

# TODO(OpenStack or not): Is it a Python project that is released with OpenStack?
# If so, pin its package in each release. If not, delete `releases` and `config`, and put `required: [image]` in
# fields.yaml: the spec then names the image, and one version of it serves every release.
# releases:
#   "@OLDEST_SUPPORTED@": {package: @NAME@==1.0.0}
#   "@NEXT@": {package: @NAME@==2.0.0, extraPackages: []}
# systemPackages: []

# TODO(releases): Do its launch command, paste file or options differ between the releases?
# Any block can have a condition, such as `when: release >= '@NEXT@'`.

# TODO(dependencies): Which services must the plane have, and which others does it call if they are there?
# requires: [glance]
# calls: [{service: barbican}]

# TODO(database): Does it have a database?
# databases:
#   - {name: @MODULE@, section: database}

# TODO(upgrade): Does its schema upgrade in a single pass, or by expand, migrate and contract?
# TODO(side loads): Does it need rows beyond the schema, such as seed data?
# schema:
#   beforeRollout:
#     - run: [@NAME@-manage, db, sync]
#     - {run: [@NAME@-status, upgrade, check], accept: [0, 1]}
#   phases:
#     expand: [{run: [@NAME@-manage, db, expand]}]
#     migrate: [{run: [@NAME@-manage, db, migrate]}]
#     contract: [{run: [@NAME@-manage, db, contract]}]
#   setup:
#     steps: [{run: [@NAME@-manage, db, load]}]

# TODO(message bus): Does it use RabbitMQ?
# messaging: true

# TODO(backing stores): Does it need Memcached, an object store or another server?
# The plane has Memcached. For any other, ask for an address and a Secret in fields.yaml, and add it to `calls`.
# cache: true

# TODO(service account): Does it validate tokens or call other APIs, and with which roles?
# account: {roles: [service]}

# TODO(catalog): Does it have a row in the service catalog? It gets a public and an internal URL.
# catalog: {type: example, path: /v1}

# TODO(key material): Does it need a secret that can be generated?
# `frozen` is for a key that stored data is encrypted under. Use it in `config` as `{secret: NAME, key: key}`.
# secrets:
#   - {name: "{{ name }}-key", key: key, path: "openstack/@NAME@/{{ namespace }}/{{ name }}/key", length: 32, frozen: true}

# TODO(config format): Does it read oslo.config (.conf), Django settings (.py), or only variables (a workload's `env`)?
# The options for the database, the broker, tokens and logging are derived.
config:
  /etc/@NAME@/@NAME@.conf: {}

# TODO(ingress): Which processes run, and which of them do users reach?
# The one named `api` gets a Service and the spec's `gateway`.
# workloads:
#   api: {wsgi: "@MODULE@.wsgi.api:application", port: 8000, health: /healthcheck}
#   worker: {command: [@NAME@-worker], workers: OS_DEFAULT__WORKERS}

# TODO(maintenance): What piles up over a year if nobody sweeps? Read `@NAME@-manage --help` and the operator's guide.
# A purge that nobody schedules fails silently. Give each task a deadline, and a row cap if its command has one. If there
# is nothing to do, or a daemon in `workloads` does it, write `none:` and the reason in place of `tasks`.
# maintenance:
#   tasks:
#     db-purge:
#       schedule: "{{ spec.dbPurge.schedule }}"
#       suspend: "{{ spec.dbPurge.suspend }}"
#       deadline: 3600
#       steps:
#         - run: [@NAME@-manage, db, purge, "--days={{ spec.dbPurge.retentionDays }}"]
