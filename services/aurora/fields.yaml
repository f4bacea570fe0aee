required: [image]
properties:
  command:
    description: >-
      What starts the server, as user 42424 with a read-only root. Aurora's makers publish no image; the default fits
      one that is built from their Dockerfile.
    x-safe: true
    type: array
    minItems: 1
    default: [node_modules/.bin/tsx, src/server/server.ts]
    items: {type: string}
  cephRegion: {description: "The region that S3 requests to Ceph are signed for, if the catalog has an object store.", type: string, format: line, x-safe: true}
