required: [backends]
properties:
  backends:
    description: Where volumes are stored. A backend's name is recorded with its volumes, so never rename one.
    x-stores: {by: name, why: its volumes can no longer be attached or deleted; migrate or delete them first}
    type: array
    minItems: 1
    maxItems: 32
    items:
      type: object
      required: [name, type]
      x-frozen: {fields: [type], why: its volumes cannot be read by another driver; add a backend of another name}
      properties:
        name: {description: "The backend's name, and its section in the config.", type: string, format: dns-label, maxLength: 35, x-safe: true}
        type: &type {description: The kind of storage., type: string, enum: [NFS, RBD]}
        nfs: &nfs
          description: An export that user 42424 can write to. The cluster needs the NFS CSI driver, with inline volumes.
          type: object
          required: [server, path]
          properties:
            server: {description: The server's name or IPv4 address., type: string, pattern: "^[A-Za-z0-9.-]+$", x-guarded: what is stored there is recorded under the old export}
            path: {description: The export's absolute path., type: string, pattern: "^/[!-~]*$", x-guarded: what is stored there is recorded under the old export}
            mountOptions: {description: The mount's options., type: string, format: line, default: "nfsvers=4.1,hard", x-safe: true}
        rbd:
          description: A Ceph pool.
          type: object
          required: &rbdRequired [pool, user, monitors, keySecretRef]
          properties:
            <<: &rbd
              pool: {description: The pool's name., type: string, pattern: "^[A-Za-z0-9._-]{1,64}$", x-guarded: what is stored there would stay behind in the old pool}
              user: {description: "The Ceph user, without `client.`.", type: string, pattern: "^[A-Za-z0-9._-]{1,64}$", x-safe: true}
              monitors:
                description: The monitors, each a host with an optional port.
                x-warns: they must be of the same cluster. An attached volume keeps the old ones until it is attached again
                type: array
                minItems: 1
                maxItems: 16
                items: {type: string, format: host-and-port, maxLength: 253}
              networks:
                description: The networks of the Ceph cluster. Only NetworkPolicies need them.
                x-safe: true
                type: array
                minItems: 1
                maxItems: 16
                items: {type: string, format: ipv4-network}
              clusterName: {description: The Ceph cluster's name., type: string, pattern: "^[A-Za-z0-9_-]{1,63}$", default: ceph, x-safe: true}
              keySecretRef: {description: A Secret with the user's key under `userKey`., x-shape: NameRef, x-safe: true}
            secretUUID:
              description: The libvirt secret that holds the key on compute nodes.
              x-warns: an attached volume keeps the old secret until it is attached again
              type: string
              pattern: "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
        imageVolumeCache:
          description: Keeps a volume of each image that was used, to clone from.
          x-safe: true
          type: object
          required: [enabled]
          properties:
            enabled: {description: Whether it is on., type: boolean}
            maxSizeGB: {description: Its size at most., type: integer, minimum: 1, maximum: 2147483647}
            maxCount: {description: Its volumes at most., type: integer, minimum: 1, maximum: 2147483647}
  backupBackend:
    description: Where backups of volumes go. Without it no backup service runs.
    x-frozen: {fields: [type], why: its backups cannot be read by another driver; give the new backend another name}
    x-stores: {by: type, why: the backups that were made there can no longer be restored or deleted}
    type: object
    required: [name, type]
    properties:
      name: {description: The backend's name., type: string, format: dns-label, x-safe: true}
      type: *type
      nfs: *nfs
      rbd: {description: A Ceph pool., type: object, required: *rbdRequired, properties: *rbd}
      fileSize:
        description: On NFS, the bytes of each file. The default is 52428800.
        x-safe: true
        type: integer
        minimum: 1048576
        maximum: 1099511627776
        multipleOf: 32768
      compression: {description: On NFS. The default is `zlib`., type: string, enum: [none, zlib, bz2, zstd], x-safe: true}
  dbPurge:
    description: The task that removes soft-deleted rows. Its command has no row limit.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "1 0 * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, maximum: 36500, default: 30}
