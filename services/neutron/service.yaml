apiVersion: forgec.dev/v1alpha1
summary: Provides virtual networks, through OVN.
releases:
  "2026.1": {package: neutron==28.0.0}
  # Neutron 29 imports oslo_service.wsgi, which needs eventlet but does not declare it as a dependency.
  "2026.2": {package: neutron==29.0.0, extraPackages: [eventlet]}
# The API runs ovsdb-client when it starts.
systemPackages: [openvswitch-common]
databases:
  - {name: neutron, section: database}
messaging: true
calls: [{service: nova}, {ports: [6641, 6642]}]
account: {roles: [service]}
otherAccounts:
  # Without `admin`, Nova answers port events with 404 and boots time out.
  nova: {when: services.nova is defined, user: neutron-nova, project: "{{ login.project_name }}", roles: [service, admin]}
catalog: {type: network}

rules:
  - field: ovn.centralRef.name
    when: ('OVNCentral/' ~ spec.ovn.centralRef.name) not in documents
    error: there is no OVNCentral named `{{ spec.ovn.centralRef.name }}`
    help: >-
      add this document to the environment: {apiVersion: ovn.openstack.c5c3.io/v1alpha1, kind: OVNCentral,
      metadata: {name: {{ spec.ovn.centralRef.name }}}, spec: {tls: {issuerRef: {name: YOUR-CA-ISSUER}}}}
  - field: ovn.centralRef.namespace
    when: spec.ovn.centralRef.namespace not in [none, plane.namespace]
    error: an OVNCentral runs in the plane's namespace, `{{ plane.namespace }}`
    help: use that one, or leave it out

values:
  central: "{{ documents['OVNCentral/' ~ spec.ovn.centralRef.name].exports }}"
  withNova: "{{ services.nova is defined }}"
  conf: --config-file=/etc/neutron/neutron.conf
  resolve: [python3, /opt/pod/resolve_ovn.py]
  ovnEnv:
    OS_OVN__OVN_NB_CONNECTION: "{{ central.nb }}"
    OS_OVN__OVN_SB_CONNECTION: "{{ central.sb }}"
  ovnMounts:
    state: {path: /var/lib/neutron, emptyDir: {}}
    ovn-tls: {path: /etc/ovn/tls, secret: {secretName: "{{ name }}-ovn-client", defaultMode: 0440}}

config:
  /etc/neutron/neutron.conf:
    DEFAULT:
      core_plugin: ml2
      service_plugins: ovn-router
      auth_strategy: keystone
      api_paste_config: /var/lib/openstack/etc/neutron/api-paste.ini
      state_path: /var/lib/neutron
      dns_domain: cobaltcore.local.
      # With OVN, no agent uses RPC.
      rpc_workers: 0
      rpc_state_report_workers: 0
      dhcp_agent_notification: false
      notify_nova_on_port_status_changes: "{{ withNova }}"
      notify_nova_on_port_data_changes: "{{ withNova }}"
    nova:
      when: withNova
      extends: login
      username: neutron-nova
      password: {secret: "{{ name }}-nova-credentials", key: password}
      endpoint_type: internal
      timeout: 60
    oslo_concurrency: {lock_path: /var/lib/neutron/lock}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    ml2:
      mechanism_drivers: ovn
      type_drivers: geneve,flat
      project_network_types: geneve
      extension_drivers: port_security,dns_domain_ports,tag_ports_during_bulk_creation
    ml2_type_geneve: {vni_ranges: "1:65536", max_header_size: 38}
    ml2_type_flat: {flat_networks: "*"}
    securitygroup: {enable_security_group: true}
    ovn:
      ovn_nb_private_key: /etc/ovn/tls/tls.key
      ovn_nb_certificate: /etc/ovn/tls/tls.crt
      ovn_nb_ca_cert: /etc/ovn/tls/ca.crt
      ovn_sb_private_key: /etc/ovn/tls/tls.key
      ovn_sb_certificate: /etc/ovn/tls/tls.crt
      ovn_sb_ca_cert: /etc/ovn/tls/ca.crt
      # If an IP family has no server, Neutron would use the pod's resolver, which instances cannot reach. The all-zero
      # address means "no server".
      dns_servers: >-
        {% for server in spec.dnsServers if ':' not in server %}{{ server }},{% else %}0.0.0.0,{% endfor
        %}{% for server in spec.dnsServers if ':' in server %}{{ server }}{{ '' if loop.last else ',' }}{% else %}::{% endfor %}
      ovn_l3_scheduler: leastloaded
      ovn_metadata_enabled: true
  # API workers use the start time to find the nodes of the OVN hash ring that remain from an earlier start.
  /etc/neutron/uwsgi.ini:
    uwsgi: {start-time: "%t"}
  /opt/pod/resolve_ovn.py: "{{ script('resolve_ovn.py') }}"
protected:
  DEFAULT: [auth_strategy, api_paste_config]
  nova: [password]
  securitygroup: [enable_security_group]
  ovn: [ovn_nb_connection, ovn_nb_private_key, ovn_nb_certificate, ovn_nb_ca_cert,
        ovn_sb_connection, ovn_sb_private_key, ovn_sb_certificate, ovn_sb_ca_cert]

workloads:
  api:
    wsgi: neutron.wsgi.api:application
    launcher: "{{ resolve }}"
    uwsgi: [--ini=/etc/neutron/uwsgi.ini]
    port: 9696
    health: /
    extraConnections: 4
    env: {extends: ovnEnv, OS_NEUTRON_CONFIG_DIR: /etc/neutron, OS_NEUTRON_CONFIG_FILES: neutron.conf}
    mounts: "{{ ovnMounts }}"
  "{{ item }}":
    forEach: "['periodic-workers', 'ovn-maintenance-worker']"
    sizing: workers
    replicas: 3
    launcher: "{{ resolve }}"
    command: ["neutron-{{ item }}", "{{ conf }}"]
    memoryPerProcess: 704
    extraConnections: 4
    without: [keystone_authtoken]
    env: "{{ ovnEnv }}"
    mounts: "{{ ovnMounts }}"

schema:
  beforeRollout:
    - run: [neutron-db-manage, "{{ conf }}", upgrade, heads]
  phases:
    expand: [{run: [neutron-db-manage, "{{ conf }}", upgrade, --expand]}]
    contract: [{run: [neutron-db-manage, "{{ conf }}", upgrade, --contract]}]

maintenance:
  # Neutron does not soft-delete rows, so it needs no purge task.
  tasks:
    ovn-db-sync:
      when: spec.ovnDBSync is not none
      calls: [{ports: [6641, 6642]}]
      schedule: "{{ spec.ovnDBSync.schedule }}"
      suspend: "{{ spec.ovnDBSync.suspend }}"
      deadline: 3600
      steps:
        - run: "{{ resolve + ['neutron-ovn-db-sync-util', conf, '--ovn-neutron_sync_mode=' ~ spec.ovnDBSync.syncMode] }}"
      env: "{{ ovnEnv }}"
      mounts: "{{ ovnMounts }}"

manifests:
  - object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ name }}-ovn-client"}
      spec: {extends: central.clientCertificate, secretName: "{{ name }}-ovn-client"}
