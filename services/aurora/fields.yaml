required: [image]
properties:
  command:
    description: >-
      The command that starts the server. It runs as user 42424 with a read-only root filesystem. Aurora's developers
      publish no image. The default, `[node_modules/.bin/tsx, src/server/server.ts]`, works with an image that is built
      from their Dockerfile.
    x-safe: true
    type: array
    minItems: 1
    default: [node_modules/.bin/tsx, src/server/server.ts]
    items: {type: string}
  cephRegion:
    description: >-
      The region that S3 requests to Ceph are signed for. It is used only if the service catalog has an object store.
    type: string
    format: line
    x-safe: true
