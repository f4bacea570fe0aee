required: [controlPlaneRef]
properties:
  controlPlaneRef:
    description: The plane in whose Keystone the service is registered.
    x-safe: true
    type: object
    required: [name]
    properties:
      name: {description: The name of the plane., type: string, format: line}
      namespace:
        description: The namespace of the plane. The default is the namespace of this document.
        type: string
        format: dns-label
  catalog:
    description: Registers the service and its endpoints in Keystone's service catalog. Set this, `account`, or both.
    type: object
    required: [serviceType]
    x-frozen: {fields: [serviceType, serviceName], why: clients find the service by it}
    properties:
      serviceType: {description: The type of the service in the catalog., type: string, format: dns-label}
      serviceName:
        description: The name of the service in the catalog. The default is the name of this document.
        type: string
        format: openstack-name
      adopt:
        description: Takes over catalog entries that already exist. They are then kept when this document is removed.
        type: boolean
        default: false
        x-safe: true
      endpoints:
        description: The endpoints of the service, at most one for each interface. By default, it has none.
        x-safe: true
        type: array
        maxItems: 3
        default: []
        items:
          type: object
          required: [interface, url]
          properties:
            interface:
              description: The interface of the endpoint, which says which clients use it.
              type: string
              enum: [public, internal, admin]
            url: {description: The URL of the endpoint., type: string, format: http-url, maxLength: 1024}
  account:
    description: >-
      Creates a Keystone user. Its `password` and `clouds.yaml` are written to the Secret `<name>-credentials`. Set
      this, `catalog`, or both.
    type: object
    required: [project]
    x-frozen: {fields: [userName, domainName, project.name, project.create], why: K-ORC cannot move a user}
    properties:
      userName:
        description: The name of the user. The default is the name of this document.
        type: string
        format: openstack-name
      domainName:
        description: The domain of the user and of the project. The default is the administrator's domain.
        type: string
        format: openstack-name
      adopt:
        description: Takes over a user that already exists. The user keeps its password.
        type: boolean
        default: false
        x-safe: true
      project:
        description: The user's project.
        type: object
        required: [name]
        properties:
          name: {description: The name of the project., type: string, format: openstack-name, maxLength: 64}
          create:
            description: Whether the project is created. If this is `false`, the project must already exist.
            type: boolean
            default: false
      roles:
        description: >-
          The roles that the user gets in the project. They must already exist. By default, the user gets none.
        x-safe: true
        type: array
        maxItems: 32
        uniqueItems: true
        default: []
        items: {type: string, format: openstack-name, maxLength: 64}
      rotation:
        description: How the user's password is rotated.
        x-safe: true
        type: object
        properties:
          mode:
            description: Only `Manual` is implemented. `Scheduled` is accepted, but has no effect.
            type: string
            enum: [Manual, Scheduled]
            default: Manual
