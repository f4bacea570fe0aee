properties:
  secretKeyRef:
    description: A Secret of yours that holds Django's `SECRET_KEY`. Without it, the key is generated.
    type: object
    required: [name]
    properties:
      name: {description: The Secret's name., type: string, format: dns-subdomain}
      key: {description: The key in that Secret., type: string, format: secret-key, default: secret-key}
  multiDomain: {x-unsupported: {}}
  session: {x-unsupported: {}}
