apiVersion: forgec.dev/v1alpha1
summary: Stores and serves disk images.
releases:
  "2026.1": {package: glance==32.0.0, extraPackages: ["glance_store[s3]"]}
  "2026.2": {package: glance==33.0.0, extraPackages: ["glance_store[s3]"]}
databases:
  - {name: glance, section: database}
account: {roles: [service]}
catalog: {type: image}

rules:
  - field: backends
    when: spec.backends | selectattr('isDefault') | list | length != 1
    error: exactly one backend must be the default
    help: "set `isDefault: true` on one backend, and on no other"
  - forEach: spec.backends
    field: backends[{{ index }}]
    when: item.name in spec.backends[:index] | map(attribute='name')
    error: there is already a backend named `{{ item.name }}`
    help: give each backend a name of its own
  - forEach: spec.backends
    field: backends[{{ index }}]
    when: not item.s3
    error: a backend of type S3 needs an `s3` block
    help: add `s3` with `endpoint`, `bucket` and `credentialsSecretRef`

values:
  # Glance records a store's ID with each image, so this prefix must never change.
  store: "{{ name }}-"

config:
  /etc/glance/glance-api.conf:
    DEFAULT:
      enabled_backends: >-
        {% for backend in spec.backends | sort(attribute='name') %}{{ store }}{{ backend.name }}:s3{{
        '' if loop.last else ',' }}{% endfor %}
      # Staging is local to each pod, which rules out glance-direct.
      enabled_import_methods: "[web-download,copy-image]"
    glance_store:
      default_backend: "{{ store }}{{ (spec.backends | selectattr('isDefault') | first).name }}"
    "{{ store }}{{ item.name }}":
      forEach: spec.backends
      s3_store_host: "{{ item.s3.endpoint }}"
      s3_store_bucket: "{{ item.s3.bucket }}"
      s3_store_bucket_url_format: "{{ item.s3.bucketURLFormat }}"
      s3_store_region_name: "{{ item.s3.region }}"
      s3_store_access_key: {secret: "{{ item.s3.credentialsSecretRef.name }}", key: access-key-id}
      s3_store_secret_key: {secret: "{{ item.s3.credentialsSecretRef.name }}", key: secret-access-key}
    os_glance_staging_store: {filesystem_store_datadir: /var/lib/glance/staging}
    os_glance_tasks_store: {filesystem_store_datadir: /var/lib/glance/tasks-work}
    # web-download fetches whatever URL a user names, so keep it away from the cluster's own addresses.
    import_filtering_opts:
      allowed_schemes: "[https]"
      disallowed_schemes: "[]"
      allowed_hosts: "[]"
      disallowed_hosts: "[localhost,127.0.0.1,0.0.0.0,::1,169.254.169.254,kubernetes,kubernetes.default,\
        kubernetes.default.svc,kubernetes.default.svc.cluster.local]"
      allowed_ports: "[443]"
      disallowed_ports: "[]"
    oslo_concurrency: {lock_path: /tmp}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    paste_deploy: {flavor: keystone, config_file: /etc/glance/glance-api-paste.ini}
  /etc/glance/glance-api-paste.ini:
    composite:glance-api-keystone: {paste.composite_factory: "glance.api:root_app_factory", /: api, /healthcheck: healthcheck}
    pipeline:api: {pipeline: cors http_proxy_to_wsgi versionnegotiation authtoken context rootapp}
    composite:rootapp: {paste.composite_factory: "glance.api:root_app_factory", /: apiversions, /v2: apiv2app}
    app:apiversions: {paste.app_factory: "glance.api.versions:create_resource"}
    app:apiv2app: {paste.app_factory: "glance.api.v2.router:API.factory"}
    app:healthcheck: {paste.app_factory: "oslo_middleware:Healthcheck.app_factory"}
    filter:authtoken: {paste.filter_factory: "keystonemiddleware.auth_token:filter_factory", delay_auth_decision: true}
    filter:context: {paste.filter_factory: "glance.api.middleware.context:ContextMiddleware.factory"}
    filter:cors:
      paste.filter_factory: oslo_middleware.cors:filter_factory
      oslo_config_project: glance
      oslo_config_program: glance-api
    filter:http_proxy_to_wsgi: {paste.filter_factory: "oslo_middleware:HTTPProxyToWSGI.factory"}
    filter:versionnegotiation:
      paste.filter_factory: glance.api.middleware.version_negotiation:VersionNegotiationFilter.factory
protected:
  DEFAULT: [image_cache_dir, image_cache_driver, image_cache_max_size]
  import_filtering_opts: [allowed_schemes, disallowed_schemes, allowed_hosts, disallowed_hosts, allowed_ports, disallowed_ports]
  image_import_opts: [image_import_plugins]
  image_conversion: [output_format]
  inject_metadata_properties: [inject, ignore_user_roles]

workloads:
  api:
    wsgi: glance.wsgi.api:application
    # Images are streamed in both directions, and a slow store may leave the socket idle for long.
    uwsgi: [--http-auto-chunked, --http-chunked-input, --chunked-input-limit=16777216, --http-timeout=3600, --socket-timeout=60]
    port: 9292
    health: /healthcheck
    requestTimeout: 4h
    memoryPerProcess: 1024
    env: {OS_GLANCE_CONFIG_DIR: /etc/glance}
    mounts:
      staging: {path: /var/lib/glance/staging, emptyDir: {sizeLimit: 10Gi}}
      tasks-work: {path: /var/lib/glance/tasks-work, emptyDir: {sizeLimit: 10Gi}}

schema:
  beforeRollout:
    - run: [glance-manage, db, sync]
  phases:
    expand: [{run: [glance-manage, db, expand]}]
    migrate: [{run: [glance-manage, db, migrate]}]
    contract: [{run: [glance-manage, db, contract]}]
  setup:
    steps:
      # Adds the metadata definitions that are missing, and leaves an administrator's edits alone.
      - run: [glance-manage, db, load_metadefs, --path, /var/lib/openstack/etc/glance/metadefs]

maintenance:
  tasks:
    db-purge:
      schedule: "{{ spec.dbPurge.schedule }}"
      suspend: "{{ spec.dbPurge.suspend }}"
      deadline: 3600
      steps:
        - forEach: "['purge'] + (['purge_images_table'] if spec.dbPurge.purgeImagesTable else [])"
          run:
            - glance-manage
            - db
            - "{{ item }}"
            - --age_in_days
            - "{{ spec.dbPurge.retentionDays | string }}"
            - --max_rows
            - "{{ spec.dbPurge.maxRows | string }}"
