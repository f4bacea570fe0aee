apiVersion: forgec.dev/v1alpha1
summary: Authenticates users and services, and holds the service catalog.
releases:
  "2026.1": {package: keystone==29.0.0}
  "2026.2": {package: keystone==30.0.0}
databases:
  - {name: "{{ plane.database }}", section: database}
catalog: {type: identity, path: /v3}
cache: true

rules:
  - field: rotationInterval
    when: spec.rotationInterval and spec.rotationInterval | seconds not in [86400, 604800]
    error: a CronJob cannot rotate keys exactly every {{ spec.rotationInterval }}
    help: >-
      use 24h or 168h, or replace it with cron expressions in fernet.rotationSchedule and
      credentialKeys.rotationSchedule, such as "0 0 1 * *" for monthly
  - field: rotationInterval
    when: spec.rotationInterval and spec.fernet.rotationSchedule and spec.credentialKeys.rotationSchedule
    warning: this has no effect, since both kinds of keys have a rotationSchedule
    help: remove it

values:
  rotation: "{{ '0 0 * * *' if spec.rotationInterval and spec.rotationInterval | seconds == 86400 else '0 0 * * 0' }}"
  fernetSchedule: "{{ spec.fernet.rotationSchedule or rotation }}"
  # A service may present a token for this long: its lifetime, then the window for expired tokens.
  tokenSeconds: >-
    {{ extraNumber('token', 'expiration', 3600) + extraNumber('token', 'allow_expired_window', 172800) }}
  # One key per rotation in that time, the primary key and the staged one.
  fernetKeysNeeded: "{{ (tokenSeconds - 1) // (fernetSchedule | shortest_gap) + 3 }}"
  backups: openstack/keystone/{{ namespace }}/{{ name }}
  keyOptions: ["--instance={{ name }}", "--backups={{ backups }}"]
  manage: [keystone-manage, --config-dir=/etc/keystone/keystone.conf.d]
  trustDate: "--date={days-ago:{{ spec.trustFlush.retentionDays }}:%d-%m-%Y}"
  # Jobs work on a copy of the keys, which never reaches a disk.
  keyCopies:
    fernet-keys: {path: /etc/keystone/fernet-keys, emptyDir: {medium: Memory}}
    credential-keys: {path: /etc/keystone/credential-keys, emptyDir: {medium: Memory}}

config:
  /etc/keystone/keystone.conf.d/keystone.conf:
    cache:
      enabled: true
      backend: "{{ cache.backend }}"
      memcache_servers: "{{ cache.servers | join(',') }}"
    credential: {key_repository: /etc/keystone/credential-keys}
    fernet_receipts: {key_repository: /etc/keystone/fernet-keys}
    fernet_tokens:
      key_repository: /etc/keystone/fernet-keys
      # The spare key lets someone rotate by hand without logging anybody out.
      max_active_keys: "{{ spec.fernet.maxActiveKeys or fernetKeysNeeded + 1 }}"
    identity: {default_domain_id: default}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    token: {provider: fernet}

workloads:
  api:
    container: keystone
    wsgi: keystone.wsgi.api:application
    uwsgi: [--pyargv=--config-dir=/etc/keystone/keystone.conf.d]
    port: 5000
    health: /v3
    mounts:
      "{{ item }}-keys":
        forEach: "['fernet', 'credential']"
        path: /etc/keystone/{{ item }}-keys
        projected:
          defaultMode: 0440
          sources:
            - secret: {name: "{{ name }}-{{ item }}-keys"}
            # Without credential keys Keystone would encrypt under a public one. Naming key 0 makes the kubelet
            # refuse an empty Secret, and keep the last good keys in a running pod.
            - secret: {name: "{{ name }}-{{ item }}-keys", items: [{key: "0", path: "0"}]}

schema:
  beforeRollout:
    - run: "{{ manage + ['db_sync'] }}"
    - run: "{{ manage + ['db_sync', '--check'] }}"
  phases:
    expand: [{run: "{{ manage + ['db_sync', '--expand'] }}"}]
    migrate: [{run: "{{ manage + ['db_sync', '--migrate'] }}"}]
    contract:
      - run: "{{ manage + ['db_sync', '--contract'] }}"
      - run: "{{ manage + ['db_sync', '--check'] }}"
  setup:
    steps:
      - run: "{{ ['python3', '/opt/forgec/keys.py', 'ensure'] + keyOptions }}"
      - run: "{{ manage + ['bootstrap'] }}"
    env:
      OS_BOOTSTRAP_USERNAME: "{{ admin.user }}"
      OS_BOOTSTRAP_PASSWORD: "{{ admin.password }}"
      OS_BOOTSTRAP_PROJECT_NAME: "{{ admin.project }}"
      OS_BOOTSTRAP_REGION_ID: "{{ plane.region }}"
      OS_BOOTSTRAP_ADMIN_URL: "{{ url.internal }}"
      OS_BOOTSTRAP_INTERNAL_URL: "{{ url.internal }}"
      OS_BOOTSTRAP_PUBLIC_URL: "{{ url.public }}"
    mounts: "{{ keyCopies }}"
    access:
      kubernetes:
        - {resource: secrets, verbs: [get, update], names: ["{{ name }}-fernet-keys", "{{ name }}-credential-keys"]}
      openBao: ["{{ backups }}/fernet-keys", "{{ backups }}/credential-keys", "{{ backups }}/credential-key/*"]

maintenance:
  tasks:
    fernet-rotate:
      schedule: "{{ fernetSchedule }}"
      suspend: "{{ spec.fernet.suspend }}"
      deadline: 900
      # Rotation is the answer to a leaked key, so neither an upgrade nor a database outage may stop it.
      database: false
      steps:
        - run: "{{ ['python3', '/opt/forgec/keys.py', 'rotate-fernet'] + keyOptions }}"
      mounts: "{{ keyCopies }}"
      access:
        kubernetes: [{resource: secrets, verbs: [get, update], names: ["{{ name }}-fernet-keys"]}]
        openBao: ["{{ backups }}/fernet-keys"]
    credential-rotate:
      schedule: "{{ spec.credentialKeys.rotationSchedule or rotation }}"
      suspend: "{{ spec.credentialKeys.suspend }}"
      deadline: 3600
      steps:
        - run: "{{ ['python3', '/opt/forgec/keys.py', 'rotate-credential'] + keyOptions }}"
      mounts: "{{ keyCopies }}"
      access:
        kubernetes: [{resource: secrets, verbs: [get, update], names: ["{{ name }}-credential-keys"]}]
        openBao: ["{{ backups }}/credential-keys", "{{ backups }}/credential-key/*"]
    trust-flush:
      schedule: "{{ spec.trustFlush.schedule }}"
      suspend: "{{ spec.trustFlush.suspend }}"
      deadline: 1800
      steps:
        # The command takes a day and no time, so with no retention leave it out: it then means "now".
        - run: "{{ manage + ['trust_flush'] + ([trustDate] if spec.trustFlush.retentionDays else []) }}"
      mounts:
        # keystone-manage refuses to load its backends without Fernet keys.
        fernet-keys:
          path: /etc/keystone/fernet-keys
          secret: {secretName: "{{ name }}-fernet-keys", defaultMode: 0440}

manifests:
  # Flux creates these empty and never touches them again, so the Jobs need no right to create Secrets.
  - forEach: "['fernet', 'credential']"
    lifecycle: placeholder
    object:
      apiVersion: v1
      kind: Secret
      metadata: {name: "{{ name }}-{{ item }}-keys"}
      type: Opaque
