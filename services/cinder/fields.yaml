required: [backends]
properties:
  backends:
    description: >-
      The storage backends for volumes. Never rename a backend, because Cinder records its name with each volume.
    x-stores: {by: name, why: its volumes can no longer be attached or deleted; migrate or delete them first}
    type: array
    minItems: 1
    maxItems: 32
    items:
      type: object
      required: [name, type]
      x-frozen: {fields: [type], why: its volumes cannot be read by another driver; add a backend of another name}
      properties:
        name:
          description: The name of the backend. It is also the name of the backend's section in the config file.
          type: string
          format: dns-label
          maxLength: 35
          x-safe: true
        type: &type
          description: The type of storage. `NFS` needs the `nfs` block, and `RBD` needs `ceph` or `rbd`.
          type: string
          enum: [NFS, RBD]
        nfs: &nfs
          description: >-
            An NFS export that user 42424 can write to. The cluster needs the NFS CSI driver, with inline volumes
            enabled.
          type: object
          required: [server, path]
          properties:
            server:
              description: The host name or IPv4 address of the NFS server.
              type: string
              pattern: "^[A-Za-z0-9.-]+$"
              x-guarded: what is stored there is recorded under the old export
            path:
              description: The absolute path of the export.
              type: string
              pattern: "^/[!-~]*$"
              x-guarded: what is stored there is recorded under the old export
            mountOptions:
              description: The NFS mount options, separated by commas.
              type: string
              format: line
              default: "nfsvers=4.1,hard"
              x-safe: true
        ceph:
          description: The Ceph cluster that stores the volumes.
          x-guarded: the volumes would stay behind, unless this is the same pool
          type: object
          required: [name]
          properties:
            name: {description: The name of a `Ceph` document of this environment., type: string, format: dns-subdomain}
            pool:
              description: The name of the pool. The default is that document's `pools.volumes`.
              type: string
              pattern: "^[A-Za-z0-9_][A-Za-z0-9._-]{0,63}$"
        rbd:
          description: >-
            A Ceph pool that is described here, and not by a `Ceph` document. You then give libvirt its key yourself, and
            volumes are not cloned from images.
          type: object
          required: &rbdRequired [pool, user, monitors, keySecretRef]
          properties:
            <<: &rbd
              pool:
                description: The name of the pool.
                type: string
                pattern: "^[A-Za-z0-9._-]{1,64}$"
                x-guarded: what is stored there would stay behind in the old pool
              user:
                description: The name of the Ceph user, without the prefix `client.`.
                type: string
                pattern: "^[A-Za-z0-9._-]{1,64}$"
                x-safe: true
              monitors:
                description: The Ceph monitors, each as `host` or `host:port`.
                x-warns: they must be of the same cluster. An attached volume keeps the old ones until it is attached again
                type: array
                minItems: 1
                maxItems: 16
                items: {type: string, format: host-and-port, maxLength: 253}
              networks:
                description: The networks of the Ceph cluster. By default, the NetworkPolicies open Ceph's usual ports to any host.
                x-safe: true
                type: array
                minItems: 1
                maxItems: 16
                items: {type: string, format: ipv4-network}
              clusterName:
                description: The name of the Ceph cluster.
                type: string
                pattern: "^[A-Za-z0-9_-]{1,63}$"
                default: ceph
                x-safe: true
              keySecretRef:
                description: A Secret that holds the Ceph user's key under `userKey`.
                x-shape: NameRef
                x-safe: true
            secretUUID:
              description: The UUID of the libvirt secret that holds the Ceph key on the compute nodes.
              x-warns: an attached volume keeps the old secret until it is attached again
              type: string
              pattern: "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
        imageVolumeCache:
          description: >-
            Caches each image that was used as a volume, so that new volumes can be cloned from it. By default, the
            cache is off.
          x-safe: true
          type: object
          required: [enabled]
          properties:
            enabled: {description: Whether the cache is used., type: boolean}
            maxSizeGB:
              description: The maximum size of the cache, in GB. By default, there is no limit.
              type: integer
              minimum: 1
              maximum: 2147483647
            maxCount:
              description: The maximum number of volumes in the cache. By default, there is no limit.
              type: integer
              minimum: 1
              maximum: 2147483647
  backupBackend:
    description: Where backups of volumes are stored. By default, the backup service does not run.
    x-frozen: {fields: [type], why: its backups cannot be read by another driver; give the new backend another name}
    x-stores: {by: type, why: the backups that were made there can no longer be restored or deleted}
    type: object
    required: [name, type]
    properties:
      name: {description: The name of the backend., type: string, format: dns-label, x-safe: true}
      type: *type
      nfs: *nfs
      ceph:
        description: The Ceph cluster that stores the backups.
        x-guarded: the backups would stay behind, unless this is the same pool
        type: object
        required: [name]
        properties:
          name: {description: The name of a `Ceph` document of this environment., type: string, format: dns-subdomain}
      rbd: {description: A Ceph pool that no `Ceph` document describes., type: object, required: *rbdRequired, properties: *rbd}
      fileSize:
        description: The size of each backup file, in bytes. It applies only to NFS. The default is 52428800.
        x-safe: true
        type: integer
        minimum: 1048576
        maximum: 1099511627776
        multipleOf: 32768
      compression:
        description: The compression algorithm for backups. It applies only to NFS. The default is `zlib`.
        type: string
        enum: [none, zlib, bz2, zstd]
        x-safe: true
  dbPurge:
    description: The recurring task that removes soft-deleted rows. One run has no limit on the number of rows.
    type: object
    default: {}
    properties:
      schedule:
        description: The cron schedule of the task.
        type: string
        format: cron
        default: "1 0 * * *"
        x-safe: true
      suspend: {description: Pauses the task., type: boolean, default: false, x-safe: true}
      retentionDays:
        description: How long deleted rows are kept.
        type: integer
        minimum: 1
        maximum: 36500
        default: 30
