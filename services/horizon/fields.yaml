secretKeyRef:
  description: A Secret of yours that holds Django's `SECRET_KEY`. Without it, the key is generated.
  type: object
  properties:
    name: {description: The Secret's name., required: true, type: string, format: dns-subdomain}
    key: {description: The key in that Secret., type: string, format: secret-key, default: secret-key}
multiDomain: {x-unsupported: {}}
session: {x-unsupported: {}}
