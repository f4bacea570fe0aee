apiVersion: forgec.dev/v1alpha1
summary: OVN's two databases, and the daemon between them.
image: ovn:26.03.2
document: {apiVersion: ovn.openstack.c5c3.io/v1alpha1, kind: OVNCentral}

# OVN's programs do not use DNS search domains, so these names are fully qualified.
exports:
  nb: >-
    {% for member in range(spec.northbound.replicas) %}{{ ',' if member else ''
    }}ssl:{{ name }}-nb-{{ member }}.{{ namespace }}.svc.cluster.local:6641{% endfor %}
  sb: >-
    {% for member in range(spec.southbound.replicas) %}{{ ',' if member else ''
    }}ssl:{{ name }}-sb-{{ member }}.{{ namespace }}.svc.cluster.local:6642{% endfor %}
  relay: "{{ 'ssl:' ~ name ~ '-sb-relay.' ~ namespace ~ '.svc.cluster.local:6642' if spec.relay else '' }}"
  clientSecret: "{{ name }}-client"
  clientCertificate:
    issuerRef: "{{ spec.tls.issuerRef }}"
    commonName: ovn-client
    privateKey: {algorithm: ECDSA, size: 256}
    duration: 8760h
    renewBefore: 720h
    usages: [digital signature, client auth]

rules:
  - forEach: "['northbound', 'southbound']"
    field: "{{ item }}.nodePortBase"
    when: spec[item].nodePortBase and not spec[item].externallyReachable
    warning: this has no effect while the database has no node ports
    help: "remove it, or set `externallyReachable: true`"

values:
  tls: [--private-key=/etc/ovn/tls/tls.key, --certificate=/etc/ovn/tls/tls.crt, --ca-cert=/etc/ovn/tls/ca.crt]
  run: {path: /var/run/ovn, emptyDir: {}}
  clientTls: {path: /etc/ovn/tls, secret: {secretName: "{{ exports.clientSecret }}", defaultMode: 0440}}
  backup:
    run: [bash, /opt/pod/backup.sh, "{{ spec.backup.retentionDays | string }}", "{{ exports.nb }}", "{{ exports.sb }}"]
    mounts:
      tls: "{{ clientTls }}"
      backup: {path: /backup, persistentVolumeClaim: {claimName: "{{ name }}-backup"}}
  databases:
    - {key: nb, name: "{{ name }}-nb", spec: "{{ spec.northbound }}", port: 6641, raft: 6643, nodePort: 30641}
    - {key: sb, name: "{{ name }}-sb", spec: "{{ spec.southbound }}", port: 6642, raft: 6644, nodePort: 30651}
  members:
    - {forEach: range(spec.northbound.replicas), of: "{{ databases[0] }}", number: "{{ item }}"}
    - {forEach: range(spec.southbound.replicas), of: "{{ databases[1] }}", number: "{{ item }}"}

config:
  /opt/pod/database.sh: "{{ script('database.sh') }}"
  /opt/pod/archive.sh: "{{ script('archive.sh') }}"
  /opt/pod/backup.sh: "{{ script('backup.sh') }}"
  /opt/pod/exporter.yaml: "{{ 'collectors: [ovsdbserver]' if monitoring else none }}"

workloads:
  northd:
    container: northd
    command: >-
      {{ ['ovn-northd', '--ovnnb-db=' ~ exports.nb, '--ovnsb-db=' ~ exports.sb, '--n-threads=' ~ spec.northd.threads,
      '--unixctl=/var/run/ovn/ovn-northd.ctl'] + tls }}
    started: [ovn-appctl, -t, /var/run/ovn/ovn-northd.ctl, status]
    replicas: "{{ spec.northd.deployment.replicas }}"
    resources: "{{ spec.northd.deployment.resources }}"
    mounts: {run: "{{ run }}", tls: "{{ clientTls }}"}
    podSpec:
      containers:
        # As PID 1, ovn-northd would not react to SIGTERM.
        - name: northd
          lifecycle: {preStop: {exec: {command: [ovn-appctl, -t, /var/run/ovn/ovn-northd.ctl, exit]}}}
  sb-relay:
    when: spec.relay
    container: relay
    command: >-
      {{ ['ovsdb-server', '--remote=db:OVN_Southbound,SB_Global,connections', '--unixctl=/var/run/ovn/relay.ctl']
      + tls + ['relay:OVN_Southbound:' ~ exports.sb] }}
    port: 6642
    replicas: "{{ spec.relay.replicas }}"
    resources: "{{ spec.relay.resources }}"
    grace: 6
    mounts:
      run: "{{ run }}"
      tls: {path: /etc/ovn/tls, secret: {secretName: "{{ name }}-sb-relay", defaultMode: 0440}}

maintenance:
  tasks:
    backup:
      purpose: backup
      schedule: "{{ spec.backup.schedule }}"
      suspend: "{{ spec.backup.suspend }}"
      deadline: 1800
      steps: [{run: "{{ backup.run }}"}]
      mounts: "{{ backup.mounts }}"
    prune:
      schedule: "41 2 * * *"
      deadline: 600
      steps: [{run: [bash, /opt/forgec/prune.sh, "{{ exports.sb }}", "7"]}]
      mounts: {tls: "{{ clientTls }}"}
      calls: [{ports: [6642, 6642]}]

# Only the northbound database is archived. ovn-northd and the chassis rebuild the southbound database from it.
archive:
  save: [bash, /opt/pod/archive.sh, save, "{{ exports.nb }}"]
  load: [bash, /opt/pod/archive.sh, load, "{{ exports.nb }}"]
  stage: finish
  mounts: {tls: "{{ clientTls }}"}

jobs:
  # Many storage classes bind a claim only when a pod uses it, and Flux waits until the claim is bound.
  first-backup: {extends: backup, stage: finish, deadline: 1800}

alerts:
  - forEach: databases
    name: OpenStackOvnNoLeader
    expr: sum(ovn_raft_cluster_leader{job="{{ namespace }}/{{ name }}", pod=~"{{ item.name }}-.*"} or vector(0)) == 0 and on () up{job="{{ namespace }}/{{ name }}"}
    for: 2m
    labels: {severity: critical, database: "{{ item.key }}"}
    summary: "{{ item.name }} has no leader."
  - forEach: databases
    when: item.spec.replicas > 1
    name: OpenStackOvnDegraded
    expr: count(ovn_raft_cluster_server_status{job="{{ namespace }}/{{ name }}", pod=~"{{ item.name }}-.*", status="cluster member"}) < {{ item.spec.replicas }}
    for: 10m
    labels: {database: "{{ item.key }}"}
    summary: A member of {{ item.name }} is missing.

manifests:
  - object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ exports.clientSecret }}"}
      spec: {extends: exports.clientCertificate, secretName: "{{ exports.clientSecret }}"}
  - when: spec.relay
    object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ name }}-sb-relay"}
      spec:
        extends: exports.clientCertificate
        secretName: "{{ name }}-sb-relay"
        commonName: ovn-relay
        usages: [digital signature, server auth, client auth]
        dnsNames: ["{{ name }}-sb-relay.{{ namespace }}.svc.cluster.local"]
  - stage: finish
    lifecycle: kept
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: "{{ name }}-backup"}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: "{{ spec.backup.storage.storageClassName }}"
        resources: {requests: {storage: "{{ spec.backup.storage.size }}"}}

include:
  - {file: databases.yaml}
