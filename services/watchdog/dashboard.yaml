# Grafana's sidecar loads each ConfigMap that has the label `grafana_dashboard`.
values:
  namespaces: namespace=~"{{ services | items | map('last') | map(attribute='namespace') | unique | join('|') }}"
  requests: traefik_service_requests_total{{ '{' ~ namespaces }}
  ovn: "{{ 'OVNCentral' in documents | items | map('last') | map(attribute='kind') }}"
  charts:
    - title: Alerts that are firing
      expr: count by (alertname, service) (ALERTS{{ '{' ~ namespaces }}, alertname=~"OpenStack.*", alertstate="firing"})
      legend: [alertname, service]
    - title: Time since the last successful check
      expr: time() - max(kube_cronjob_status_last_successful_time{namespace="{{ namespace }}", cronjob="{{ name }}-check"})
      unit: s
    - {title: Requests, expr: "sum by (job) (rate({{ requests }}}[5m]))", legend: [job], unit: reqps}
    - title: Share of requests that fail
      expr: sum by (job) (rate({{ requests }}, code=~"5.."}[5m])) / sum by (job) (rate({{ requests }}}[5m]))
      legend: [job]
      unit: percentunit
    - title: Latency, 90th percentile
      expr: histogram_quantile(0.9, sum by (job, le) (rate(traefik_service_request_duration_seconds_bucket{{ '{' ~ namespaces }}}[5m])))
      legend: [job]
      unit: s
    - forEach: withAgents
      title: Agents of {{ item }} that are down
      expr: sum by (service) (1 - openstack_{{ item }}_agent_state{{ '{' ~ job }}, adminState=~"enabled|up"})
      legend: [service]
    - title: Database connections
      expr: mysql_global_status_threads_connected{{ '{' ~ namespaces }}, job=~".*-database"}
      legend: [member]
    - title: Database queries
      expr: rate(mysql_global_status_queries{{ '{' ~ namespaces }}, job=~".*-database"}[5m])
      legend: [member]
      unit: ops
    - title: Galera members, as each one sees them
      expr: mysql_global_status_wsrep_cluster_size{{ '{' ~ namespaces }}, job=~".*-database"}
      legend: [member]
    - title: Cache hits and misses
      expr: sum by (status) (rate(memcached_commands_total{{ '{' ~ namespaces }}, command="get"}[5m]))
      legend: [status]
      unit: ops
    - when: plane.messaging and plane.messaging.managed
      title: Messages that are waiting
      expr: sum(rabbitmq_queue_messages_ready{{ '{' ~ namespaces }}})
    - when: ovn
      title: Leaders of OVN's databases
      expr: sum by (database) (ovn_raft_cluster_leader{{ '{' ~ namespaces }}})
      legend: [database]
    - when: ovn
      title: OVN's elections
      expr: max by (database) (delta(ovn_raft_cluster_term{{ '{' ~ namespaces }}}[1h]))
      legend: [database]
  dashboard:
    uid: forgec-{{ (plane.region ~ '/' ~ plane.namespace) | digest }}
    title: OpenStack {{ plane.name }} in {{ plane.region }}
    schemaVersion: 39
    refresh: 1m
    time: {from: now-6h, to: now}
    templating: {list: [{name: datasource, label: Data source, type: datasource, query: prometheus}]}
    panels:
      - forEach: charts
        id: "{{ index + 1 }}"
        type: timeseries
        title: "{{ item.title }}"
        gridPos: {w: 12, h: 8, x: "{{ index % 2 * 12 }}", "y": "{{ index // 2 * 8 }}"}
        datasource: {type: prometheus, uid: $datasource}
        fieldConfig: {defaults: {unit: "{{ item.unit | default('short') }}", min: 0}}
        targets:
          - refId: A
            expr: "{{ item.expr }}"
            legendFormat: "{{ '{{' ~ item.legend | join('}} {{') ~ '}}' if item.legend is defined else item.title }}"

manifests:
  - object:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: "{{ name }}-dashboard", labels: {grafana_dashboard: "1"}}
      data:
        "{{ dashboard.uid }}.json": "{{ dashboard | json }}"
