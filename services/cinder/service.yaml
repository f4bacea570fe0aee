apiVersion: forgec.dev/v1alpha1
summary: Provides block storage volumes.
releases:
  "2026.1": {package: cinder==28.0.0}
  "2026.2": {package: cinder==29.0.0}
systemPackages: [ceph-common, qemu-block-extra, qemu-utils]
databases:
  - {name: cinder, section: database}
messaging: true
queues: {exchange: openstack}
calls: [{service: glance}, {service: nova}, {service: barbican}]
# Without the `admin` role, Cinder cannot delete the Barbican keys of encrypted volumes.
account: {roles: [service, admin]}
catalog: {type: block-storage, path: /v3}
resources: [VolumeType]
exports:
  check: {path: /volumes}

rules:
  - forEach: spec.backends
    uniqueBy: item.name
    field: backends[{{ index }}]
    error: there is already a backend named `{{ item.name }}`
    help: give each backend a name of its own
  - forEach: spec.backends
    field: backends[{{ index }}].name
    when: item.name in ['default', 'barbican', 'coordination', 'cors', 'database', 'healthcheck', 'nova', 'privsep', 'profiler', 'ssl']
    error: Cinder's config has a section named `{{ item.name }}` already
    help: choose another name
  - forEach: spec.backends
    field: backends[{{ index }}].name
    when: item.name | length + plane.name | length > 40
    error: this name and the plane's have more than 40 characters together
    help: shorten one of them
  - forEach: declared
    field: "{{ item.field }}"
    when: "[item.nfs, item.ceph, item.rbd] | select | list | length != 1 or (item.nfs is none) == (item.type == 'NFS')"
    error: a backend of type {{ item.type }} needs a {{ '`nfs`' if item.type == 'NFS' else '`ceph` or `rbd`' }} block, and no other
    help: match the block to the type
  - forEach: declared
    field: "{{ item.field }}.ceph.name"
    when: item.ceph and ('Ceph/' ~ item.ceph.name) not in documents
    error: there is no Ceph document named `{{ item.ceph.name }}`
    help: add that document to the environment, or name one that it has
  - forEach: spec.backends
    field: backends[{{ index }}].ceph
    values:
      store: "{{ services.glance.exports.cloneableStores[item.ceph.name] | default({}) if item.ceph and services.glance is defined else {} }}"
    when: >-
      item.ceph and services.glance is defined and not store.isDefault | default(false)
      and not (item.imageVolumeCache and item.imageVolumeCache.enabled)
    error: Cinder could not clone Glance's images, so each volume from an image would be a full copy
    help: make this Ceph Glance's default backend and give Glance none on S3, or turn on `imageVolumeCache`
  - forEach: declared | selectattr('rbd')
    field: "{{ item.field }}.rbd.user"
    when: item.rbd.user is startingwith 'client.'
    error: Ceph adds `client.` itself
    help: leave it out
  - forEach: declared | selectattr('rbd')
    field: "{{ item.field }}.rbd.networks"
    when: item.rbd.networks and not networkPolicy
    warning: this has no effect, since no NetworkPolicy is rendered
    help: "remove it, or turn on `spec.networkPolicies` in the Environment"
  - forEach: shares
    field: "{{ item.field }}.nfs.mountOptions"
    when: item.nfs.mountOptions | split(',') | select('in', ['soft', 'softerr']) | list
    warning: a soft mount gives up on a write after a timeout, which can corrupt a volume
    help: use `hard`
  - forEach: "['fileSize', 'compression']"
    field: backupBackend.{{ item }}
    when: backup and backup.type == 'RBD' and backup[item]
    warning: this has no effect on backups to Ceph
    help: remove it

values:
  conf: --config-dir=/etc/cinder/cinder.conf.d
  own: --config-dir=/etc/cinder/own.conf.d
  backup: "{{ spec.backupBackend }}"
  manage: [cinder-manage, "{{ conf }}", db]
  # This lists the volume backends and the backup backend, each with its field in the spec and the workload that uses
  # it.
  declared:
    - {forEach: spec.backends, extends: item, field: "backends[{{ index }}]", workload: "volume-{{ item.name }}"}
    - {when: backup, extends: backup, field: backupBackend, workload: backup}
  shares: "{{ declared | selectattr('nfs') | list }}"
  # The Ceph client of each workload, whether its backend has an `rbd` block or refers to a Ceph document.
  cephClients:
    "{{ item.workload }}":
      forEach: declared | selectattr('rbd')
      extends: item.rbd
      remoteRef: {key: "{{ item.rbd.keySecretRef.name }}", property: userKey}
    "{{ store.workload }}":
      forEach: declared | selectattr('ceph')
      as: store
      extends: >-
        dict(documents['Ceph/' ~ store.ceph.name].exports['backups' if store.workload == 'backup' else 'volumes'],
        **({'pool': store.ceph.pool} if store.ceph.pool | default(none) else {}))
  cephCalls:
    "{{ workload }}":
      forEach: cephClients | items
      as: [workload, ceph]
      calls:
        - {forEach: "ceph.networks or []", network: "{{ item }}"}
        - {forEach: "[] if ceph.networks else [[3300, 3300], [6789, 7568]]", ports: "{{ item }}"}
  state: {path: /var/lib/cinder, emptyDir: {}}
  # Cinder never mounts an NFS export itself. Kubernetes mounts each export at the path where Cinder would mount it.
  exportMounts:
    "{{ item.workload }}":
      forEach: shares
      path: >-
        /var/lib/cinder/{{ 'backup_mount' if item.workload == 'backup' else 'mnt' }}/{{ (item.nfs.server ~ ':' ~ item.nfs.path) | md5 }}
      csi:
        driver: nfs.csi.k8s.io
        volumeAttributes: {server: "{{ item.nfs.server }}", share: "{{ item.nfs.path }}", mountOptions: "{{ item.nfs.mountOptions }}"}
  nfsDrivers:
    "{{ item.name }}":
      forEach: spec.backends | selectattr('nfs')
      volume_driver: cinder.volume.drivers.nfs.NfsDriver
      nfs_shares_config: /etc/cinder/own.conf.d/shares
      nfs_mount_point_base: /var/lib/cinder/mnt
      nfs_mount_options: "{{ item.nfs.mountOptions }}"
      nas_secure_file_operations: "true"
      nas_secure_file_permissions: "true"
      nfs_sparsed_volumes: true
      nfs_snapshot_support: false
      nfs_qcow2_volumes: false
  drivers:
    extends: nfsDrivers
    "{{ item.name }}":
      forEach: spec.backends | rejectattr('nfs')
      volume_driver: cinder.volume.drivers.rbd.RBDDriver
      rbd_ceph_conf: /etc/ceph/volume-{{ item.name }}.conf
      rbd_cluster_name: "{{ cephClients['volume-' ~ item.name].clusterName }}"
      rbd_pool: "{{ cephClients['volume-' ~ item.name].pool }}"
      rbd_user: "{{ cephClients['volume-' ~ item.name].user }}"
      rbd_secret_uuid: "{{ cephClients['volume-' ~ item.name].secretUUID }}"
  backupDrivers:
    NFS:
      when: backup and backup.nfs
      backup_driver: cinder.backup.drivers.nfs.NFSBackupDriver
      backup_share: "{{ backup.nfs.server }}:{{ backup.nfs.path }}"
      backup_mount_point_base: /var/lib/cinder/backup_mount
      backup_mount_options: "{{ backup.nfs.mountOptions }}"
      backup_file_size: "{{ backup.fileSize or 52428800 }}"
      backup_compression_algorithm: "{{ backup.compression or 'zlib' }}"
    RBD:
      when: cephClients.backup is defined
      backup_driver: cinder.backup.drivers.ceph.CephBackupDriver
      backup_ceph_conf: /etc/ceph/backup.conf
      backup_ceph_pool: "{{ cephClients.backup.pool }}"
      backup_ceph_user: "{{ cephClients.backup.user }}"
  daemon:
    started: [python3, /opt/pod/amqp_ready.py]
    restartAfterUpgrade: true
    # Without this, the kubelet would change the owner of every volume file on an NFS export at each mount.
    podSpec: {securityContext: {fsGroupChangePolicy: OnRootMismatch}}

config:
  /etc/cinder/cinder.conf.d/cinder.conf:
    DEFAULT:
      # Volumes record this host name, so it must never be the name of a pod.
      host: "{{ name }}"
      auth_strategy: keystone
      # By default, a stopping process waits only one minute for its running operations.
      graceful_shutdown_timeout: 1790
      state_path: /var/lib/cinder
      api_paste_config: /var/lib/openstack/etc/cinder/api-paste.ini
      resource_query_filters_file: /var/lib/openstack/etc/cinder/resource_filters.json
      image_conversion_dir: /var/lib/cinder/conversion
      glance_api_servers: "{{ services.glance.url.internal if services.glance is defined else none }}"
      glance_ca_certificates_file: "{{ client.cafile }}"
      # A scheduler and a backend that start together can miss each other's first message. The scheduler must then hold
      # requests until the next report. Without a random delay, that report comes after 60 s.
      periodic_fuzzy_delay: 0
    service_user: {extends: login, send_service_user_token: true}
    nova: {extends: login, interface: internal}
    coordination: {backend_url: "file:///var/lib/cinder/coordination"}
    oslo_concurrency: {lock_path: /var/lib/cinder/tmp}
    oslo_middleware: {enable_proxy_headers_parsing: true}
    "{{ item }}":
      forEach: "['cinder_sys_admin', 'privsep_osbrick']"
      helper_command: privsep-helper {{ conf }}
      capabilities: ""
    key_manager: {when: services.barbican is defined, backend: barbican}
    barbican:
      when: services.barbican is defined
      barbican_endpoint: "{{ services.barbican.url.internal }}"
      barbican_endpoint_type: internal
      verify_ssl_path: "{{ client.cafile }}"
      auth_endpoint: "{{ login.auth_url }}"
  /opt/pod/amqp_ready.py: "{{ script('amqp_ready.py') }}"
  /opt/pod/internal_tenant.py: "{{ script('internal_tenant.py') }}"
protected:
  # Each backend has its own pod, and two pods must never run the same backend.
  DEFAULT: [auth_strategy, api_paste_config, enabled_backends]
  cinder_sys_admin: [helper_command, capabilities]
  privsep_osbrick: [helper_command, capabilities]
  key_manager: "{{ ['backend'] if services.barbican is defined else [] }}"
  barbican: "{{ ['barbican_endpoint', 'auth_endpoint'] if services.barbican is defined else [] }}"
defaultsFor: {backend_defaults: "{{ spec.backends | map(attribute='name') | list }}"}
# A backend reads none of its options from DEFAULT, although Cinder declares them there too.
copiedTo: {DEFAULT/*: backend_defaults}

# Each process keeps using the oldest RPC version that it saw when it started. So all workloads restart after an
# upgrade.
workloads:
  api:
    wsgi: cinder.wsgi.api:application
    uwsgi: ["--pyargv={{ conf }}"]
    port: 8776
    health: /healthcheck
    restartAfterUpgrade: true
    mounts: {state: "{{ state }}"}
  scheduler:
    extends: daemon
    command: [cinder-scheduler, "{{ conf }}", "{{ own }}"]
    replicas: 2
    config:
      # A backend has no pod while its old one is replaced. The scheduler fails new volumes once it counts the backend as
      # down, which by default is after one minute. Until then they wait. The API still shows the backend as down after a minute.
      /etc/cinder/own.conf.d/scheduler.conf:
        DEFAULT: {service_down_time: 300, scheduler_driver_init_wait_time: 300}
    env: {OS_DEFAULT__HOST: "{{ name }}-scheduler"}
    mounts: {state: "{{ state }}"}
  volume-{{ backend.name }}:
    forEach: spec.backends
    as: backend
    extends: daemon
    sizing: volume
    calls: "{{ [] if backend.nfs else cephCalls['volume-' ~ backend.name].calls }}"
    singleton: true
    # An interrupted copy or backup leaves its volume in an error state.
    grace: 1800
    launcher: >-
      {{ ['python3', '/opt/pod/internal_tenant.py', login.auth_url, login.username, login.project_name, login.user_domain_name]
      if backend.imageVolumeCache and backend.imageVolumeCache.enabled else [] }}
    command: [cinder-volume, "{{ conf }}", "{{ own }}"]
    memoryPerProcess: 704
    config:
      /etc/cinder/own.conf.d/backend.conf:
        DEFAULT: {enabled_backends: "{{ backend.name }}"}
        "{{ backend.name }}":
          extends: drivers[backend.name]
          volume_backend_name: "{{ backend.name }}"
          backend_host: "{{ name }}"
          image_volume_cache_enabled: "{{ backend.imageVolumeCache.enabled if backend.imageVolumeCache else none }}"
          image_volume_cache_max_size_gb: "{{ backend.imageVolumeCache.maxSizeGB if backend.imageVolumeCache else none }}"
          image_volume_cache_max_count: "{{ backend.imageVolumeCache.maxCount if backend.imageVolumeCache else none }}"
      /etc/cinder/own.conf.d/shares: "{{ backend.nfs.server ~ ':' ~ backend.nfs.path if backend.nfs else none }}"
    mounts:
      state: "{{ state }}"
      export: "{{ exportMounts['volume-' ~ backend.name] if backend.nfs else none }}"
      ceph: {when: not backend.nfs, path: /etc/ceph, secret: {secretName: "{{ name }}-volume-{{ backend.name }}-ceph", defaultMode: 0440}}
  backup:
    when: backup
    extends: daemon
    singleton: true
    grace: 1800
    command: [cinder-backup, "{{ conf }}", "{{ own }}"]
    memoryPerProcess: 2032
    calls: "{{ cephCalls | items | map('last') | map(attribute='calls') | flatten }}"
    config:
      /etc/cinder/own.conf.d/{{ backup.name }}.conf:
        DEFAULT: {extends: "backupDrivers[backup.type]", host: "{{ name }}-backup", backup_use_same_host: false}
    env: {MALLOC_ARENA_MAX: "2"}
    # The backup service reads the volumes of every backend.
    mounts:
      extends: exportMounts
      state: "{{ state }}"
      ceph:
        when: cephClients
        path: /etc/ceph
        projected: {defaultMode: 0440, sources: [{forEach: "declared | rejectattr('nfs')", secret: {name: "{{ name }}-{{ item.workload }}-ceph"}}]}

# The first migrations store the default quotas, and the upgrade check reads the others.
jobsRead: [DEFAULT/quota_*, DEFAULT/backup_driver, DEFAULT/periodic_interval]

schema:
  beforeRollout:
    - run: [{splice: manage}, sync]
  phases:
    # The old release stops with ServiceTooOld once new pods have recorded newer RPC or object versions. These versions
    # are the same in 2026.1 and 2026.2.
    pointOfNoReturn: "{{ 'contract' if release <= '2026.2' else 'rollout' }}"
    expand: [{run: [{splice: manage}, sync]}]
    # Exit status 2 means that a check failed. It is accepted, because a single volume without a service is enough to
    # cause it. The log names the failure.
    migrate: [{run: [cinder-status, "{{ conf }}", upgrade, check], accept: [0, 1, 2]}]
    contract: [{run: [{splice: manage}, online_data_migrations]}]

maintenance:
  tasks:
    db-purge:
      schedule: "{{ spec.dbPurge.schedule }}"
      suspend: "{{ spec.dbPurge.suspend }}"
      deadline: 3600
      steps:
        - run: [{splice: manage}, purge, "{{ spec.dbPurge.retentionDays | string }}"]
    prune:
      schedule: "31 0 * * *"
      deadline: 600
      steps:
        - run:
            - python3
            - /opt/forgec/prune_backends.py
            - "{{ conf }}"
            - {forEach: declared, splice: "[name ~ ('-backup' if item.workload == 'backup' else '@' ~ item.name)]"}

manifests:
  # Ceph's clients need the key in a keyring file, which has its own format.
  - forEach: cephClients | items
    as: [workload, client]
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ name }}-{{ workload }}-ceph"}
      spec:
        refreshInterval: 5m
        secretStoreRef: "{{ client.store | default(givenSecrets) }}"
        data: [{secretKey: key, remoteRef: "{{ client.remoteRef }}"}]
        target:
          # A running pod may still mount this Secret when the backend is removed from the spec.
          creationPolicy: Orphan
          template:
            data:
              "{{ workload }}.conf": |
                [global]
                mon_host = {{ client.monitors | join(',') }}
                keyring = /etc/ceph/{{ client.clusterName }}.client.{{ client.user }}.keyring
                log_file = /dev/null
                admin_socket = /tmp/$cluster-$name.$pid.$cctid.asok
                {{ '' }}
              "{{ client.clusterName }}.client.{{ client.user }}.keyring": |
                [client.{{ client.user }}]
                key = {% raw %}{{ .key | trim }}{% endraw %}
                {{ '' }}
