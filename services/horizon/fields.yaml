properties:
  secretKeyRef:
    description: A Secret of yours that holds Django's `SECRET_KEY`. Without it, the key is generated.
    x-safe: true
    type: object
    required: [name]
    properties:
      name: {description: The Secret's name., type: string, format: dns-subdomain}
      key: {description: The key in that Secret., type: string, format: secret-key, default: secret-key}
  multiDomain:
    description: Asks for a domain at the login. An LDAP backend turns this on by itself.
    x-safe: true
    type: object
    properties:
      enabled: {description: Whether the other fields apply. `false` does not overrule an LDAP backend., type: boolean, default: false}
      defaultDomain: {description: The domain that is offered first., type: string, format: line, maxLength: 64, default: Default}
      domainDropdown: {description: Offers `domainChoices` in place of a text field., type: boolean, default: false}
      domainChoices:
        description: The domains in the dropdown.
        type: array
        maxItems: 32
        default: []
        items:
          type: object
          required: [name, label]
          properties:
            name: {description: The domain's name., type: string, format: line, maxLength: 64}
            label: {description: What the dropdown shows., type: string, format: line, maxLength: 128}
  session:
    description: Where sessions are kept.
    x-safe: true
    type: object
    properties:
      backend:
        description: A signed cookie holds about 4 KB. The cache has no such limit, but a restart of it logs everyone out.
        type: string
        enum: [SignedCookies, Cache]
        default: SignedCookies
