apiVersion: forgec.dev/v1alpha1
summary: Tracks resource provider inventories and allocations.
releases:
  "2026.1": {package: openstack-placement==15.0.0}
  "2026.2": {package: openstack-placement==16.0.0}
databases:
  - {name: placement, section: placement_database}
account: {roles: [service]}
catalog: {type: placement}
exports:
  check: {path: "/usages?project_id=%(project_id)s", headers: {OpenStack-API-Version: placement 1.9}}
config:
  /etc/placement/placement.conf:
    api: {auth_strategy: keystone}
protected:
  api: [auth_strategy]
  DEFAULT: [auth_strategy]
copiedTo: {database/*: placement_database}
workloads:
  api: {wsgi: "placement.wsgi.api:application", port: 8778, health: /}
jobsRead: []
schema:
  beforeRollout:
    - run: [placement-manage, db, sync]
    - run: [placement-manage, db, online_data_migrations]
    - {run: [placement-status, upgrade, check], accept: [0, 1]}
maintenance:
  none: Placement deletes rows outright, so nothing piles up.
