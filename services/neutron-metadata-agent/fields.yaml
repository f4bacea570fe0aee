required: [chassisRef]
properties:
  chassisRef: {description: The `OVNChassis` document whose nodes run the agent., x-shape: NameRef, x-warns: instances on the old nodes get no metadata}
  novaMetadata:
    description: Nova's metadata API. The default is the plane's own.
    x-safe: true
    type: object
    default: {}
    properties:
      host: {description: Its host., type: string, format: host}
      port: {description: Its port., type: integer, minimum: 1, maximum: 65535, default: 8775}
      protocol: {description: Its scheme., type: string, enum: [http, https], default: http}
      sharedSecretRef: {description: What requests are signed with. The default key is `shared_secret`., x-shape: SecretRef}
      caBundleSecretRef: {description: The CA of an https server. The default key is `ca.crt`., x-shape: SecretRef}
  metadataWorkers: {description: The processes that answer instances., type: integer, minimum: 0, maximum: 256, default: 4, x-safe: true}
  resources: {description: The agent's requests and limits., x-shape: Resources, x-safe: true}
  messaging: {x-unsupported: {help: "remove it: with OVN the agent uses no message broker"}}
  logging: {x-unsupported: {help: "set `debug` and `default_log_levels` in the `DEFAULT` section of `extraConfig`"}}
