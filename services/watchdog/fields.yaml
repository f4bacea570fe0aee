properties:
  schedule:
    description: The cron schedule of the check, which logs in and lists something from each service.
    type: string
    format: cron
    default: "*/5 * * * *"
    x-safe: true
  interface:
    description: >-
      The URLs that the check and the exporter call. `public` also covers the Gateway, its certificates and DNS, but pods must
      be able to reach and to trust those URLs.
    type: string
    enum: [internal, public]
    default: internal
    x-safe: true
  exporterImage:
    description: The image of openstack-exporter, which reports the agents of Nova, Cinder and Neutron. Version 1 cannot find Cinder.
    type: string
    format: line
    default: ghcr.io/openstack-exporter/openstack-exporter:2.0.0-alpha
    x-safe: true
