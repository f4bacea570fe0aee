required: [nameServers, powerDNS, transferAddress]
properties:
  nameServers:
    description: The host names in the NS records of every zone. They must resolve to the PowerDNS servers.
    x-warns: each zone gets the new NS records, and its delegation has to follow
    type: array
    minItems: 1
    maxItems: 16
    items: {type: string, format: hostname}
  powerDNS:
    description: >-
      Your PowerDNS authoritative servers. Designate creates each zone on them through their API, and they then transfer
      it from Designate.
    x-warns: a server that is removed keeps answering with the zones that it has
    type: array
    minItems: 1
    maxItems: 16
    items:
      type: object
      required: [address, apiURL, apiKeySecretRef]
      properties:
        address: {description: The IP address at which the server answers DNS queries., type: string, format: ip-address}
        port: {description: The port at which it answers them., type: integer, minimum: 1, maximum: 65535, default: 53}
        apiURL:
          description: The URL of the server's API, without a path. An `https` server needs a publicly trusted certificate.
          type: string
          format: http-url
        apiKeySecretRef: {description: A Secret with the key of that API. The default key is `api-key`., x-shape: SecretRef}
  transferAddress:
    description: >-
      The IP address from which the PowerDNS servers transfer zones, on port 5354. forgec asks for it in a Service of
      type LoadBalancer that admits only those servers.
    type: string
    format: ip-address
    x-guarded: the zones that exist on the PowerDNS servers would still be transferred from the old address
