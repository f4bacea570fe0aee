required: [fsid, monitors, keys]
properties:
  fsid:
    description: The ID of the cluster, which `ceph fsid` prints.
    type: string
    pattern: "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
    x-guarded: the images, volumes and disks would stay behind in the old cluster
  monitors:
    description: The Ceph monitors, each as `host` or `host:port`.
    x-warns: a running instance keeps the old monitors until it is migrated or rebooted hard
    type: array
    minItems: 1
    maxItems: 16
    items: {type: string, format: host-and-port, maxLength: 253}
  networks:
    description: The public networks of the Ceph cluster. By default, the NetworkPolicies open Ceph's usual ports to any host.
    x-safe: true
    type: array
    maxItems: 16
    default: []
    items: {type: string, format: ipv4-network}
  pools:
    description: The name of the pool for each kind of data.
    type: object
    default: {}
    properties:
      images: &pool
        description: The pool for Glance's images.
        type: string
        pattern: "^[A-Za-z0-9_][A-Za-z0-9._-]{0,63}$"
        default: images
        x-guarded: what is stored there would stay behind in the old pool
      volumes: {<<: *pool, description: "The pool for Cinder's volumes, unless a backend names another.", default: volumes}
      backups: {<<: *pool, description: The pool for the backups of volumes., default: backups}
      disks: {<<: *pool, description: The pool for the instances' own disks., default: vms}
  users:
    description: The name of the Ceph user for each kind of data, without the prefix `client.`.
    type: object
    default: {}
    properties:
      images: &user
        description: The user with which Glance logs in.
        type: string
        pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
        default: glance
        x-safe: true
      volumes: &guestUser
        description: The user with which Cinder logs in, and with which instances open their volumes.
        type: string
        pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
        default: cinder
        x-guarded: an instance that exists would log in with the old user and the new key
      backups: {<<: *user, description: The user with which Cinder writes backups., default: cinder-backup}
      disks: {<<: *guestUser, description: The user with which instances open their own disks., default: nova}
  keys:
    description: >-
      Where the users' keys are stored. Each key is under the name of its user. Set exactly one of `secretRef` and
      `openBaoRef`.
    x-safe: true
    type: object
    properties:
      secretRef: {description: A Secret in the namespace of each service that uses this cluster., x-shape: NameRef}
      openBaoRef:
        description: An entry in the plane's OpenBao.
        type: object
        required: [path]
        properties:
          path: {description: The path of the entry in the key-value store., type: string, format: relative-path}
