required: [backends]
properties:
  backends:
    description: >-
      The storage backends for images. Never rename a backend, because Glance records its name with each image.
    x-stores: {by: name, why: its images can no longer be read; copy them to another backend first}
    type: array
    minItems: 1
    maxItems: 32
    items:
      type: object
      required: [name, type]
      x-frozen: {fields: [type], why: its images cannot be read by another driver; add a backend of another name}
      properties:
        name: {description: The name of the backend., type: string, format: dns-label, x-safe: true}
        type:
          description: The type of storage. `S3` needs the `s3` block, and `RBD` needs the `ceph` block.
          type: string
          enum: [S3, RBD]
        isDefault:
          description: Whether new images are stored in this backend. Exactly one backend must be the default.
          type: boolean
          default: false
          x-safe: true
        ceph:
          description: The Ceph cluster that stores the images.
          x-guarded: each image's location names the old cluster
          type: object
          required: [name]
          properties:
            name: {description: The name of a `Ceph` document of this environment., type: string, format: dns-subdomain}
        s3:
          description: The S3 bucket that stores the images. The bucket must already exist.
          type: object
          required: [endpoint, bucket, credentialsSecretRef]
          properties:
            endpoint:
              description: The URL of the S3 server.
              type: string
              format: http-url
              x-guarded: each image's location names the old one
            bucket:
              description: The name of the bucket.
              type: string
              format: line
              x-guarded: each image's location names the old one
            region: {description: The S3 region that requests are signed for., type: string, format: line, x-safe: true}
            bucketURLFormat:
              description: Whether URLs have the bucket's name in their path (`path`) or in their host name (`virtual`).
              type: string
              enum: [path, virtual]
              default: path
              x-safe: true
            credentialsSecretRef:
              description: >-
                A Secret that holds the S3 credentials under the keys `access-key-id` and `secret-access-key`.
              x-safe: true
              type: object
              required: [name]
              properties:
                name: {description: The name of the Secret., type: string, format: dns-subdomain}
  dbPurge:
    description: The recurring task that removes soft-deleted rows.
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
      maxRows:
        description: >-
          The maximum number of rows that one run removes from each table. To clear a backlog, raise it or run the task
          more often.
        x-safe: true
        type: integer
        minimum: 1
        maximum: 2147483647
        default: 1000
      purgeImagesTable:
        description: Whether the task also purges the `images` table. Anyone can then reuse the ID of a deleted image.
        x-safe: true
        type: boolean
        default: false
  importFiltering:
    description: >-
      Restricts the URLs that the `web-download` import method may fetch. For each of schemes, hosts and ports, set
      either the allowed or the disallowed list.
    x-safe: true
    type: object
    default: {}
    properties:
      allowedSchemes: &schemes
        description: The URL schemes that are allowed. By default, only `https` is allowed.
        type: array
        maxItems: 64
        default: []
        items: {type: string, enum: [http, https]}
      disallowedSchemes:
        <<: *schemes
        description: The URL schemes to refuse. Glance ignores this list, because `allowedSchemes` always has a value.
      allowedHosts: &hosts
        description: >-
          The hosts that are allowed. By default, every host is allowed that `disallowedHosts` does not exclude.
        type: array
        maxItems: 64
        default: []
        items: {type: string, maxLength: 253, pattern: '^[^,\[\]\s]+$'}
      disallowedHosts:
        <<: *hosts
        description: The hosts to refuse, in addition to loopback, the cloud metadata address and the Kubernetes API.
      allowedPorts: &ports
        description: The ports that are allowed. By default, only 443 is allowed.
        type: array
        maxItems: 64
        default: []
        items: {type: integer, minimum: 1, maximum: 65535}
      disallowedPorts:
        <<: *ports
        description: The ports to refuse. Glance ignores this list, because `allowedPorts` always has a value.
  importPlugins:
    description: >-
      The plugins that process an image during an import. They run in the order `decompression`, `conversion`,
      `injectMetadata`. By default, none runs, except `conversion` on Ceph.
    x-safe: true
    type: object
    default: {}
    properties:
      decompression:
        description: Unpacks gzip, zip and LHA files. Write `{}` to turn it on.
        type: object
        properties: {}
      conversion:
        description: >-
          Converts every imported image to one disk format. If all backends are on Ceph, the default is to convert to `raw`,
          because only such an image can be cloned.
        type: object
        properties:
          outputFormat:
            description: The disk format to convert to.
            type: string
            enum: [qcow2, raw, vmdk]
            default: raw
      injectMetadata:
        description: Adds properties to every imported image.
        type: object
        required: [properties]
        properties:
          properties:
            description: The image properties to add, by name.
            type: object
            minProperties: 1
            maxProperties: 64
            additionalProperties: {type: string, maxLength: 255}
          ignoreUserRoles:
            description: >-
              The properties are not added if the importing user has one of these roles. The default is `[admin]`.
            type: array
            maxItems: 64
            default: [admin]
            items: {type: string, format: openstack-name}
  staging:
    description: The size limit of the two scratch volumes of each pod. A pod that exceeds the limit is evicted.
    x-safe: true
    type: object
    default: {}
    properties:
      sizeLimit: {description: The maximum size of each volume. The default is `10Gi`., type: string, format: quantity}
      unbounded:
        description: Removes the size limit, so that only the node's disk limits the volumes.
        type: boolean
        default: false
  imageCache:
    description: >-
      Caches downloaded images in each pod. Write `{}` to turn it on with the default settings. By default, the cache is
      off.
    x-safe: true
    type: object
    properties:
      sizeLimit:
        description: The size of the cache volume. The cache is pruned to 80% of this size.
        type: string
        format: quantity
        default: 10Gi
      maintenanceInterval:
        description: How often the cache is pruned and cleaned.
        type: string
        format: duration
        default: 5m
  quotas:
    description: >-
      The default quotas of each project, which are registered as limits in Keystone. Writing this block, even as `{}`,
      makes Glance enforce them. By default, they are not enforced.
    x-safe: true
    type: object
    properties:
      imageSizeTotal: &size
        description: The maximum total size of a project's images.
        type: string
        format: quantity
        default: 2147483647Mi
      imageStageTotal: {<<: *size, description: The maximum total size of a project's staged imports.}
      imageCountTotal: &count
        description: The maximum number of images in a project.
        type: integer
        minimum: 1
        maximum: 2147483647
        default: 2147483647
      imageCountUploading:
        <<: *count
        description: The maximum number of uploads that a project may run at the same time.
