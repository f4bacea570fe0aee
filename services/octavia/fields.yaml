properties:
  amphora:
    description: >-
      What the load balancers' virtual machines are made from. Create it all in the project `service-octavia` once the
      cloud runs. The pods of `worker`, `health-manager` and `housekeeping` also need a leg in the management network,
      which you add with a patch.
    type: object
    required: [flavorID, imageOwnerID, networkID, securityGroupID, healthManagers, certificatesSecretRef]
    properties:
      flavorID: {description: Their Nova flavor., type: string, format: line, x-safe: true}
      imageTag: {description: The tag of their Glance image., type: string, format: line, default: amphora, x-safe: true}
      imageOwnerID: {description: "The project that owns that image. Without it, any tenant could tag one.", type: string, format: line, x-safe: true}
      networkID: {description: The management network., type: string, format: line, x-warns: the amphorae that exist stay in the old network}
      securityGroupID: {description: A security group that admits the controllers to TCP port 9443., type: string, format: line, x-safe: true}
      healthManagers:
        description: Where the amphorae send their heartbeats, as addresses in the management network with UDP port 5555.
        x-warns: the amphorae that exist report to the old ones until they are configured again
        type: array
        minItems: 1
        items: {type: string, pattern: '^[0-9A-Fa-f.:\[\]]+:[0-9]+$'}
      topology: {description: Whether each load balancer has a standby., type: string, enum: [SINGLE, ACTIVE_STANDBY], default: SINGLE, x-safe: true}
      certificatesSecretRef:
        description: >-
          A Secret with `server-ca.crt` and `server-ca.key`, which sign the amphorae's certificates, and with
          `client-ca.crt` and `client.pem`, the controllers' certificate and key.
        x-warns: the amphorae that exist trust only the old CA
        x-shape: NameRef
  housekeeping:
    description: The Deployment that removes the rows of deleted load balancers.
    type: object
    default: {}
    properties:
      intervalSeconds: {description: How often it looks., type: integer, minimum: 1, maximum: 86400, default: 30, x-safe: true}
      retentionDays: {description: How long deleted rows are kept., type: integer, minimum: 1, maximum: 36500, default: 7}
