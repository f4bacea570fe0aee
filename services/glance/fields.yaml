required: [backends]
properties:
  backends:
    description: Where images are stored. A backend's name is recorded with its images, so never rename one.
    x-stores: {by: name, why: its images can no longer be read; copy them to another backend first}
    type: array
    minItems: 1
    maxItems: 32
    items:
      type: object
      required: [name, type]
      properties:
        name: {description: The backend's name., type: string, format: dns-label, x-safe: true}
        type: {description: The kind of store., type: string, enum: [S3], x-safe: true}
        isDefault: {description: Whether new images go here. Exactly one backend has it., type: boolean, default: false, x-safe: true}
        s3:
          description: The bucket, which must exist.
          type: object
          required: [endpoint, bucket, credentialsSecretRef]
          properties:
            endpoint: {description: The server's URL., type: string, format: http-url, x-guarded: each image's location names the old one}
            bucket: {description: The bucket's name., type: string, format: line, x-guarded: each image's location names the old one}
            region: {description: The region to sign requests for., type: string, format: line, x-safe: true}
            bucketURLFormat: {description: How URLs name the bucket., type: string, enum: [path, virtual], default: path, x-safe: true}
            credentialsSecretRef:
              description: A Secret with the keys `access-key-id` and `secret-access-key`.
              x-safe: true
              type: object
              required: [name]
              properties:
                name: {description: The Secret's name., type: string, format: dns-subdomain}
  dbPurge:
    description: The task that removes soft-deleted rows.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "1 0 * * *", x-safe: true}
      suspend: {description: Pauses it., type: boolean, default: false, x-safe: true}
      retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, maximum: 36500, default: 30}
      maxRows:
        description: The most rows that one run removes from each table. Raise it, or run more often, to drain a backlog.
        x-safe: true
        type: integer
        minimum: 1
        maximum: 2147483647
        default: 1000
      purgeImagesTable:
        description: Also purges the images table. That frees the IDs of deleted images for reuse by anyone.
        x-safe: true
        type: boolean
        default: false
  importFiltering:
    description: Which URLs web-download may fetch. Of each pair of lists, give only one.
    x-safe: true
    type: object
    default: {}
    properties:
      allowedSchemes: &schemes
        description: The only schemes. The default is `https`.
        type: array
        maxItems: 64
        default: []
        items: {type: string, enum: [http, https]}
      disallowedSchemes: {<<: *schemes, description: Glance ignores it beside the allowed schemes.}
      allowedHosts: &hosts
        description: The only hosts.
        type: array
        maxItems: 64
        default: []
        items: {type: string, maxLength: 253, pattern: '^[^,\[\]\s]+$'}
      disallowedHosts: {<<: *hosts, description: "Hosts to refuse, besides loopback, cloud metadata and the Kubernetes API."}
      allowedPorts: &ports
        description: The only ports. The default is 443.
        type: array
        maxItems: 64
        default: []
        items: {type: integer, minimum: 1, maximum: 65535}
      disallowedPorts: {<<: *ports, description: Glance ignores it beside the allowed ports.}
  importPlugins:
    description: What an import does to an image, in the order decompression, conversion, metadata.
    x-safe: true
    type: object
    default: {}
    properties:
      decompression: {description: "Unpacks gzip, zip and LHA. Write `{}`.", type: object, properties: {}}
      conversion:
        description: Converts every image to one format.
        type: object
        properties:
          outputFormat: {description: That format., type: string, enum: [qcow2, raw, vmdk], default: raw}
      injectMetadata:
        description: Adds properties to every image.
        type: object
        required: [properties]
        properties:
          properties:
            description: The properties.
            type: object
            minProperties: 1
            maxProperties: 64
            additionalProperties: {type: string, maxLength: 255}
          ignoreUserRoles:
            description: Users with one of these roles are exempt.
            type: array
            maxItems: 64
            default: [admin]
            items: {type: string, format: openstack-name}
  staging:
    description: The two scratch volumes of each pod. A pod that overfills one is evicted.
    x-safe: true
    type: object
    default: {}
    properties:
      sizeLimit: {description: The size of each. The default is 10Gi., type: string, format: quantity}
      unbounded: {description: Leaves only the node's disk as their limit., type: boolean, default: false}
  imageCache:
    description: Keeps downloaded images in each pod. Write `{}` for the defaults.
    x-safe: true
    type: object
    properties:
      sizeLimit: {description: The size of its volume. It is pruned to 80% of that., type: string, format: quantity, default: 10Gi}
      maintenanceInterval: {description: How often it is pruned and cleaned., type: string, format: duration, default: 5m}
  quotas:
    description: The default limits of each project, which are registered in Keystone. `{}` already enforces them.
    x-safe: true
    type: object
    properties:
      imageSizeTotal: &size {description: The size of all its images., type: string, format: quantity, default: 2147483647Mi}
      imageStageTotal: {<<: *size, description: The size of its staged imports.}
      imageCountTotal: &count {description: The number of its images., type: integer, minimum: 1, maximum: 2147483647, default: 2147483647}
      imageCountUploading: {<<: *count, description: The number of its uploads at one time.}
