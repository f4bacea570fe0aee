required: [controlPlaneRef]
properties:
  controlPlaneRef:
    description: The plane whose Keystone it is registered in.
    x-safe: true
    type: object
    required: [name]
    properties:
      name: {description: The plane's name., type: string, format: line}
      namespace: {description: The plane's namespace. The default is the document's., type: string, format: dns-label}
  catalog:
    description: A service's rows in the catalog.
    type: object
    required: [serviceType]
    x-frozen: {fields: [serviceType, serviceName], why: clients find the service by it}
    properties:
      serviceType: {description: The service type., type: string, format: dns-label}
      serviceName: {description: The service's name. The default is the document's., type: string, format: openstack-name}
      adopt: {description: "The rows exist already, and stay when the document goes.", type: boolean, default: false, x-safe: true}
      endpoints:
        description: Its URLs, at most one for each interface.
        x-safe: true
        type: array
        maxItems: 3
        default: []
        items:
          type: object
          required: [interface, url]
          properties:
            interface: {description: Who uses it., type: string, enum: [public, internal, admin]}
            url: {description: The URL., type: string, format: http-url, maxLength: 1024}
  account:
    description: A user, whose `password` and `clouds.yaml` arrive in the Secret `<name>-credentials`.
    type: object
    required: [project]
    x-frozen: {fields: [userName, domainName, project.name, project.create], why: K-ORC cannot move a user}
    properties:
      userName: {description: The user's name. The default is the document's., type: string, format: openstack-name}
      domainName: {description: The domain of the user and the project. The default is the administrator's., type: string, format: openstack-name}
      adopt: {description: The user exists already., type: boolean, default: false, x-safe: true}
      project:
        description: The user's project.
        type: object
        required: [name]
        properties:
          name: {description: The project's name., type: string, format: openstack-name, maxLength: 64}
          create: {description: Whether it is created. Otherwise it must exist., type: boolean, default: false}
      roles:
        description: The user's roles in that project. They must exist.
        x-safe: true
        type: array
        maxItems: 32
        uniqueItems: true
        default: []
        items: {type: string, format: openstack-name, maxLength: 64}
      rotation:
        description: How the password changes.
        x-safe: true
        type: object
        properties:
          mode: {description: Only `Manual` does anything., type: string, enum: [Manual, Scheduled], default: Manual}
