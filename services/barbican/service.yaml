apiVersion: forgec.dev/v1alpha1
summary: Keeps tenants' secrets, in OpenBao.
releases:
  "2026.1": {package: barbican==22.0.0}
  "2026.2": {package: barbican==23.0.0}
databases:
  - {name: barbican, section: database}
account: {roles: [service]}
catalog: {type: key-manager}
exports:
  check: {path: /v1/secrets}
calls: [{url: "{{ baoUrl }}"}]

rules:
  - field: secretStore.storage
    when: "spec.secretStore.external and spec.secretStore.storage != {'size': '1Gi', 'storageClassName': none}"
    warning: this has no effect on an external store
    help: remove it
  - field: secretStore
    when: (spec.secretStore.dedicated is none) == (spec.secretStore.external is none)
    error: exactly one of `dedicated` and `external` must be set
    help: "for an OpenBao of Barbican's own, write `secretStore: {dedicated: {}}`"
  - field: secretStore.dedicated
    when: spec.secretStore.dedicated is not none
    warning: a dedicated OpenBao has one replica, and its unseal key sits in a Secret beside it
    help: with `secretStore.external`, the secrets are in a server of your own. Otherwise rely on the Environment's `backup`
  - field: secretStore.dedicated
    when: spec.secretStore.dedicated is not none and (plane.placement.nodeSelector or plane.placement.tolerations)
    warning: openbao-operator takes no `nodeSelector` or `tolerations`, so its pod runs on any node without a taint
    help: keep such a node, or use `secretStore.external`
  - field: secretStore.external.url
    when: spec.secretStore.external and spec.secretStore.external.url is not startingwith 'https://'
    error: tenants' secrets would travel unencrypted
    help: start the URL with `https://`
  - forEach: "['keystone_notifications', 'queue']"
    field: extraConfig[{{ item }}][enable]
    when: extraFlag(item, 'enable')
    warning: this needs a worker of Barbican's, which forgec does not run
    help: remove it, or run the worker as an object of your own

values:
  store: "{{ name }}-store"
  hasSeveralStores: "{{ not extraOption('secretstore', 'enable_multiple_secret_stores') or extraFlag('secretstore', 'enable_multiple_secret_stores') }}"
  bao: "{{ name }}-bao"
  given: "{{ spec.secretStore.external }}"
  baoUrl: "{{ given.url if given else 'https://' ~ bao ~ '.' ~ namespace ~ '.svc:8200' }}"
  caSecret: "{{ given.caBundleSecretRef and given.caBundleSecretRef.name if given else bao ~ '-tls-ca' }}"

config:
  /etc/barbican/barbican.conf:
    DEFAULT: {db_auto_create: false, host_href: "{{ url.public }}"}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    # Without this, Barbican 22 requires the role `creator`, which no user has, instead of `member`.
    oslo_policy: {enforce_new_defaults: true}
    queue: {enable: false}
    secretstore: {enable_multiple_secret_stores: true, stores_lookup_suffix: "{{ store }}"}
    secretstore:{{ store }}: {secret_store_plugin: vault_plugin, global_default: true}
    vault_plugin:
      vault_url: "{{ baoUrl }}"
      use_ssl: true
      ssl_ca_crt_file: "{{ '/etc/barbican-secret-store-ca/ca.crt' if caSecret else none }}"
      kv_mountpoint: "{{ given.kvMountpoint if given else 'barbican' }}"
      namespace: "{{ given.namespace if given else none }}"
      approle_role_id: "{{ {'secret': given.credentialsSecretRef.name, 'key': 'role-id'} if given else 'barbican' }}"
      approle_secret_id:
        secret: "{{ given.credentialsSecretRef.name if given else store ~ '-approle' }}"
        key: secret-id
        verbatim: "{{ not given }}"
  /etc/barbican/barbican-api-paste.ini:
    composite:main: {use: "egg:Paste#urlmap", /: barbican_version, /healthcheck: healthcheck, /v1: barbican-api-keystone}
    pipeline:barbican_version: {pipeline: cors request_id http_proxy_to_wsgi microversion versionapp}
    pipeline:barbican-api-keystone: {pipeline: cors request_id http_proxy_to_wsgi authtoken context microversion apiapp}
    app:apiapp: {paste.app_factory: "barbican.api.app:create_main_app"}
    app:healthcheck: {paste.app_factory: "oslo_middleware:Healthcheck.app_factory"}
    app:versionapp: {paste.app_factory: "barbican.api.app:create_version_app"}
    filter:authtoken: {paste.filter_factory: "keystonemiddleware.auth_token:filter_factory"}
    filter:context: {paste.filter_factory: "barbican.api.middleware.context:ContextMiddleware.factory"}
    filter:cors: {paste.filter_factory: "oslo_middleware.cors:filter_factory", oslo_config_project: barbican}
    filter:http_proxy_to_wsgi: {paste.filter_factory: "oslo_middleware:HTTPProxyToWSGI.factory"}
    filter:microversion: {paste.filter_factory: "barbican.api.middleware.microversion:MicroversionMiddleware.factory"}
    filter:request_id: {paste.filter_factory: "oslo_middleware.request_id:RequestId.factory"}
protected:
  vault_plugin: [root_token_id]
  # With several secret stores, Barbican reads the plugins of each store from that store's own section.
  secretstore: "{{ ['enabled_secretstore_plugins'] if hasSeveralStores else [] }}"
  crypto: "{{ ['enabled_crypto_plugins'] if hasSeveralStores else [] }}"

workloads:
  api:
    wsgi: barbican.wsgi.api:application
    port: 9311
    health: /healthcheck
    mounts:
      secret-store-ca:
        when: caSecret
        path: /etc/barbican-secret-store-ca
        secret: {secretName: "{{ caSecret }}", items: [{key: ca.crt, path: ca.crt}]}

jobsRead: []

schema:
  beforeRollout:
    - run: [barbican-manage, db, upgrade]

maintenance:
  tasks:
    db-clean:
      schedule: "{{ spec.dbClean.schedule }}"
      suspend: "{{ spec.dbClean.suspend }}"
      deadline: 3600
      steps:
        - run:
            - barbican-manage
            - db
            - clean
            - --min-days
            - "{{ spec.dbClean.retentionDays | string }}"
            - "{{ '--soft-delete-expired-secrets' if spec.dbClean.softDeleteExpiredSecrets else none }}"
            - "{{ '--clean-unassociated-projects' if spec.dbClean.cleanUnassociatedProjects else none }}"

include:
  - {file: openbao.yaml, when: spec.secretStore.dedicated is not none}
