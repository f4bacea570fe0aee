apiVersion: forgec.dev/v1alpha1
summary: Provides DNS zones, which PowerDNS servers answer for.
releases:
  "2026.1": {package: designate==22.0.0}
  "2026.2": {package: designate==23.0.0}
databases:
  - {name: designate, section: "storage:sqlalchemy"}
messaging: true
queues:
  # Each daemon has a queue that is named after its pod. The queue remains after the pod is gone.
  leftByPods: '^(central|producer|worker)\.{{ name }}-'
account: {roles: [service]}
catalog: {type: dns}
exports:
  check: {path: /v2/zones}

rules:
  - field: image
    when: not spec.image and not images.mirror
    warning: CobaltCore publishes no image of Designate, so no node could pull the default one
    help: build one with `forgec service containerfile designate`, push it, and name its `repository` and `tag` here

values:
  networks: [{forEach: spec.powerDNS, splice: "[item.address ~ ('/128' if ':' in item.address else '/32')]"}]
  toPowerDNS:
    - {forEach: networks, network: "{{ item }}"}
    - {forEach: spec.powerDNS, url: "{{ item.apiURL }}"}
  pool:
    name: default
    description: Managed by forgec
    attributes: {}
    ns_records: [{forEach: spec.nameServers, hostname: "{{ item }}.", priority: "{{ index + 1 }}"}]
    nameservers: [{forEach: spec.powerDNS, host: "{{ item.address }}", port: "{{ item.port }}"}]
    targets:
      - forEach: spec.powerDNS
        type: pdns4
        masters: [{host: "{{ spec.transferAddress }}", port: 5354}]
        options:
          host: "{{ item.address }}"
          port: "{{ item.port }}"
          api_endpoint: "{{ item.apiURL }}"
          # Without this option, Designate would accept any certificate.
          api_ca_cert: /etc/ssl/certs/ca-certificates.crt
  paste: config:/var/lib/openstack/etc/designate/api-paste.ini
  hasEventlet: "{{ release == '2026.1' }}"
  daemon: {started: [python3, /opt/pod/amqp_ready.py]}
  mdnsPods:
    app.kubernetes.io/name: designate
    app.kubernetes.io/instance: "{{ name }}"
    app.kubernetes.io/component: mdns
  transferPorts: [{forEach: "['TCP', 'UDP']", protocol: "{{ item }}", port: 5354}]

config:
  /etc/designate/designate.conf:
    DEFAULT: {state_path: /tmp}
    "service:api": {auth_strategy: keystone, enabled_extensions_v2: quotas}
    # These services do not start without a number of workers.
    "service:{{ item }}": {forEach: "['central', 'mdns', 'producer', 'worker']", workers: 1}
    keystone: {when: client.region_name, extends: client}
    oslo_middleware: {enable_proxy_headers_parsing: true}
  # The API expects this file beside its config. It refers to the package's pipelines.
  /etc/designate/api-paste.ini:
    "composite:osapi_dns":
      use: egg:Paste#urlmap
      /: "{{ paste }}#osapi_dns_versions"
      /healthcheck: "{{ paste }}#healthcheck"
      /v2: "{{ paste }}#osapi_dns_v2"
  /opt/pod/amqp_ready.py: "{{ script('amqp_ready.py') }}"
  /opt/pod/threading_backend.py: "{{ none if hasEventlet else script('threading_backend.py') }}"
protected:
  "service:api": [auth_strategy]

workloads:
  api:
    wsgi: designate.wsgi.api:application
    uwsgi: "{{ [] if hasEventlet else ['--import=/opt/pod/threading_backend.py'] }}"
    port: 9001
    health: /healthcheck
  # Several of these two would need a coordination service: one locks zones, and the other runs the periodic tasks.
  central: {extends: daemon, command: [designate-central], singleton: true}
  producer: {extends: daemon, command: [designate-producer], singleton: true}
  worker: {extends: daemon, command: [designate-worker], replicas: 2, calls: "{{ toPowerDNS }}"}
  mdns: {command: [designate-mdns], port: 5354, replicas: 2}

# A migration stores the default TTL, and `update-pool` calls the central service.
jobsRead: [DEFAULT/default_ttl, DEFAULT/control_exchange, DEFAULT/rpc_*, oslo_messaging_*, "service:central/*"]

schema:
  beforeRollout:
    - run: [designate-manage, database, sync]

jobs:
  # The command calls the central service, so it runs after the rollout.
  update-pool:
    stage: finish
    deadline: 1800
    run: [python3, /opt/forgec/update_pool.py, "{{ pool | json }}"]
    env:
      OS_DEFAULT__TRANSPORT_URL: "{{ transportURL }}"
      API_KEY_{{ index }}:
        {forEach: spec.powerDNS, secret: "{{ item.apiKeySecretRef.name }}", key: "{{ item.apiKeySecretRef.key or 'api-key' }}"}
    calls: "{{ toPowerDNS }}"

maintenance:
  none: The producer purges deleted zones.

manifests:
  - stage: serve
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: "{{ name }}-transfer"}
      spec:
        type: LoadBalancer
        loadBalancerIP: "{{ spec.transferAddress }}"
        # mdns gives any zone to whoever asks for it.
        loadBalancerSourceRanges: "{{ networks }}"
        allocateLoadBalancerNodePorts: false
        selector: "{{ mdnsPods }}"
        ports: [{forEach: transferPorts, extends: item, name: "{{ item.protocol | lower }}"}]
  # The load balancer may replace the source address, so this policy cannot name the PowerDNS servers.
  - when: networkPolicy
    object:
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: "{{ name }}-transfer"}
      spec: {podSelector: {matchLabels: "{{ mdnsPods }}"}, policyTypes: [Ingress], ingress: [{ports: "{{ transferPorts }}"}]}

instructions: |
  ### PowerDNS

  Each PowerDNS server needs these settings. In place of `NODES`, list the networks from which the cluster's pods reach
  the server. Designate's notifications come from there, and not from {{ spec.transferAddress }}.

  ```ini
  secondary=yes
  api=yes
  webserver-allow-from=NODES
  trusted-notification-proxy=NODES
  ```
