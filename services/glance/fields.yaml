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
        name: {description: The backend's name., type: string, format: dns-label}
        type: {description: The kind of store., type: string, enum: [S3]}
        isDefault: {description: Whether new images go here. Exactly one backend has it., type: boolean, default: false}
        s3:
          description: The bucket, which must exist.
          type: object
          required: [endpoint, bucket, credentialsSecretRef]
          properties:
            endpoint: {description: The server's URL., type: string, format: http-url}
            bucket: {description: The bucket's name., type: string, format: line}
            region: {description: The region to sign requests for., type: string, format: line}
            bucketURLFormat: {description: How URLs name the bucket., type: string, enum: [path, virtual], default: path}
            credentialsSecretRef:
              description: A Secret with the keys `access-key-id` and `secret-access-key`.
              type: object
              required: [name]
              properties:
                name: {description: The Secret's name., type: string, format: dns-subdomain}
  dbPurge:
    description: The task that removes soft-deleted rows.
    type: object
    default: {}
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "1 0 * * *"}
      suspend: {description: Pauses it., type: boolean, default: false}
      retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, maximum: 36500, default: 30}
      maxRows:
        description: The most rows that one run removes from each table. Raise it, or run more often, to drain a backlog.
        type: integer
        minimum: 1
        maximum: 2147483647
        default: 1000
      purgeImagesTable:
        description: Also purges the images table. That frees the IDs of deleted images for reuse by anyone.
        type: boolean
        default: false
  importFiltering: {x-unsupported: {}}
  importPlugins: {x-unsupported: {}}
  staging: {x-unsupported: {}}
  imageCache: {x-unsupported: {}}
  quotas: {x-unsupported: {}}
