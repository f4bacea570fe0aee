apiVersion: forgec.dev/v1alpha1
summary: Provides virtual networks, through OVN.
releases:
  "2026.1": {package: neutron==28.0.0}
  # Neutron 29 imports oslo_service.wsgi, which needs eventlet but does not declare it as a dependency.
  "2026.2": {package: neutron==29.0.0, extraPackages: [eventlet]}
# The API runs ovsdb-client when it starts. The metadata agent runs HAProxy in a network namespace.
systemPackages: [openvswitch-common, haproxy, iproute2, iptables, procps]
databases:
  - {name: neutron, section: database}
messaging: true
calls: [{service: nova}, {service: designate}, {ports: [6641, 6642]}]
account: {roles: [service]}
otherAccounts:
  # Without `admin`, Nova answers port events with 404 and boots time out.
  nova:
    when: services.nova is defined or (isRegion and spec.providerNetworks)
    user: neutron-nova{{ accountSuffix }}
    project: "{{ login.project_name }}"
    roles: [service, admin]
catalog: {type: network}
resources: [Network, Router, RouterInterface, SecurityGroup, Subnet]
exports:
  check: {path: "/v2.0/networks?fields=id"}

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
  - forEach: spec.physicalNetworks
    uniqueBy: item.name
    field: physicalNetworks[{{ index }}].name
    error: there is already a physical network named `{{ item.name }}`
    help: merge the two
  - forEach: spec.physicalNetworks
    field: physicalNetworks[{{ index }}]
    when: not item.flat and not item.vlanRanges
    error: this physical network can carry nothing
    help: "set `flat: true`, or add `vlanRanges`"
  - forEach: spec.physicalNetworks
    field: physicalNetworks[{{ index }}].mtu
    when: item.mtu and item.mtu > (spec.mtu or 1500)
    error: Neutron would lower this to its own `mtu`, which is {{ spec.mtu or 1500 }}
    help: raise that, or lower this
  - forEach: vlanRanges
    field: "{{ item.field }}"
    when: item.from > item.to
    error: this range ends before it starts
    help: swap `from` and `to`
  - forEach: spec.physicalNetworks
    field: physicalNetworks[{{ index }}].name
    when: chassis and item.name not in chassis | map(attribute='networks') | flatten
    error: no OVNChassis maps `{{ item.name }}` to a bridge, so its networks would carry no traffic
    help: add it to the `bridgeMappings` of the chassis whose nodes are attached to it
  - forEach: chassis | map(attribute='networks') | flatten | unique
    field: physicalNetworks
    when: spec.physicalNetworks and item not in spec.physicalNetworks | map(attribute='name')
    warning: an OVNChassis maps `{{ item }}`, but no network can be created on it
    help: add it to this list, or remove the mapping
  - forEach: spec.providerNetworks
    uniqueBy: item.name
    field: providerNetworks[{{ index }}].name
    error: there is already a provider network named `{{ item.name }}`
    help: give each a name of its own
  - forEach: spec.providerNetworks
    uniqueBy: "[item.physicalNetwork, item.vlan]"
    field: providerNetworks[{{ index }}]
    error: another provider network is already {{ 'on this VLAN' if item.vlan else 'untagged' }} on `{{ item.physicalNetwork }}`
    help: give each a `vlan` of its own
  - forEach: spec.providerNetworks
    field: providerNetworks[{{ index }}].physicalNetwork
    when: not item.vlan and item.physicalNetwork not in flatNetworks
    error: "`physicalNetworks` has no flat network named `{{ item.physicalNetwork }}`"
    help: "add it there with `flat: true`, or set `vlan` here"
  - forEach: spec.providerNetworks
    field: providerNetworks[{{ index }}].vlan
    values:
      ranges: "{{ vlanRanges | selectattr('network', 'eq', item.physicalNetwork) | list }}"
    when: item.vlan and not ranges | selectattr('from', 'le', item.vlan) | selectattr('to', 'ge', item.vlan) | list
    error: "`{{ item.physicalNetwork }}` does not carry the VLAN {{ item.vlan }}"
    help: add it to that network's `vlanRanges` in `physicalNetworks`
  - forEach: spec.providerNetworks
    field: providerNetworks[{{ index }}].external
    when: item.external and chassis and item.physicalNetwork not in chassis | selectattr('isGateway') | map(attribute='networks') | flatten
    error: no gateway chassis is attached to `{{ item.physicalNetwork }}`, so routers could not reach this network
    help: add `gateway` to an OVNChassis that maps it
  - forEach: chassis if spec.distributedFloatingIPs else []
    field: distributedFloatingIPs
    values:
      missing: "{{ spec.providerNetworks | selectattr('external') | map(attribute='physicalNetwork') | reject('in', item.networks) | list }}"
    when: missing or not item.networks
    error: the floating IPs of instances on the OVNChassis `{{ item.name }}` would be unreachable
    help: add {{ '`' ~ missing[0] ~ '`' if missing else 'the external networks' }} to its `bridgeMappings`, or turn this off
  - field: providerNetworks
    when: spec.providerNetworks and (namespace != plane.namespace or cluster)
    error: creating them needs the administrator's password, which stays in the plane's namespace
    help: run Neutron in that namespace, or create the networks with `openstack network create`

values:
  chassis:
    - forEach: documents | items | map('last') | selectattr('kind', 'eq', 'OVNChassis')
      when: item.spec.centralRef.name == spec.ovn.centralRef.name
      name: "{{ item.documentName }}"
      isGateway: "{{ item.spec.gateway is not none }}"
      networks: "{{ item.spec.bridgeMappings | map(attribute='physicalNetwork') | list }}"
  flatNetworks: "{{ spec.physicalNetworks | selectattr('flat') | map(attribute='name') | list }}"
  rangesByNetwork:
    - forEach: range(spec.physicalNetworks | length)
      as: number
      ranges:
        - forEach: spec.physicalNetworks[number].vlanRanges
          extends: item
          network: "{{ spec.physicalNetworks[number].name }}"
          field: physicalNetworks[{{ number }}].vlanRanges[{{ index }}]
  vlanRanges: "{{ rangesByNetwork | map(attribute='ranges') | flatten }}"
  providerNetworks:
    - forEach: spec.providerNetworks
      name: "{{ item.name }}"
      shared: "{{ item.shared }}"
      "router:external": "{{ item.external }}"
      "provider:network_type": "{{ 'vlan' if item.vlan else 'flat' }}"
      "provider:physical_network": "{{ item.physicalNetwork }}"
      "provider:segmentation_id": "{{ item.vlan }}"
  # A region of a shared Keystone does not have the administrator's password, so the account for Nova owns its networks.
  isRegion: "{{ accountSuffix != '' }}"
  ownerPassword: {secret: "{{ name ~ '-nova-credentials' if isRegion else admin.clouds.secretName }}", key: password}
  owner:
    auth_url: "{{ login.auth_url }}"
    username: "{{ 'neutron-nova' ~ accountSuffix if isRegion else admin.user }}"
    project_name: "{{ login.project_name if isRegion else admin.project }}"
    user_domain_name: "{{ admin.domain }}"
    project_domain_name: "{{ admin.domain }}"
  withDesignate: "{{ services.designate is defined }}"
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
      service_plugins: >-
        ovn-router{{ ',qos' if spec.qos else '' }}{{ ',trunk' if spec.trunks else ''
        }}{{ ',port_forwarding' if spec.portForwarding else '' }}
      global_physnet_mtu: "{{ spec.mtu }}"
      external_dns_driver: "{{ 'designate' if withDesignate else none }}"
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
      username: neutron-nova{{ accountSuffix }}
      password: {secret: "{{ name }}-nova-credentials", key: password}
      endpoint_type: internal
      timeout: 60
    # Neutron creates a port's records with the token of the user who owns the zone. A zone for reverse lookups would
    # belong to nobody.
    designate: {when: withDesignate, extends: login, url: "{{ services.designate.url.internal }}/v2", allow_reverse_dns_lookup: false}
    oslo_concurrency: {lock_path: /var/lib/neutron/lock}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    ml2:
      mechanism_drivers: ovn
      type_drivers: geneve,flat{{ ',vlan' if vlanRanges else '' }}
      project_network_types: geneve
      extension_drivers: >-
        port_security,{{ 'subnet_dns_publish_fixed_ip' if withDesignate else 'dns_domain_ports'
        }},tag_ports_during_bulk_creation{{ ',qos' if spec.qos else '' }}
      physical_network_mtus: "{{ spec.physicalNetworks | selectattr('mtu') | pairs('name', 'mtu') | map('join', ':') | join(',') or none }}"
    ml2_type_geneve: {vni_ranges: "1:65536", max_header_size: 38}
    ml2_type_flat: {flat_networks: "{{ flatNetworks | join(',') if spec.physicalNetworks else '*' }}"}
    ml2_type_vlan:
      when: vlanRanges
      network_vlan_ranges: "{% for range in vlanRanges %}{{ range.network }}:{{ range.from }}:{{ range.to }}{{ '' if loop.last else ',' }}{% endfor %}"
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
      enable_distributed_floating_ip: "{{ spec.distributedFloatingIPs or none }}"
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

jobsRead: []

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

jobs:
  networks:
    when: spec.providerNetworks
    stage: resources
    deadline: 1800
    run: [python3, /opt/forgec/provider_networks.py, "{{ url.internal }}", "{{ providerNetworks | json }}"]
    env: {LOGIN: "{{ owner | json }}", LOGIN_PASSWORD: "{{ ownerPassword }}"}
    calls: [{service: keystone}, {service: neutron}]

manifests:
  # K-ORC finds each provider network, so that its other objects can refer to it.
  - when: spec.providerNetworks
    stage: resources
    lifecycle: kept
    object:
      apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Project
      metadata: {name: "{{ name }}-admin"}
      spec:
        cloudCredentialsRef: "{{ resourcesLogin }}"
        managementPolicy: unmanaged
        import: {filter: {name: "{{ owner.project_name }}", domainRef: "{{ name }}"}}
  - forEach: spec.providerNetworks
    stage: resources
    lifecycle: kept
    object:
      apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Network
      metadata: {name: "{{ item.name }}"}
      spec:
        cloudCredentialsRef: "{{ resourcesLogin }}"
        managementPolicy: unmanaged
        import: {filter: {name: "{{ item.name }}", projectRef: "{{ name }}-admin"}}
  - object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ name }}-ovn-client"}
      spec: {extends: central.clientCertificate, secretName: "{{ name }}-ovn-client"}
