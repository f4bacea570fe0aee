properties:
  ovn:
    description: >-
      Turns on the OVN provider, which balances TCP, UDP and SCTP inside the virtual switches. It needs no amphora, and is
      the default provider unless `amphora` is set.
    type: boolean
    default: false
    x-warns: without the provider, its load balancers can no longer be changed or deleted
  amphora:
    description: >-
      The settings of the amphorae, which are the virtual machines that run the load balancers. Create the resources
      that this block names in the project `service-octavia`, once the cloud is running. The pods of `worker`,
      `health-manager` and `housekeeping` also need an interface in the management network, which you add with a patch.
      Without this block or `ovn`, the API accepts load balancers, but nothing builds them.
    type: object
    required: [flavorID, imageOwnerID, networkID, securityGroupID, healthManagers, certificatesSecretRef]
    properties:
      flavorID: {description: The ID of the Nova flavor for the amphorae., type: string, format: line, x-safe: true}
      imageTag:
        description: The tag of the Glance image for the amphorae.
        type: string
        format: line
        default: amphora
        x-safe: true
      imageOwnerID:
        description: >-
          The ID of the project that owns the amphora image. Without this check, any tenant could put the tag on another
          image.
        type: string
        format: line
        x-safe: true
      networkID:
        description: The ID of the management network.
        type: string
        format: line
        x-warns: the amphorae that exist stay in the old network
      securityGroupID:
        description: >-
          The ID of a security group that allows Octavia's controllers to connect to TCP port 9443 of the amphorae.
        type: string
        format: line
        x-safe: true
      healthManagers:
        description: >-
          The addresses that the amphorae send their heartbeats to, each as `address:port`. Use addresses in the
          management network, and UDP port 5555.
        x-warns: the amphorae that exist report to the old ones until they are configured again
        type: array
        minItems: 1
        items: {type: string, pattern: '^[0-9A-Fa-f.:\[\]]+:[0-9]+$'}
      topology:
        description: With `SINGLE`, each load balancer has one amphora. With `ACTIVE_STANDBY`, it also has a standby.
        type: string
        enum: [SINGLE, ACTIVE_STANDBY]
        default: SINGLE
        x-safe: true
      certificatesSecretRef:
        description: >-
          A Secret with four keys. `server-ca.crt` and `server-ca.key` are the CA that signs the amphorae's
          certificates. `client.pem` holds the controllers' certificate and key, and `client-ca.crt` is its CA.
        x-warns: the amphorae that exist trust only the old CA
        x-shape: NameRef
  housekeeping:
    description: The settings of the Deployment that removes the database rows of deleted load balancers.
    type: object
    default: {}
    properties:
      intervalSeconds:
        description: The number of seconds between two cleanup runs.
        type: integer
        minimum: 1
        maximum: 86400
        default: 30
        x-safe: true
      retentionDays:
        description: How long deleted rows are kept.
        type: integer
        minimum: 1
        maximum: 36500
        default: 7
