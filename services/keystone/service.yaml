apiVersion: forgec.dev/v1alpha1
summary: Authenticates users and services, and holds the service catalog.
releases:
  "2026.1": {package: keystone==29.0.0, extraPackages: [python-ldap, ldappool]}
  "2026.2": {package: keystone==30.0.0, extraPackages: [python-ldap, ldappool]}
systemPackages: [libldap-2.5-0]
buildPackages: [libldap-dev, libsasl2-dev]
databases:
  - {name: "{{ plane.database }}", section: database}
catalog: {type: identity, path: /v3}
resources: [Domain, Group, Project, Role, RoleAssignment, User]
cache: true

standalone:
  apiVersion: keystone.openstack.c5c3.io/v1alpha1
  kind: Keystone
  required: [image, database, cache, bootstrap.adminPasswordSecretRef]
  moves:
    autoscaling: sizing.keystone.api.autoscaling
    bootstrap.adminPasswordSecretRef: korc.adminCredential.passwordSecretRef
    bootstrap.adminUser: korc.adminCredential.userName
    bootstrap.publicEndpoint: services.keystone.publicEndpoint
    bootstrap.region: region
    cache: infrastructure.cache
    credentialKeys: services.keystone.credentialKeys
    database: infrastructure.database
    deployment.nodeSelector: sizing.keystone.api.nodeSelector
    deployment.priorityClassName: sizing.keystone.api.priorityClassName
    deployment.replicas: sizing.keystone.api.replicas
    deployment.resources: sizing.keystone.api.resources
    deployment.tolerations: sizing.keystone.api.tolerations
    deployment.topologySpreadConstraints: sizing.keystone.api.spreadConstraints
    extraConfig: services.keystone.extraConfig
    extraMounts: services.keystone.extraMounts
    federation.proxyImage: services.keystone.federationProxyImage
    federation.trustedDashboards: services.keystone.trustedDashboards
    fernet: services.keystone.fernet
    gateway: services.keystone.gateway
    image: services.keystone.image
    networkPolicy: services.keystone.networkPolicy
    openStackRelease: openStackRelease
    policyOverrides: services.keystone.policyOverrides
    secretStoreRef: secretStoreRef
    trustFlush.schedule: services.keystone.trustFlush.schedule
    trustFlush.suspend: services.keystone.trustFlush.suspend
    trustFlush.retentionDays: services.keystone.trustFlush.retentionDays
    uwsgi.processes: sizing.keystone.api.processes
    uwsgi.threads: sizing.keystone.api.threads
  refused:
    deployment.preStopSleepSeconds: {except: 5, help: &patch patch the Deployment in the Environment's `patches`}
    deployment.strategy: {help: *patch}
    deployment.terminationGracePeriodSeconds: {except: 30, help: *patch}
    logging.debug: {except: false, help: set `debug` under `extraConfig.DEFAULT`}
    logging.format: {except: text, help: set `use_json` under `extraConfig.DEFAULT`}
    logging.level: {except: INFO, help: &levels set `debug` or `default_log_levels` under `extraConfig.DEFAULT`}
    logging.perLoggerLevels: {help: *levels}
    middleware: {help: "remove it: Keystone loads no paste file, so it has never had an effect"}
    passwordRotation.enabled: {except: false, help: &rotation a password that you provide is yours to change; docs/from-cobaltcore.md has the steps}
    passwordRotation.passwordLength: {except: 32, help: *rotation}
    passwordRotation.schedule: {except: "0 0 1 * *", help: *rotation}
    passwordRotation.suspend: {except: false, help: *rotation}
    plugins: {help: write each plugin's options under its section in `extraConfig`}
    targetClusterRef: {help: "remove it, and point that cluster's Flux at the output"}
    trustFlush.args: {help: use `trustFlush.retentionDays`}
    uwsgi.harakiri: {help: *patch}
    uwsgi.httpKeepAlive: {except: true, unheeded: "uWSGI's keep-alive fails requests behind a proxy", help: &off "remove it: keep-alive is always off"}
    uwsgi.httpKeepAliveTimeout: {help: *off}

exports:
  check: {path: /auth/projects}
  backends:
    - forEach: documents | items
      when: item[1].kind == 'KeystoneIdentityBackend'
      name: "{{ item[1].documentName }}"
      extends: item[1].spec
  # The backends that users reach through the proxy.
  providers:
    - forEach: documents | items
      when: item[1].kind == 'KeystoneIdentityBackend' and (item[1].spec.oidc or item[1].spec.saml)
      name: "{{ item[1].documentName }}"
      id: "{{ (item[1].spec.oidc or item[1].spec.saml).identityProviderName or item[1].documentName }}"
      protocol: "{{ (item[1].spec.oidc or item[1].spec.saml).protocolID }}"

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
  - field: credentialKeys.maxActiveKeys
    when: spec.credentialKeys.maxActiveKeys != 3
    warning: this has no effect, since Keystone always keeps three credential keys
    help: remove it
  - field: passwordRotation.enabled
    when: spec.passwordRotation.enabled and not runner
    error: only the upgrade-runner can tell Keystone of a new password
    help: set `spec.runner` in the Environment, or remove this
  - field: passwordRotation.enabled
    when: spec.passwordRotation.enabled and admin.path is none
    error: the administrator's password is one that you provide, so forgec cannot change it
    help: remove this
  - field: passwordRotation
    when: "spec.passwordRotation != {'enabled': spec.passwordRotation.enabled, 'schedule': '0 0 1 * *', 'suspend': false, 'passwordLength': 32} and not spec.passwordRotation.enabled"
    warning: "this has no effect without `enabled: true`"
    help: add that, or remove this
  - field: federationProxyImage
    when: spec.federationProxyImage and (spec.federationProxyImage.tag is none) == (spec.federationProxyImage.digest is none)
    error: an image needs exactly one of `tag` and `digest`
    help: give one of the two
  - forEach: "['federationProxyImage', 'trustedDashboards']"
    field: "{{ item }}"
    when: spec[item] and not exports.providers and not external
    warning: this has no effect without an OIDC or SAML backend
    help: add the KeystoneIdentityBackend documents to the environment, or remove this
  - field: federationProxyImage
    when: exports.providers and not spec.federationProxyImage and 'ghcr.io/c5c3/keystone-federation-proxy:latest' not in images.digests
    warning: the federation proxy follows the tag `latest`, so two pods may run different builds
    help: name an image with a digest here
  - forEach: spec.extraMounts
    field: extraMounts[{{ index }}].path
    when: item.path is startingwith '/etc/keystone/fernet-keys/' or item.path is startingwith '/etc/keystone/credential-keys/'
    error: Keystone would take this file for one of its keys
    help: mount it elsewhere
  # A secret option becomes an environment variable, and Keystone prefers that to the config file of each domain.
  - forEach: spec.extraConfig.ldap | items if spec.extraConfig.ldap is defined else []
    field: extraConfig[ldap][{{ item[0] }}]
    when: item[1] is mapping and exports.backends | selectattr('ldap') | list
    error: this secret would also replace the option of every LDAP backend
    help: describe this directory with a KeystoneIdentityBackend too
  - field: extraConfig[oslo_messaging_notifications][driver]
    values: {notifications: "{{ spec.extraConfig.oslo_messaging_notifications | default({}) }}"}
    when: logs.audit and notifications.driver is defined and 'log' not in notifications.driver
    error: with this list, Keystone would not log its audit events
    help: add `log` to it
  # Rules cannot use `values`, so this repeats the calculation of `fernetKeysNeeded`.
  - forEach: >-
      [(extraNumber('token', 'expiration', 3600) + extraNumber('token', 'allow_expired_window', 172800) - 1)
      // (spec.fernet.rotationSchedule | shortest_gap if spec.fernet.rotationSchedule
      else (spec.rotationInterval or '168h') | seconds | int or 1) + 3]
    when: extraNumber('fernet_tokens', 'max_active_keys', spec.fernet.maxActiveKeys or item) < item
    field: >-
      {{ 'fernet.maxActiveKeys' if not extraNumber('fernet_tokens', 'max_active_keys', 0)
      else 'extraConfig[fernet_tokens][max_active_keys]' }}
    error: with fewer than {{ item }} Fernet keys, a rotation drops a key whose tokens are still in use
    help: >-
      keep at least {{ item }}, or leave the number to forgec; it covers `[token] expiration` and
      `allow_expired_window` at this rate of rotation, plus the primary and the staged key

values:
  rotation: "{{ '0 0 * * *' if spec.rotationInterval and spec.rotationInterval | seconds == 86400 else '0 0 * * 0' }}"
  fernetSchedule: "{{ spec.fernet.rotationSchedule or rotation }}"
  # A service may use a token for this long: the token's lifetime, plus the window for expired tokens.
  tokenSeconds: >-
    {{ extraNumber('token', 'expiration', 3600) + extraNumber('token', 'allow_expired_window', 172800) }}
  # Keystone needs one key for each rotation in that time, plus the primary key and the staged key.
  fernetKeysNeeded: "{{ (tokenSeconds - 1) // (fernetSchedule | shortest_gap) + 3 }}"
  backups: openstack/keystone/{{ namespace }}/{{ name }}
  keyOptions: ["--instance={{ name }}", "--backups={{ backups }}"]
  staging: "{{ '-rotation' if runner else '' }}"
  manage: [keystone-manage, --config-dir=/etc/keystone/keystone.conf.d]
  dbSync: "{{ ['python3', '/opt/forgec/plain_url.py'] + manage + ['db_sync'] }}"
  trustDate: "--date={days-ago:{{ spec.trustFlush.retentionDays }}:%d-%m-%Y}"
  backendsFile: /opt/pod/backends.json
  ldap: "{{ exports.backends | selectattr('ldap') | list }}"
  dashboards: >-
    {{ spec.trustedDashboards + ([services.horizon.url.public ~ '/auth/websso/']
    if services.horizon is defined and (services.horizon.spec.gateway or services.horizon.spec.publicEndpoint) else []) }}
  limits: [{forEach: services | items, when: "item[1].exports.limits is defined", extends: "item[1].exports.limits"}]
  regionLimits:
    - forEach: regions
      name: "{{ item.name }}"
      limits: "{{ item.exports | items | map('last') | selectattr('limits', 'defined') | map(attribute='limits') | list }}"
  proxyImage: "{{ spec.federationProxyImage }}"
  # keystone-manage and Keystone's own code refuse to load their backends without Fernet keys.
  fernetMount:
    fernet-keys:
      path: /etc/keystone/fernet-keys
      secret: {secretName: "{{ name }}-fernet-keys", defaultMode: 0440}
  # Jobs work on a copy of the keys, which is kept in memory and never written to disk.
  keyCopies:
    fernet-keys: {path: /etc/keystone/fernet-keys, emptyDir: {medium: Memory}}
    credential-keys: {path: /etc/keystone/credential-keys, emptyDir: {medium: Memory}}

config:
  /etc/keystone/keystone.conf.d/keystone.conf:
    # Keystone writes CADF events by itself, for each login and each change. By default, it leaves out successful logins.
    DEFAULT: {when: logs.audit, notification_opt_out: identity.authenticate.pending}
    oslo_messaging_notifications: {when: logs.audit, driver: log}
    cache: "{{ cache.options }}"
    credential: {key_repository: /etc/keystone/credential-keys}
    fernet_receipts: {key_repository: /etc/keystone/fernet-keys}
    fernet_tokens:
      key_repository: /etc/keystone/fernet-keys
      # The extra key allows one manual rotation without logging any user out.
      max_active_keys: "{{ spec.fernet.maxActiveKeys or fernetKeysNeeded + 1 }}"
    identity: {default_domain_id: default}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    token: {provider: fernet}
protected:
  federation: "{{ ['trusted_dashboard'] if dashboards else [] }}"

workloads:
  api:
    container: keystone
    wsgi: keystone.wsgi.api:application
    uwsgi: [--pyargv=--config-dir=/etc/keystone/keystone.conf.d]
    port: 5000
    # The proxy takes over the port, so the Service does not change when the proxy is added.
    bind: "{{ '127.0.0.1:5001' if exports.providers else none }}"
    health: /v3
    mounts:
      "{{ item }}-keys":
        forEach: "['fernet', 'credential']"
        path: /etc/keystone/{{ item }}-keys
        projected:
          defaultMode: 0440
          sources:
            - secret: {name: "{{ name }}-{{ item }}-keys"}
            # Without credential keys, Keystone would encrypt with a publicly known key. Because key 0 is named here,
            # the kubelet refuses an empty Secret, and a running pod keeps its last valid keys.
            - secret: {name: "{{ name }}-{{ item }}-keys", items: [{key: "0", path: "0"}]}
    sidecars:
      federation-proxy:
        when: exports.providers
        sizing: federationProxy
        image: >-
          {{ 'ghcr.io/c5c3/keystone-federation-proxy:latest' if not proxyImage
          else proxyImage.repository ~ ('@' ~ proxyImage.digest if proxyImage.digest else ':' ~ proxyImage.tag) }}
        pullPolicy: "{{ proxyImage and proxyImage.pullPolicy }}"
        command: [apache2, -DFOREGROUND, -f, /etc/keystone-federation-proxy/httpd-base.conf]
        mounts: [proxy-config, tmp]
        resources: {requests: {cpu: 25m, memory: 64Mi}, limits: {memory: 256Mi}}

jobsRead:
  # The setup checks the keys, and retires identity providers.
  - credential/*
  - fernet_*
  - "{{ backendsFile }}"
  # The bootstrap and the limits go through Keystone's own managers, which also send notifications.
  - DEFAULT/control_exchange
  - DEFAULT/default_publisher_id
  - DEFAULT/notification_*
  - DEFAULT/strict_password_check
  - DEFAULT/transport_url
  - assignment/*
  - catalog/*
  - domain_config/*
  - identity*
  - ldap/*
  - oslo_messaging_*
  - resource/*
  - role/*
  - security_compliance/*
  - unified_limit/*

schema:
  beforeRollout:
    - run: "{{ dbSync }}"
    - run: "{{ dbSync + ['--check'] }}"
  phases:
    expand: [{run: "{{ dbSync + ['--expand'] }}"}]
    migrate: [{run: "{{ dbSync + ['--migrate'] }}"}]
    contract:
      - run: "{{ dbSync + ['--contract'] }}"
      - run: "{{ dbSync + ['--check'] }}"
  setup:
    steps:
      - run: "{{ ['python3', '/opt/forgec/keys.py', 'ensure'] + keyOptions }}"
      - run: [python3, /opt/forgec/bootstrap.py]
      - {when: client.region_name, run: [python3, /opt/forgec/regions.py]}
      # This step also runs without backends, because the last backend and its proxy may just have been removed.
      - run: "{{ ['python3', '/opt/forgec/retire.py'] + ([backendsFile] if exports.backends else []) }}"
    env:
      OS_BOOTSTRAP_USERNAME: "{{ admin.user }}"
      OS_BOOTSTRAP_PASSWORD: "{{ admin.password }}"
      OS_BOOTSTRAP_PROJECT_NAME: "{{ admin.project }}"
      OS_BOOTSTRAP_REGION_ID: "{{ plane.region }}"
      OTHER_REGIONS: "{{ regions | map(attribute='name') | list | json if regions else none }}"
      REGION_DESCRIPTION: "{{ plane.regionDescription }}"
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
      purpose: rotation
      schedule: "{{ fernetSchedule }}"
      suspend: "{{ spec.fernet.suspend }}"
      deadline: 900
      # Rotation is how a leaked key is replaced, so neither an upgrade nor a database outage may block it.
      database: false
      steps:
        - run: "{{ ['python3', '/opt/forgec/keys.py', 'rotate-fernet'] + keyOptions + (['--staged'] if runner else []) }}"
      mounts: "{{ keyCopies }}"
      access:
        kubernetes:
          - {resource: secrets, verbs: [get, update], names: ["{{ name }}-fernet-keys{{ staging }}"]}
          - {when: runner, resource: secrets, verbs: [get], names: ["{{ name }}-fernet-keys"]}
        openBao: ["{{ backups }}/fernet-keys"]
    credential-rotate:
      purpose: rotation
      schedule: "{{ spec.credentialKeys.rotationSchedule or rotation }}"
      suspend: "{{ spec.credentialKeys.suspend }}"
      deadline: 3600
      steps:
        - run: "{{ ['python3', '/opt/forgec/keys.py', 'rotate-credential'] + keyOptions + (['--staged'] if runner else []) }}"
      mounts: "{{ keyCopies }}"
      access:
        kubernetes:
          - {resource: secrets, verbs: [get, update], names: ["{{ name }}-credential-keys{{ staging }}"]}
          - {when: runner, resource: secrets, verbs: [get], names: ["{{ name }}-credential-keys"]}
        openBao: ["{{ backups }}/credential-keys", "{{ backups }}/credential-key/*"]
    admin-rotate:
      purpose: rotation
      when: spec.passwordRotation.enabled
      schedule: "{{ spec.passwordRotation.schedule }}"
      suspend: "{{ spec.passwordRotation.suspend }}"
      deadline: 300
      database: false
      steps:
        - run: [python3, /opt/forgec/admin_password.py, "--path={{ admin.path }}", "--length={{ spec.passwordRotation.passwordLength }}"]
      access: {openBao: ["{{ admin.path }}"]}
    trust-flush:
      schedule: "{{ spec.trustFlush.schedule }}"
      suspend: "{{ spec.trustFlush.suspend }}"
      deadline: 1800
      steps:
        # `--date` takes a day but no time of day. With no retention it is left out, and the command uses "now".
        - run: "{{ manage + ['trust_flush'] + ([trustDate] if spec.trustFlush.retentionDays else []) }}"
      mounts: "{{ fernetMount }}"

jobs:
  register-limits: &registerLimits
    when: limits
    stage: finish
    deadline: 3600
    database: true
    run: [python3, /opt/forgec/quotas.py, "{{ plane.region }}", "{{ limits | json }}"]
    mounts: "{{ fernetMount }}"
  limits-{{ item.name | digest }}:
    <<: *registerLimits
    forEach: regionLimits
    when: item.limits
    run: [python3, /opt/forgec/quotas.py, "{{ item.name }}", "{{ item.limits | json }}"]

manifests:
  # Flux creates these Secrets empty and never updates them, so the Jobs need no permission to create Secrets.
  - forEach: "['fernet', 'credential']"
    lifecycle: placeholder
    object:
      apiVersion: v1
      kind: Secret
      metadata: {name: "{{ name }}-{{ item }}-keys"}
      type: Opaque
  # Flux does not own the fields that Jobs write in these Secrets. It deletes the Secrets when the runner is removed.
  - forEach: "['fernet', 'credential'] if runner else []"
    object:
      apiVersion: v1
      kind: Secret
      metadata: {name: "{{ name }}-{{ item }}-keys-rotation"}
      type: Opaque

stagedKeys:
  - forEach: "['fernet', 'credential']"
    name: "{{ item | capitalize }}Keys"
    staging: "{{ name }}-{{ item }}-keys-rotation"
    production: "{{ name }}-{{ item }}-keys"

include:
  - {file: backends.yaml, when: exports.backends}
  - {file: federation.yaml, when: exports.providers}
