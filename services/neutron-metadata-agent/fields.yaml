required: [chassisRef]
properties:
  chassisRef:
    description: The `OVNChassis` document whose nodes run the agent.
    x-shape: NameRef
    x-warns: instances on the old nodes get no metadata
  novaMetadata:
    description: >-
      The Nova metadata API that the agent forwards requests to. The default is the metadata API of the plane's Nova.
    x-safe: true
    type: object
    default: {}
    properties:
      host:
        description: The host of the metadata API. The default is the host of the plane's own metadata API.
        type: string
        format: host
      port: {description: The port of the metadata API., type: integer, minimum: 1, maximum: 65535, default: 8775}
      protocol: {description: The protocol of `host`., type: string, enum: [http, https], default: http}
      sharedSecretRef:
        description: >-
          A Secret with the shared secret that the agent signs requests with. The default key is `shared_secret`.
          Without this field, the secret of the plane's Nova is used.
        x-shape: SecretRef
      caBundleSecretRef:
        description: >-
          With `https`, a Secret with the CA that signed the server's certificate. The default key is `ca.crt`.
        x-shape: SecretRef
  metadataWorkers:
    description: The number of worker processes that answer requests from instances.
    type: integer
    minimum: 0
    maximum: 256
    default: 4
    x-safe: true
  resources: {description: The resource requests and limits of the agent., x-shape: Resources, x-safe: true}
  messaging: {x-unsupported: {help: "remove it: with OVN the agent uses no message broker"}}
  logging: {x-unsupported: {help: "set `debug` and `default_log_levels` in the `DEFAULT` section of `extraConfig`"}}
