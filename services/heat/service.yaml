apiVersion: forgec.dev/v1alpha1
summary: Builds stacks of resources from templates.
releases:
  "2026.1": {package: openstack-heat==26.0.0}
  "2026.2": {package: openstack-heat==27.0.0}
databases:
  - {name: heat, section: database}
messaging: true
queues:
  # Each engine has queues that are named after its pod or after an ID of its process. They remain after it stops.
  leftByPods: '^(engine\.{{ name }}-|(engine_worker|heat-engine-listener)\.)'
account: {roles: [service]}
# The users that stacks create for their servers are in a separate domain.
otherAccounts:
  stack: {user: heat-stack-admin, domain: "heat{{ accountSuffix }}", roles: [admin]}
roles: [heat_stack_user]
catalog: {type: orchestration, path: "/v1/%(project_id)s"}
exports:
  check: {path: /stacks}
# A template can ask for a resource of any service.
calls: [{forEach: services, when: "services[item].name != name", service: "{{ item }}"}]

rules:
  - field: image
    when: not spec.image and not images.mirror
    warning: CobaltCore publishes no image of Heat, so no node could pull the default one
    help: build one with `forgec service containerfile heat`, push it, and name its `repository` and `tag` here

values:
  etc: /var/lib/openstack/etc/heat

secrets:
  - name: "{{ name }}-encryption-key"
    key: key
    path: openstack/heat/{{ namespace }}/{{ name }}/encryption-key
    length: 32
    frozen: true

config:
  /etc/heat/heat.conf:
    DEFAULT:
      # By default, the engine would wait only one minute for its running work when it shuts down.
      graceful_shutdown_timeout: 590
      auth_encryption_key: {secret: "{{ name }}-encryption-key", key: key}
      environment_dir: "{{ etc }}/environment.d"
      template_dir: "{{ etc }}/templates"
      region_name_for_services: "{{ client.region_name }}"
      stack_user_domain_name: heat{{ accountSuffix }}
      stack_domain_admin: heat-stack-admin
      stack_domain_admin_password: {secret: "{{ name }}-stack-credentials", key: password}
      # The defaults need the CloudFormation API, which is not rendered.
      default_software_config_transport: POLL_SERVER_HEAT
      default_deployment_signal_transport: HEAT_SIGNAL
      server_keystone_endpoint_type: public
    paste_deploy: {api_paste_config: "{{ etc }}/api-paste.ini"}
    # The trustee's login must not name a project, or it could not use a trust.
    trustee:
      extends: login
      project_name: "{{ none }}"
      project_domain_name: "{{ none }}"
    clients: {endpoint_type: internalURL, ca_file: "{{ client.cafile }}"}
    clients_heat: {endpoint_type: publicURL}
    clients_keystone: {auth_uri: "{{ login.auth_url }}"}
    oslo_middleware: {enable_proxy_headers_parsing: true}
  /opt/pod/amqp_ready.py: "{{ script('amqp_ready.py') }}"
protected:
  DEFAULT: [stack_user_domain_id, stack_user_domain_name, stack_domain_admin, heat_stack_user_role]
  paste_deploy: [api_paste_config, flavor]

workloads:
  api: {wsgi: "heat.wsgi.api:application", port: 8004, health: /healthcheck}
  engine:
    command: [heat-engine]
    workers: OS_DEFAULT__NUM_ENGINE_WORKERS
    started: [python3, /opt/pod/amqp_ready.py]
    replicas: 2
    # An engine needs time to finish the resources that it has started.
    grace: 600

jobsRead: []

schema:
  beforeRollout:
    - run: [heat-manage, db_sync]
    - {run: [heat-status, upgrade, check], accept: [0, 1]}

maintenance:
  tasks:
    db-purge:
      schedule: "{{ spec.dbPurge.schedule }}"
      suspend: "{{ spec.dbPurge.suspend }}"
      deadline: 3600
      steps:
        # Each engine pod leaves a row in the database. This marks those rows as deleted, so a later run purges them.
        - run: [heat-manage, service, clean]
        - run: [heat-manage, purge_deleted, --granularity=days, "--batch_size={{ spec.dbPurge.batchSize }}", "{{ spec.dbPurge.retentionDays | string }}"]
