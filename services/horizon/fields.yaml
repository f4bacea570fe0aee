properties:
  secretKeyRef:
    description: A Secret that you provide, which holds Django's `SECRET_KEY`. By default, the key is generated.
    x-safe: true
    type: object
    required: [name]
    properties:
      name: {description: The name of the Secret., type: string, format: dns-subdomain}
      key: {description: The key in the Secret., type: string, format: secret-key, default: secret-key}
  multiDomain:
    description: Makes the login page ask for a domain. By default, it asks only if Keystone has an LDAP backend.
    x-safe: true
    type: object
    properties:
      enabled:
        description: >-
          Whether the other fields of this block apply. With an LDAP backend, the login page asks for a domain even if
          this is `false`.
        type: boolean
        default: false
      defaultDomain:
        description: The domain that the login page uses by default.
        type: string
        format: line
        maxLength: 64
        default: Default
      domainDropdown:
        description: Shows a dropdown with `domainChoices` instead of a text field.
        type: boolean
        default: false
      domainChoices:
        description: The domains in the dropdown.
        type: array
        maxItems: 32
        default: []
        items:
          type: object
          required: [name, label]
          properties:
            name: {description: The name of the domain in Keystone., type: string, format: line, maxLength: 64}
            label:
              description: The text that the dropdown shows for the domain.
              type: string
              format: line
              maxLength: 128
  session:
    description: Where Horizon stores sessions. By default, it stores them in signed cookies.
    x-safe: true
    type: object
    properties:
      backend:
        description: >-
          With `SignedCookies`, a session can hold about 4 KB. `Cache` has no such limit, but a restart of the cache
          logs all users out.
        type: string
        enum: [SignedCookies, Cache]
        default: SignedCookies
