required: [ovn]
properties:
  ovn:
    description: The OVN databases that Neutron programs.
    x-guarded: every network would stay behind in the old databases
    type: object
    required: [centralRef]
    properties:
      centralRef:
        description: An `OVNCentral` document of this environment.
        type: object
        required: [name]
        properties:
          name: {description: The document's name., type: string, format: dns-subdomain}
          namespace: {description: Its namespace. The default is the plane's., type: string, format: dns-label}
  dnsServers:
    description: The resolvers that DHCP gives to guests whose subnet names none. By default they get none.
    x-safe: true
    type: array
    default: []
    items: {type: string, format: ip-address}
  ovnDBSync:
    description: A task that compares OVN with Neutron's database. It runs only with this block.
    x-safe: true
    type: object
    properties:
      schedule: {description: When it runs., type: string, format: cron, default: "0 * * * *"}
      suspend: {description: Pauses it., type: boolean, default: false}
      syncMode:
        description: "`log` only prints the differences. `repair` removes them, and can race with requests to the API."
        type: string
        enum: [log, repair]
        default: log
