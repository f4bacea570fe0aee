apiVersion: forgec.dev/v1alpha1
summary: Provides load balancers.
releases:
  "2026.1": {package: octavia==18.0.0, extraPackages: [ovn-octavia-provider==10.0.0]}
  "2026.2": {package: octavia==19.0.0, extraPackages: [ovn-octavia-provider==11.0.0]}
requires: [nova, neutron, glance]
databases:
  - {name: octavia, section: database}
messaging: true
queues:
  # Each worker has a queue that is named after its pod. The queue remains after the pod is gone.
  leftByPods: '^octavia_provisioning_v2\.{{ name }}-'
calls: [{service: barbican}, {service: cinder}]
# Octavia needs `admin` to attach ports in tenants' networks to its own servers.
account: {roles: [service, admin]}
catalog: {type: load-balancer}
exports:
  check: {path: /v2/lbaas/loadbalancers}

rules:
  - field: image
    when: not spec.image and not images.mirror
    warning: CobaltCore publishes no image of Octavia, so no node could pull the default one
    help: build one with `forgec service containerfile octavia`, push it, and name its `repository` and `tag` here
  - field: ""
    when: not spec.amphora and not spec.ovn
    warning: the API will accept load balancers, but nothing builds them
    help: "set `ovn: true`, or add `amphora` once its flavor, image, network and certificates exist"

values:
  amphora: "{{ spec.amphora }}"
  central: "{{ documents['OVNCentral/' ~ services.neutron.spec.ovn.centralRef.name].exports if spec.ovn else none }}"
  resolve: [python3, /opt/pod/resolve_ovn.py]
  providers:
    - "{{ 'amphora:HAProxy in a virtual machine' if amphora or not spec.ovn else none }}"
    - "{{ 'ovn:Layer 4 in the virtual switches' if spec.ovn else none }}"
  vault: openstack/octavia/{{ namespace }}/{{ name }}
  certificates: /etc/octavia-certificates
  # The settings of every workload that connects to the amphorae.
  controller:
    calls: [{when: amphora, ports: [9443, 9443]}]
    mounts:
      certificates:
        when: amphora
        path: "{{ certificates }}"
        secret: {secretName: "{{ amphora.certificatesSecretRef.name }}", defaultMode: 0440}

# Neither key may change. Running amphorae have a copy of the heartbeat key, and their stored certificates are encrypted
# with the encryption key.
secrets:
  - {name: "{{ name }}-heartbeat-key", key: key, path: "{{ vault }}/heartbeat-key", length: 32, frozen: true}
  - {name: "{{ name }}-encryption-key", key: key, path: "{{ vault }}/encryption-key", length: 32, frozen: true}

config:
  /etc/octavia/octavia.conf:
    # By default, the worker would wait only one minute for its running work when it shuts down.
    DEFAULT: {graceful_shutdown_timeout: 590}
    api_settings:
      auth_strategy: keystone
      healthcheck_enabled: true
      enabled_provider_drivers: "{{ providers | join(',') }}"
      default_provider_driver: "{{ 'ovn' if spec.ovn and not amphora else none }}"
    driver_agent: {when: spec.ovn, enabled_provider_agents: ovn}
    ovn:
      when: spec.ovn
      ovn_nb_private_key: /etc/ovn/tls/tls.key
      ovn_nb_certificate: /etc/ovn/tls/tls.crt
      ovn_nb_ca_cert: /etc/ovn/tls/ca.crt
      ovn_sb_private_key: /etc/ovn/tls/tls.key
      ovn_sb_certificate: /etc/ovn/tls/tls.crt
      ovn_sb_ca_cert: /etc/ovn/tls/ca.crt
    oslo_messaging: {topic: octavia_prov}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    service_auth: {extends: login}
    neutron: {extends: login, valid_interfaces: internal}
    "{{ item }}":
      forEach: "['nova', 'glance', 'cinder']"
      endpoint_type: internalURL
      region_name: "{{ client.region_name }}"
    house_keeping:
      cleanup_interval: "{{ spec.housekeeping.intervalSeconds }}"
      amphora_expiry_age: "{{ spec.housekeeping.retentionDays * 86400 }}"
      load_balancer_expiry_age: "{{ spec.housekeeping.retentionDays * 86400 }}"
    health_manager:
      heartbeat_key: {secret: "{{ name }}-heartbeat-key", key: key}
      bind_ip: 0.0.0.0
      controller_ip_port_list: "{{ amphora.healthManagers | join(',') if amphora else none }}"
    certificates:
      endpoint_type: internalURL
      region_name: "{{ client.region_name }}"
      server_certs_key_passphrase: {secret: "{{ name }}-encryption-key", key: key}
      ca_certificate: "{{ certificates }}/server-ca.crt"
      ca_private_key: "{{ certificates }}/server-ca.key"
    haproxy_amphora: {server_ca: "{{ certificates }}/server-ca.crt", client_cert: "{{ certificates }}/client.pem"}
    controller_worker:
      when: amphora
      amp_flavor_id: "{{ amphora.flavorID }}"
      amp_image_tag: "{{ amphora.imageTag }}"
      amp_image_owner_id: "{{ amphora.imageOwnerID }}"
      amp_boot_network_list: "{{ amphora.networkID }}"
      amp_secgroup_list: "{{ amphora.securityGroupID }}"
      loadbalancer_topology: "{{ amphora.topology }}"
      client_ca: "{{ certificates }}/client-ca.crt"
  /opt/pod/amqp_ready.py: "{{ script('amqp_ready.py') }}"
  /opt/pod/resolve_ovn.py: "{{ script('resolve_ovn.py') if spec.ovn else none }}"
protected:
  api_settings: [auth_strategy, healthcheck_enabled]

workloads:
  # The OVN provider runs in the API's process, and reports to an agent in the same pod through sockets.
  api:
    wsgi: octavia.wsgi.api:application
    port: 9876
    health: /healthcheck
    launcher: "{{ resolve if spec.ovn else [] }}"
    calls: [{when: spec.ovn, ports: [6641, 6642]}]
    env: {when: spec.ovn, OS_OVN__OVN_NB_CONNECTION: "{{ central.nb }}", OS_OVN__OVN_SB_CONNECTION: "{{ central.sb }}"}
    mounts:
      when: spec.ovn
      sockets: {path: /var/run/octavia, emptyDir: {}}
      ovn-tls: {path: /etc/ovn/tls, secret: {secretName: "{{ name }}-ovn-client", defaultMode: 0440}}
    sidecars:
      driver-agent:
        when: spec.ovn
        command: [{splice: resolve}, octavia-driver-agent]
        resources: {requests: {cpu: 50m, memory: 768Mi}, limits: {memory: 768Mi}}
  housekeeping: {extends: controller, command: [octavia-housekeeping], singleton: true}
  worker:
    when: amphora
    extends: controller
    command: [octavia-worker]
    replicas: 2
    workers: OS_CONTROLLER_WORKER__WORKERS
    started: [python3, /opt/pod/amqp_ready.py]
    # If the build of a load balancer is interrupted, the load balancer stays pending forever.
    grace: 600
  health-manager:
    when: amphora
    extends: controller
    sizing: healthManager
    command: [octavia-health-manager]
    replicas: 2
    # Both options default to the number of CPUs of the node, and each of these "threads" is a process.
    env: {OS_HEALTH_MANAGER__HEALTH_UPDATE_THREADS: "1", OS_HEALTH_MANAGER__STATS_UPDATE_THREADS: "1"}
    memoryPerProcess: 704

# The upgrade check reads these.
jobsRead: [api_settings/enabled_provider_drivers, task_flow/*]

schema:
  beforeRollout:
    - run: [octavia-db-manage, upgrade, head]
    - {run: [octavia-status, upgrade, check], accept: [0, 1]}

maintenance:
  none: The `housekeeping` Deployment removes deleted load balancers and amphorae, and renews the amphorae's certificates.

manifests:
  - when: spec.ovn
    object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ name }}-ovn-client"}
      spec: {extends: central.clientCertificate, secretName: "{{ name }}-ovn-client"}
