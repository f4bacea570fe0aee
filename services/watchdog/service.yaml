apiVersion: forgec.dev/v1alpha1
summary: Uses the cloud as a user does, watches its agents, and has the dashboard.
addedBy: monitoring
account: {roles: [member]}
otherAccounts:
  # Only an administrator may list agents.
  exporter:
    {when: withAgents, user: "watchdog-exporter{{ accountSuffix }}", project: "{{ login.project_name }}", roles: [admin]}

rules:
  - field: ""
    when: not monitoring
    error: this service needs the Environment's `monitoring`
    help: "set `spec.monitoring: {}` there, or remove this"

values:
  apis:
    - forEach: services | items
      as: [key, service]
      when: service.catalogType
      name: "{{ key }}"
      type: "{{ service.catalogType }}"
      url: "{{ service.url[spec.interface] }}"
      request: "{{ service.exports.check if service.exports.check is defined else {} }}"
  # What openstack-exporter calls each service that has agents, and the metrics that would list all of its resources.
  agentSources:
    nova:
      exporter: compute
      lists: [flavors, availability_zones, security_groups, total_vms, running_vms, quota_cores]
    cinder:
      exporter: volume
      # The pools' capacity comes from the scheduler, so that request hangs just when the scheduler is down.
      lists: [volumes, snapshots, volume_status, pool_capacity_free_gb]
    neutron:
      exporter: network
      lists:
        [floating_ips, networks, security_groups, subnets, port, routers, network_ip_availabilities_total, subnets_total,
         quota_network, vpn_endpoint_groups, vpn_ike_policies, vpn_ipsec_policies, vpn_services, vpn_siteconnections]
  withAgents: "{{ agentSources | select('in', services) | list }}"
  exporters: >-
    {{ ['baremetal', 'container-infra', 'database', 'dns', 'gnocchi', 'identity', 'image', 'load-balancer', 'object-store',
    'orchestration', 'placement', 'sharev2'] + agentSources | items | map('last') | map(attribute='exporter') | list }}
  clouds:
    clouds:
      cloud:
        region_name: "{{ plane.region }}"
        identity_api_version: "3"
        cacert: "{{ client.cafile }}"
        auth:
          auth_url: "{{ login.auth_url }}"
          username: watchdog-exporter{{ accountSuffix }}
          project_name: "{{ login.project_name }}"
          user_domain_name: "{{ login.user_domain_name }}"
          project_domain_name: "{{ login.project_domain_name }}"
  job: job="{{ namespace }}/{{ name }}"

workloads:
  # Each service has its own exporter, so that one which hangs does not hide the agents of the others.
  "{{ key }}":
    forEach: withAgents
    as: key
    sizing: exporter
    container: exporter
    command:
      - /bin/openstack-exporter
      - --endpoint-type={{ spec.interface }}
      - --log.level=error
      - --disable-service-autodetect
      - --disable-slow-metrics
      - {forEach: "exporters | reject('eq', agentSources[key].exporter)", splice: "['--disable-service.' ~ item]"}
      - {forEach: "agentSources[key].lists", splice: "['--disable-metric=' ~ key ~ '-' ~ item]"}
      - cloud
    port: 9180
    config:
      /etc/openstack/clouds.yaml: "{{ clouds | json }}"
    env: {OS_PASSWORD: {secret: "{{ name }}-exporter-credentials", key: password}}
    resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 256Mi}}
    calls: [{service: "{{ key }}"}]
    podSpec:
      containers:
        - {name: exporter, image: "{{ spec.exporterImage }}", ports: [{containerPort: 9180, name: metrics}]}

maintenance:
  tasks:
    check:
      schedule: "{{ spec.schedule }}"
      deadline: 240
      steps: [{run: [python3, /opt/forgec/check.py, "{{ plane.region }}", "{{ apis | json }}"]}]
      env:
        LOGIN: "{{ login | items | rejectattr(0, 'eq', 'password') | to_map | json }}"
        LOGIN_PASSWORD: "{{ login.password }}"
      calls: [{forEach: apis, service: "{{ item.name }}"}, {forEach: apis, when: "spec.interface == 'public'", url: "{{ item.url }}"}]

alerts:
  - forEach: withAgents
    name: OpenStackAgentDown
    expr: max by (hostname, agent) (label_replace(openstack_{{ item }}_agent_state{{ '{' ~ job }}, adminState=~"enabled|up"}, "agent", "$1", "service", "(.*)")) == 0
    for: 10m
    labels: {source: "{{ item }}"}
    summary: "{% raw %}{{ $labels.agent }} on {{ $labels.hostname }} is down.{% endraw %}"
  - forEach: withAgents
    name: OpenStackMetricsMissing
    expr: max(openstack_{{ item }}_up{{ '{' ~ job }}}) == 0 or absent(openstack_{{ item }}_up{{ '{' ~ job }}})
    for: 15m
    labels: {source: "{{ item }}"}
    summary: The exporter cannot list the agents of {{ item }}.

include:
  - {file: dashboard.yaml}
