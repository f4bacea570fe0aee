apiVersion: forgec.dev/v1alpha1
summary: Schedules and manages virtual machines.
releases:
  "2026.1": {package: nova==33.0.0}
  "2026.2": {package: nova==34.0.0}
# Only the console proxy needs novnc. The others are for the compute pools, which can run this image too.
systemPackages: [novnc, ceph-common, genisoimage, iproute2, openssh-server, python3-libvirt, qemu-block-extra, qemu-utils]
requires: [placement, neutron, glance]
databases:
  - {name: nova_api, section: api_database, login: api}
  - {name: nova, section: database, also: [nova_cell0]}
messaging: true
queues:
  # Each conductor and scheduler pod has a queue that is named after the pod, and that remains when the pod is gone.
  leftByPods: '^(conductor|scheduler)\.{{ name }}-'
calls: [{service: cinder}, {service: barbican}]
# Cinder refuses attachments from a user that has only the `service` role.
account: {roles: [service, admin]}
otherAccounts:
  hypervisor-operator:
    when: spec.hypervisorOperator is not none
    user: hypervisor-operator{{ accountSuffix }}
    project: service-hypervisor-operator{{ accountSuffix }}
    roles: [admin]
catalog: {type: compute, path: /v2.1}
resources: [Flavor]

exports:
  check: {path: /servers}
  metadataHost: "{{ name }}-metadata{{ '-tls' if tls.used else '' }}.{{ namespace }}.svc"
  metadataSecret:
    secret: "{{ spec.metadataSharedSecretRef.name if spec.metadataSharedSecretRef else name ~ '-metadata-secret' }}"
    key: "{{ spec.metadataSharedSecretRef and spec.metadataSharedSecretRef.key or 'shared_secret' }}"
  libvirtCA: "{{ name }}-libvirt-ca"
  sshKey: "{{ name }}-ssh"
  # The variables for the scripts that call Nova's API.
  apiLogin:
    LOGIN: "{{ login | items | rejectattr(0, 'eq', 'password') | to_map | json }}"
    LOGIN_PASSWORD: "{{ login.password }}"
  # Compute nodes use these config sections too.
  clients:
    service_user: {extends: login, send_service_user_token: true}
    placement: {extends: login, valid_interfaces: internal}
    neutron: {extends: login, valid_interfaces: internal}
    glance: {extends: client, valid_interfaces: internal}
    keystone: {when: client.region_name, extends: client}
    cinder:
      when: services.cinder is defined
      extends: login
      catalog_info: block-storage:cinder:internalURL
      os_region_name: "{{ client.region_name }}"
    key_manager: {when: services.barbican is defined, backend: barbican}
    barbican:
      when: services.barbican is defined
      auth_endpoint: "{{ login.auth_url }}"
      barbican_endpoint_type: internal
      barbican_region_name: "{{ client.region_name }}"
      verify_ssl_path: "{{ client.cafile }}"
      send_service_user_token: true
    barbican_service_user: {when: services.barbican is defined, auth_section: service_user}
    upgrade_levels: {compute: auto}
  vnc:
    enabled: "{{ spec.consoleProxy.enabled }}"
    novncproxy_base_url: >-
      {{ 'https://' ~ spec.consoleProxy.gateway.hostname if spec.consoleProxy.gateway
      else 'https://' ~ name ~ '-novncproxy-tls.' ~ namespace ~ '.svc:6080' if tls.used
      else 'http://' ~ name ~ '-novncproxy.' ~ namespace ~ '.svc:6080' }}/vnc_lite.html

rules:
  - forEach: "[['metadataGateway', spec.metadataGateway], ['consoleProxy.gateway', spec.consoleProxy.gateway]]"
    as: [path, route]
    field: "{{ path }}.path"
    when: route and route.path not in [none, '/']
    error: this server answers only at the root of its host
    help: remove the path, and give it a host name of its own
  - field: consoleProxy
    when: spec.consoleProxy.gateway and not spec.consoleProxy.enabled
    error: a console proxy that is turned off cannot have a route
    help: remove `gateway`, or turn the proxy on
  - forEach: >-
      [['metadataGateway', spec.metadataGateway, spec.gateway],
       ['consoleProxy.gateway', spec.consoleProxy.gateway, spec.gateway],
       ['consoleProxy.gateway', spec.consoleProxy.gateway, spec.metadataGateway]]
    as: [path, route, other]
    field: "{{ path }}.hostname"
    when: >-
      route and other and route.hostname == other.hostname and route.parentRef.name == other.parentRef.name
      and (route.parentRef.namespace or namespace) == (other.parentRef.namespace or namespace)
      and (route.parentRef.sectionName in [none, other.parentRef.sectionName] or not other.parentRef.sectionName)
    error: another route of Nova has this host name on the same listener
    help: give each of Nova's routes a host name of its own
  - field: spec.sizing.nova.consoleProxy
    when: not spec.consoleProxy.enabled and 'consoleProxy' in sized
    error: a console proxy that is turned off cannot be sized
    help: remove this, or turn the proxy on
  - field: remoteCompute
    when: spec.remoteCompute and plane.messaging and plane.messaging.managed
    error: a managed broker cannot be reached from outside the cluster
    help: name a broker of your own in `spec.infrastructure.messaging.secretRef`
  - field: spec.infrastructure.messaging.tls
    when: spec.remoteCompute and plane.messaging and not plane.messaging.managed and not plane.messaging.caBundleSecretRef
    error: remote compute nodes reach the broker only over TLS
    help: add `tls.caBundleSecretRef`
  - field: spec.services.keystone.publicEndpoint
    when: spec.remoteCompute and services.keystone is defined and services.keystone.url.public is not startingwith 'https://'
    error: remote compute nodes need Keystone published over https
    help: give it a `gateway` or an https `publicEndpoint`
  - forEach: "['glance', 'placement', 'neutron', 'cinder', 'barbican']"
    field: spec.services.{{ item }}.publicEndpoint
    when: spec.remoteCompute and item in services and services[item].url.public == services[item].url.internal
    error: remote compute nodes cannot reach {{ item }}, which is not published
    help: give it a `gateway` or a `publicEndpoint`
  - forEach: "['serial_console', 'spice']"
    field: extraConfig[{{ item }}][enabled]
    when: extraFlag(item, 'enabled')
    warning: this console needs a proxy, and forgec runs only the one for VNC
    help: remove it, or run the proxy as an object of your own

values:
  conf: --config-dir=/etc/nova/nova.conf.d
  manage: [nova-manage, "{{ conf }}"]
  cells: [python3, /opt/forgec/cells.py]
  state: {state: {path: /var/lib/nova, emptyDir: {}}}
  # The WSGI applications take no arguments, and expect the paste file first in this list. They read nova.conf.d by
  # themselves. Listing nova.conf here too would duplicate each value of a multi-valued option.
  wsgiFiles: /var/lib/openstack/etc/nova/api-paste.ini
  needsCA: "{{ 'Libvirt' in documents | items | map('last') | map(attribute='kind') }}"
  encryptsConsoles: "{{ needsCA and tls.offered and spec.consoleProxy.enabled }}"
  pools: "{{ documents | items | map('last') | selectattr('kind', 'eq', 'NovaCompute') | map(attribute='spec') | list }}"
  needsSSH: "{{ true in pools | map(attribute='coldMigration') }}"

secrets:
  - when: not spec.metadataSharedSecretRef
    name: "{{ exports.metadataSecret.secret }}"
    key: shared_secret
    path: openstack/nova/{{ namespace }}/{{ plane.name }}/metadata
    length: 32

config:
  /etc/nova/nova.conf.d/nova.conf:
    extends: exports.clients
    DEFAULT:
      state_path: /var/lib/nova
      # Nova 33's conductor and scheduler first finish their requests, and then sleep for this long with nothing to do.
      manager_shutdown_timeout: "{{ 0 if release == '2026.1' else none }}"
    api: {local_metadata_per_cell: false}
    cache: "{{ cache.options }}"
    # A new node can join its aggregates only after it has been discovered.
    scheduler: {discover_hosts_in_cells_interval: 10}
    filter_scheduler: {build_failure_weight_multiplier: 0, shuffle_best_same_weighed_hosts: true}
    oslo_concurrency: {lock_path: /var/lib/nova/tmp}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    vnc: "{{ exports.vnc }}"
  /opt/pod/amqp_ready.py: "{{ script('amqp_ready.py') }}"
protected:
  DEFAULT: [web]
  cinder: "{{ exports.clients.cinder | list if services.cinder is defined else ['password'] }}"
  key_manager: "{{ exports.clients.key_manager | list if services.barbican is defined else [] }}"
  barbican: "{{ exports.clients.barbican | list if services.barbican is defined else [] }}"
  neutron: [metadata_proxy_shared_secret]
  oslo_messaging_rabbit: [ssl, ssl_ca_file]
  vnc: [novncproxy_host, novncproxy_port]

# Each process keeps using the RPC version of the oldest compute node that it saw when it started. So all workloads
# restart after an upgrade.
workloads:
  api:
    wsgi: nova.wsgi.osapi_compute:application
    port: 8774
    health: /
    restartAfterUpgrade: true
    env: {OS_NOVA_CONFIG_FILES: "{{ wsgiFiles }}"}
    mounts: "{{ state }}"
  metadata:
    wsgi: nova.wsgi.metadata:application
    port: 8775
    replicas: 2
    health: /
    gateway: "{{ spec.metadataGateway }}"
    restartAfterUpgrade: true
    config:
      /etc/nova/metadata.conf.d/metadata.conf:
        neutron: {service_metadata_proxy: true, metadata_proxy_shared_secret: "{{ exports.metadataSecret }}"}
    env: {OS_NOVA_CONFIG_FILES: "{{ wsgiFiles }};/etc/nova/metadata.conf.d/metadata.conf"}
    mounts: "{{ state }}"
  conductor: &daemon
    command: [nova-conductor, "{{ conf }}"]
    replicas: 2
    workers: OS_CONDUCTOR__WORKERS
    started: [python3, /opt/pod/amqp_ready.py]
    # Nova gives running builds up to 180 seconds.
    grace: 200
    restartAfterUpgrade: true
    mounts: "{{ state }}"
  scheduler:
    <<: *daemon
    command: [nova-scheduler, "{{ conf }}", --config-dir=/etc/nova/scheduler.conf.d]
    workers: OS_SCHEDULER__WORKERS
    config:
      /etc/nova/scheduler.conf.d/scheduler.conf: |
        [filter_scheduler]
        available_filters = nova.scheduler.filters.all_filters
        available_filters = joined_nodes.ComputeFilter
      /opt/filters/joined_nodes.py: "{{ script('joined_nodes.py') }}"
    env:
      PYTHONPATH: /opt/filters
      ZONE_WAIT_SECONDS: "{{ '180' if pools | selectattr('availabilityZone') | list else '0' }}"
  novncproxy:
    when: spec.consoleProxy.enabled
    sizing: consoleProxy
    calls: [{ports: [5900, 65535]}]
    command: [nova-novncproxy, "{{ conf }}", --web=/usr/share/novnc]
    port: 6080
    replicas: 2
    health: /vnc_lite.html
    gateway: "{{ spec.consoleProxy.gateway }}"
    # There is no timeout, because a user may keep a console open for any length of time.
    requestTimeout: 0s
    restartAfterUpgrade: true
    # The proxy belongs to the cell. With a connection to the API database, it would act as a top-level service.
    without: [api_database]
    env:
      when: encryptsConsoles
      # A guest takes no TLS if it started before its node had it, or if the node runs its own libvirtd.
      OS_VNC__AUTH_SCHEMES: vencrypt,none
      OS_VNC__VENCRYPT_CA_CERTS: /etc/nova-vnc/ca.crt
      OS_VNC__VENCRYPT_CLIENT_CERT: /etc/nova-vnc/tls.crt
      OS_VNC__VENCRYPT_CLIENT_KEY: /etc/nova-vnc/tls.key
    mounts:
      extends: state
      vnc: {when: encryptsConsoles, path: /etc/nova-vnc, secret: {secretName: "{{ name }}-vnc-client", defaultMode: 0440}}

jobsRead:
  # A cell's mapping is checked against the broker's URL.
  - DEFAULT/transport_url
  # The data migrations fill in these defaults.
  - DEFAULT/default_availability_zone
  - DEFAULT/initial_*
  - DEFAULT/cpu_allocation_ratio
  - DEFAULT/disk_allocation_ratio
  - DEFAULT/ram_allocation_ratio
  # The upgrade check reads the others.
  - cinder/auth_type
  - placement/*
  - service_user/*
  - upgrade_levels/*
  - workarounds/disable_compute_service_check_for_ffu

schema:
  beforeRollout:
    - run: [{splice: manage}, api_db, sync]
    - run: [{splice: cells}, ensure, {splice: manage}]
    - run: [{splice: manage}, db, sync]
  phases:
    # New pods record their service version, and the old release then stops with ServiceTooOld.
    pointOfNoReturn: rollout
    expand:
      - run: [{splice: manage}, api_db, sync]
      - run: [{splice: manage}, db, sync]
    migrate:
      - {run: [nova-status, "{{ conf }}", upgrade, check], accept: [0, 1]}
    contract:
      - run: [{splice: manage}, db, online_data_migrations]
      - run: [{splice: cells}, in-cell0, {splice: manage}, db, online_data_migrations]

maintenance:
  tasks:
    db-archive:
      schedule: "{{ spec.dbArchive.schedule }}"
      suspend: "{{ spec.dbArchive.suspend }}"
      deadline: 3600
      steps:
        - run:
            - splice: manage + ['db', 'archive_deleted_rows', '--all-cells', '--until-complete']
            - --max_rows={{ spec.dbArchive.maxRows }}
            - --sleep={{ spec.dbArchive.sleep }}
            - when: spec.dbArchive.retentionDays
              splice: "['--before={days-ago:' ~ spec.dbArchive.retentionDays ~ ':%Y-%m-%d}', '--task-log']"
          accept: [0, 1] # Exit status 1 means that rows were archived.
    db-purge:
      schedule: "{{ spec.dbPurge.schedule }}"
      suspend: "{{ spec.dbPurge.suspend }}"
      deadline: 3600
      steps:
        - run: [{splice: manage}, db, purge, --all-cells, "--before={days-ago:{{ spec.dbPurge.retentionDays }}:%Y-%m-%d}"]
          accept: [0, 3] # Exit status 3 means that no rows were old enough.
    prune:
      schedule: "31 1 * * *"
      deadline: 600
      steps: [{run: [python3, /opt/forgec/prune_services.py, "{{ url.internal }}", "3600"]}]
      env: "{{ exports.apiLogin }}"
      calls: [{service: keystone}, {service: nova}]

include:
  - {file: handouts.yaml}
  - {file: migration.yaml}
