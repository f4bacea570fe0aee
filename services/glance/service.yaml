apiVersion: forgec.dev/v1alpha1
summary: Stores and serves disk images.
releases:
  "2026.1": {package: glance==32.0.0, extraPackages: ["glance_store[s3]"]}
  "2026.2": {package: glance==33.0.0, extraPackages: ["glance_store[s3]"]}
systemPackages: [python3-rados, python3-rbd, qemu-utils]
databases:
  - {name: glance, section: database}
account: {roles: [service]}
catalog: {type: image}
resources: [Image]
calls:
  - {service: barbican}
  - {forEach: buckets, url: "{{ item.s3.endpoint }}"}
  - {forEach: "cephClients | map(attribute='networks') | flatten", network: "{{ item }}"}
  - {forEach: "[[3300, 3300], [6789, 7568]] if cephClients | rejectattr('networks') | list else []", ports: "{{ item }}"}
  - {forEach: allowed.Ports, ports: "{{ [item, item] }}"}

exports:
  check: {path: "/v2/images?limit=1"}
  # Nova and Cinder can clone an image only if Glance shows them its location. Glance can show the locations only to
  # everyone, and that of an image on S3 holds the S3 credentials. So a backend on S3 rules out all cloning.
  cloneableStores:
    "{{ item.ceph.name }}":
      forEach: "[] if spec.backends | selectattr('s3') | list else spec.backends | selectattr('ceph')"
      id: "{{ name }}-{{ item.name }}"
      isDefault: "{{ item.isDefault }}"
  limits:
    when: spec.quotas
    type: image
    user: "{{ login.username }}"
    defaults:
      image_size_total: "{{ spec.quotas.imageSizeTotal | bytes // 1048576 }}"
      image_stage_total: "{{ spec.quotas.imageStageTotal | bytes // 1048576 }}"
      image_count_total: "{{ spec.quotas.imageCountTotal }}"
      image_count_uploading: "{{ spec.quotas.imageCountUploading }}"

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
    when: item.type == 'S3' and not item.s3
    error: a backend of type S3 needs an `s3` block
    help: add `s3` with `endpoint`, `bucket` and `credentialsSecretRef`
  - forEach: spec.backends
    field: backends[{{ index }}]
    when: (item.type == 'RBD') != (item.ceph is not none) or (item.type == 'RBD' and item.s3)
    error: a backend of type {{ item.type }} needs a `{{ 'ceph' if item.type == 'RBD' else 's3' }}` block, and no other
    help: match the block to the type
  - forEach: spec.backends
    field: backends[{{ index }}].ceph.name
    when: item.ceph and ('Ceph/' ~ item.ceph.name) not in documents
    error: there is no Ceph document named `{{ item.ceph.name }}`
    help: add that document to the environment, or name one that it has
  - forEach: spec.backends
    uniqueBy: item.ceph or index
    field: backends[{{ index }}].ceph.name
    error: another backend already stores its images in this cluster's pool
    help: remove one of the two
  - field: importPlugins.conversion.outputFormat
    when: exports.cloneableStores and spec.importPlugins.conversion and spec.importPlugins.conversion.outputFormat != 'raw'
    error: Ceph can clone only raw images, so each disk and volume would become a full copy
    help: use `raw`
  - forEach: "['Schemes', 'Hosts', 'Ports']"
    field: importFiltering
    when: spec.importFiltering['allowed' ~ item] and spec.importFiltering['disallowed' ~ item]
    error: both `allowed{{ item }}` and `disallowed{{ item }}` are set
    help: keep one of the two
  - forEach: "['Schemes', 'Ports']"
    field: importFiltering.disallowed{{ item }}
    when: spec.importFiltering['disallowed' ~ item] and not spec.importFiltering['allowed' ~ item]
    warning: Glance ignores this list, since `allowed{{ item }}` has a default
    help: name what is allowed instead
  - forEach: "[['Schemes', 'https'], ['Ports', 443]]"
    field: importFiltering.allowed{{ item[0] }}
    when: spec.importFiltering['allowed' ~ item[0]] | reject('eq', item[1]) | list
    warning: this lets users make Glance call more than {{ item[1] }}, inside the cluster too
    help: narrow it with `allowedHosts`, or with a NetworkPolicy
  - forEach: "['staging', 'imageCache']"
    field: "{{ item }}.sizeLimit"
    when: spec[item] and spec[item].sizeLimit and spec[item].sizeLimit | bytes < 1048576
    error: the limit is below 1Mi
    help: raise it; `100m` is a tenth of a byte, and `100Mi` is a hundred mebibytes
  - field: staging
    when: spec.staging.unbounded and spec.staging.sizeLimit
    error: both `unbounded` and `sizeLimit` are set
    help: keep one of the two
  - field: staging.sizeLimit
    when: spec.importPlugins.decompression is not none and not (spec.staging.sizeLimit or spec.staging.unbounded)
    error: an unpacked image can be far larger than its download, so the limit must be your choice
    help: set `staging.sizeLimit` or `staging.unbounded`
  - field: imageCache.maintenanceInterval
    when: spec.imageCache and spec.imageCache.maintenanceInterval | seconds < 60
    error: the interval is below a minute
    help: use `1m` or more
  - forEach: spec.importPlugins.injectMetadata.properties | items if spec.importPlugins.injectMetadata else []
    field: importPlugins.injectMetadata.properties
    when: >-
      not item[0] or item[0] | length > 255 or ':' in item[0] or item | map('trim') | list != item | list
      or [',', '\n', '\r'] | select('in', item | join) | list
    error: Glance cannot read the property {{ item[0] | json }} from its config
    help: leave out commas, line breaks and outer spaces, and give it a name of 1 to 255 characters without `:`
  - forEach: "['imageSizeTotal', 'imageStageTotal']"
    field: quotas.{{ item }}
    when: >-
      spec.quotas and (spec.quotas[item] | bytes % 1048576 or spec.quotas[item] | bytes < 1048576
      or spec.quotas[item] | bytes // 1048576 > 2147483647)
    error: Keystone keeps this limit as a whole number of MiB, from 1 to 2147483647
    help: write it as in `512Mi` or `100Gi`

values:
  # Glance records a store's ID with each image, so this prefix must never change.
  store: "{{ name }}-"
  stores: [{forEach: spec.backends, id: "{{ store }}{{ item.name }}"}]
  buckets: "{{ spec.backends | selectattr('s3') | list }}"
  cephClients:
    - {forEach: spec.backends | selectattr('ceph'), extends: "documents['Ceph/' ~ item.ceph.name].exports.images", backend: "{{ item.name }}"}
  conversion: "{{ spec.importPlugins.conversion or ({'outputFormat': 'raw'} if exports.cloneableStores else none) }}"
  filtering: "{{ spec.importFiltering }}"
  allowed:
    Schemes: "{{ filtering.allowedSchemes or ['https'] }}"
    Hosts: "{{ filtering.allowedHosts }}"
    Ports: "{{ filtering.allowedPorts or [443] }}"
  # The web-download import method fetches any URL that a user names, so it must not reach the cluster's own addresses.
  ownHosts: [localhost, 127.0.0.1, 0.0.0.0, "::1", 169.254.169.254, kubernetes, kubernetes.default,
             kubernetes.default.svc, kubernetes.default.svc.cluster.local]
  plugins: "{{ spec.importPlugins }}"
  pluginNames:
    - "{{ 'image_decompression' if plugins.decompression is not none else none }}"
    - "{{ 'image_conversion' if conversion else none }}"
    - "{{ 'inject_image_metadata' if plugins.injectMetadata else none }}"
  scratch: {sizeLimit: "{{ none if spec.staging.unbounded else spec.staging.sizeLimit or '10Gi' }}"}
  cacheDirectory: /var/lib/glance/image-cache
  # The cache can grow beyond Glance's limit between two prunings, so that limit is 80% of the volume.
  cacheBytes: "{{ spec.imageCache.sizeLimit | bytes // 10 * 8 if spec.imageCache else none }}"

config:
  /etc/glance/glance-api.conf:
    DEFAULT:
      enabled_backends: >-
        {% for backend in spec.backends | sort(attribute='name') %}{{ store }}{{ backend.name }}:{{ backend.type | lower }}{{
        '' if loop.last else ',' }}{% endfor %}
      # The glance-direct method cannot work, because each pod has its own staging directory.
      enabled_import_methods: "[web-download,copy-image]"
      image_cache_dir: "{{ cacheDirectory if spec.imageCache else none }}"
      image_cache_driver: "{{ 'sqlite' if spec.imageCache else none }}"
      image_cache_max_size: "{{ cacheBytes }}"
      show_image_direct_url: "{{ true if exports.cloneableStores else none }}"
      use_keystone_limits: "{{ true if spec.quotas else none }}"
    glance_store:
      default_backend: "{{ store }}{{ (spec.backends | selectattr('isDefault') | first).name }}"
    "{{ store }}{{ item.name }}":
      forEach: buckets
      s3_store_host: "{{ item.s3.endpoint }}"
      s3_store_bucket: "{{ item.s3.bucket }}"
      s3_store_bucket_url_format: "{{ item.s3.bucketURLFormat }}"
      s3_store_region_name: "{{ item.s3.region }}"
      # Glance holds an upload in memory if it is below this size, and treats an upload of unknown size as empty.
      s3_store_large_object_size: 0
      s3_store_access_key: {secret: "{{ item.s3.credentialsSecretRef.name }}", key: access-key-id}
      s3_store_secret_key: {secret: "{{ item.s3.credentialsSecretRef.name }}", key: secret-access-key}
    "{{ store }}{{ item.backend }}":
      forEach: cephClients
      rbd_store_ceph_conf: "{{ item.conf }}"
      rbd_store_pool: "{{ item.pool }}"
      rbd_store_user: "{{ item.user }}"
      # Blocks of zeros are not written.
      rbd_thin_provisioning: true
    os_glance_staging_store: {filesystem_store_datadir: /var/lib/glance/staging}
    os_glance_tasks_store: {filesystem_store_datadir: /var/lib/glance/tasks-work}
    import_filtering_opts:
      allowed_schemes: "[{{ allowed.Schemes | join(',') }}]"
      disallowed_schemes: "[{{ filtering.disallowedSchemes | join(',') }}]"
      allowed_hosts: "[{{ allowed.Hosts | join(',') }}]"
      disallowed_hosts: "[{{ '' if allowed.Hosts else (ownHosts + filtering.disallowedHosts) | unique | join(',') }}]"
      allowed_ports: "[{{ allowed.Ports | join(',') }}]"
      disallowed_ports: "[{{ filtering.disallowedPorts | join(',') }}]"
    image_import_opts: {when: pluginNames, image_import_plugins: "[{{ pluginNames | join(',') }}]"}
    image_conversion: {when: conversion, output_format: "{{ conversion.outputFormat }}"}
    inject_metadata_properties:
      when: plugins.injectMetadata
      inject: "{{ plugins.injectMetadata.properties | items | map('join', ':') | join(',') }}"
      ignore_user_roles: "{{ plugins.injectMetadata.ignoreUserRoles | join(',') }}"
    # Glance uses Barbican for the certificates of signed images and for the keys of encrypted images.
    key_manager: {when: services.barbican is defined, backend: barbican}
    barbican:
      when: services.barbican is defined
      barbican_endpoint: "{{ services.barbican.url.internal }}"
      barbican_endpoint_type: internal
      verify_ssl_path: "{{ client.cafile }}"
      auth_endpoint: "{{ login.auth_url }}"
    oslo_limit:
      when: spec.quotas
      extends: login
      project_name: "{{ none }}"
      project_domain_name: "{{ none }}"
      system_scope: all
      valid_interfaces: "{{ 'internal' if cluster == services.keystone.cluster else 'public' }}"
      endpoint_service_type: image
      endpoint_service_name: glance
      endpoint_interface: internal
      endpoint_region_name: "{{ client.region_name }}"
    oslo_concurrency: {lock_path: /tmp}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    paste_deploy: {flavor: keystone, config_file: /etc/glance/glance-api-paste.ini}
  /etc/glance/glance-api-paste.ini:
    composite:glance-api-keystone: {paste.composite_factory: "glance.api:root_app_factory", /: api, /healthcheck: healthcheck}
    pipeline:api:
      pipeline: cors http_proxy_to_wsgi versionnegotiation authtoken context {{ 'cache ' if spec.imageCache else '' }}rootapp
    composite:rootapp: {paste.composite_factory: "glance.api:root_app_factory", /: apiversions, /v2: apiv2app}
    app:apiversions: {paste.app_factory: "glance.api.versions:create_resource"}
    app:apiv2app: {paste.app_factory: "glance.api.v2.router:API.factory"}
    app:healthcheck: {paste.app_factory: "oslo_middleware:Healthcheck.app_factory"}
    filter:authtoken: {paste.filter_factory: "keystonemiddleware.auth_token:filter_factory", delay_auth_decision: true}
    filter:cache: {when: spec.imageCache, paste.filter_factory: "glance.api.middleware.cache:CacheFilter.factory"}
    filter:context: {paste.filter_factory: "glance.api.middleware.context:ContextMiddleware.factory"}
    filter:cors:
      paste.filter_factory: oslo_middleware.cors:filter_factory
      oslo_config_project: glance
      oslo_config_program: glance-api
    filter:http_proxy_to_wsgi: {paste.filter_factory: "oslo_middleware:HTTPProxyToWSGI.factory"}
    filter:versionnegotiation:
      paste.filter_factory: glance.api.middleware.version_negotiation:VersionNegotiationFilter.factory
protected:
  DEFAULT: [image_cache_dir, image_cache_driver, image_cache_max_size, use_keystone_limits,
            show_image_direct_url, show_multiple_locations]
  import_filtering_opts: [allowed_schemes, disallowed_schemes, allowed_hosts, disallowed_hosts, allowed_ports, disallowed_ports]
  image_import_opts: [image_import_plugins]
  image_conversion: [output_format]
  inject_metadata_properties: [inject, ignore_user_roles]
  paste_deploy: "{{ [] if extraOption('paste_deploy', 'config_file') else ['flavor'] }}"
defaultsFor: {backend_defaults: "{{ stores | map(attribute='id') | list }}"}
# Glance declares these options in `glance_store`, but the stores do not read them from there.
copiedTo: {glance_store/rbd_*: backend_defaults, glance_store/s3_*: backend_defaults}
# Glance 32 writes the S3 credentials into each image's location, so no user may read a location.
policy: {fetch_image_location: "!"}

workloads:
  api:
    wsgi: glance.wsgi.api:application
    # Images are streamed in both directions, and a slow store can leave the socket idle for a long time.
    uwsgi: [--http-auto-chunked, --http-chunked-input, --chunked-input-limit=16777216, --socket-timeout=60,
            --pyimport=/opt/pod/finish_sending.py]
    port: 9292
    health: /healthcheck
    requestTimeout: 4h
    # Each transfer occupies a thread until it ends, and a rollout waits for running transfers.
    threads: 8
    grace: 1800
    memoryPerProcess: 1024
    env: {OS_GLANCE_CONFIG_DIR: /etc/glance}
    mounts:
      staging: {path: /var/lib/glance/staging, emptyDir: "{{ scratch }}"}
      tasks-work: {path: /var/lib/glance/tasks-work, emptyDir: "{{ scratch }}"}
      ceph:
        when: cephClients
        path: /etc/ceph
        projected: {defaultMode: 0440, sources: [{forEach: cephClients, secret: {name: "{{ name }}-{{ item.backend }}-ceph"}}]}
      image-cache: {when: spec.imageCache, path: "{{ cacheDirectory }}", emptyDir: {sizeLimit: "{{ spec.imageCache.sizeLimit }}"}}
    config:
      /opt/pod/finish_sending.py: "{{ script('finish_sending.py') }}"
      /opt/pod/prune_cache.py: "{{ script('prune_cache.py') if spec.imageCache else none }}"
    sidecars:
      cache-maintenance:
        when: spec.imageCache
        command:
          - python3
          - /opt/pod/prune_cache.py
          - "{{ cacheDirectory }}"
          - "{{ cacheBytes | string }}"
          - "{{ spec.imageCache.maintenanceInterval | seconds | string }}"
        resources: {requests: {cpu: 25m, memory: 256Mi}, limits: {memory: 256Mi}}

jobsRead: []

schema:
  beforeRollout:
    - run: [glance-manage, db, sync]
  phases:
    expand: [{run: [glance-manage, db, expand]}]
    migrate: [{run: [glance-manage, db, migrate]}]
    contract: [{run: [glance-manage, db, contract]}]
  setup:
    steps:
      # This adds the metadata definitions that are missing. It does not overwrite an administrator's changes.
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

manifests:
  - forEach: cephClients
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ name }}-{{ item.backend }}-ceph"}
      spec:
        refreshInterval: 5m
        secretStoreRef: "{{ item.store | default(givenSecrets) }}"
        data: [{secretKey: key, remoteRef: "{{ item.remoteRef }}"}]
        # A running pod may still mount this Secret when the backend is removed from the spec.
        target: {creationPolicy: Orphan, template: {data: "{{ item.files }}"}}
