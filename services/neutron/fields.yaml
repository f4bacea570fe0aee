required: [ovn]
properties:
  ovn:
    description: The OVN databases that Neutron writes its networks to.
    x-guarded: every network would stay behind in the old databases
    type: object
    required: [centralRef]
    properties:
      centralRef:
        description: An `OVNCentral` document of this environment.
        type: object
        required: [name]
        properties:
          name: {description: The name of the document., type: string, format: dns-subdomain}
          namespace:
            description: The namespace of the document. The default is the plane's namespace.
            type: string
            format: dns-label
  dnsServers:
    description: >-
      The DNS servers that DHCP announces to instances whose subnet has none. By default, those instances get no DNS
      servers.
    x-safe: true
    type: array
    default: []
    items: {type: string, format: ip-address}
  ovnDBSync:
    description: >-
      A recurring task that compares OVN's databases with Neutron's database. Write `{}` to turn it on. By default, it
      does not run.
    x-safe: true
    type: object
    properties:
      schedule: {description: The cron schedule of the task., type: string, format: cron, default: "0 * * * *"}
      suspend: {description: Pauses the task., type: boolean, default: false}
      syncMode:
        description: >-
          With `log`, the task only prints the differences. With `repair`, it also corrects them, which can conflict
          with API requests that run at the same time.
        type: string
        enum: [log, repair]
        default: log
