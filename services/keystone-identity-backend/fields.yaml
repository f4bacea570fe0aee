required: [keystoneRef, type, domain]
properties:
  keystoneRef: {description: "The Keystone that it belongs to: `<plane>-keystone`, or a standalone one's name.", x-shape: NameRef, x-safe: true}
  type: {description: The kind of backend. It needs the block of the same name., type: string, enum: [LDAP, OIDC, SAML], x-frozen: its users would get other IDs}
  domain:
    description: The domain that holds its users.
    type: object
    required: [name]
    properties:
      name: {description: The domain's name., x-frozen: its users and their roles would stay behind, type: string, maxLength: 64, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
      mode: {description: "`Manage` creates it if need be. `Adopt` demands that it exists.", type: string, enum: [Manage, Adopt], x-frozen: the domain would change its owner, default: Manage}
      deletionPolicy: {description: No effect. A domain is never deleted., type: string, enum: [Retain, Delete], default: Retain, x-safe: true}
      description: {description: The description of a managed domain., type: string, format: line, maxLength: 1024, x-safe: true}
  ldap:
    description: A directory, which Keystone only reads.
    type: object
    required: [url, suffix, bindCredentialsSecretRef, users]
    properties:
      url: {description: The server., type: string, pattern: '^ldaps?://[^\s@]+$', x-warns: it must serve the same users under the same IDs}
      suffix: {<<: &line {type: string, format: line}, description: The directory's base DN., x-safe: true}
      bindCredentialsSecretRef: {description: A Secret with the keys `username` and `password`., x-shape: SecretRef, x-safe: true}
      users:
        description: Where the users are.
        type: object
        required: [treeDN]
        properties:
          <<: &entries
            treeDN: {<<: *line, description: The DN that is searched., x-warns: an entry that is no longer found loses its access}
            filter: {<<: *line, description: A filter that they must match., x-warns: an entry that is no longer found loses its access}
            objectClass: {<<: *line, description: Their object class., x-safe: true}
            idAttribute: {<<: *line, description: The attribute that never changes., x-guarded: every entry would get another ID and lose its roles}
            nameAttribute: {<<: *line, description: The attribute with the name., x-safe: true}
          mailAttribute: {<<: *line, description: The attribute with the mail address., x-safe: true}
      groups:
        description: Where the groups are.
        type: object
        required: [treeDN]
        properties:
          <<: *entries
          memberAttribute: {<<: *line, description: The attribute that lists the members., x-safe: true}
      readOnly: {description: Keystone never writes to a directory., type: boolean, default: true, x-safe: true}
      tls:
        description: Trust for `ldaps://`.
        x-safe: true
        type: object
        required: [caBundleSecretRef]
        properties:
          caBundleSecretRef: {description: The server's CA. The default key is `ca.crt`., x-shape: SecretRef}
      pool:
        description: The pool of connections.
        x-safe: true
        type: object
        properties:
          enabled: {description: Whether there is one. Keystone's default is true., type: boolean}
          size: {description: Its connections., type: integer, minimum: 1, maximum: 10000}
  extraOptions:
    description: Further options of `[ldap]`.
    x-unjudged: true
    type: object
    maxProperties: 32
    propertyNames: {format: option-name}
    additionalProperties: {type: string, format: option-value, maxLength: 1024}
  oidc:
    description: An OpenID Connect provider.
    type: object
    required: [issuer, clientID, clientSecretRef]
    properties:
      issuer: {<<: &url {type: string, format: http-url}, description: The provider's `iss`., x-warns: &sameUsers it must give its users the same names}
      clientID: {<<: *line, description: Keystone's client there., x-safe: true}
      clientSecretRef: {description: That client's secret. The default key is `clientSecret`., x-shape: SecretRef, x-safe: true}
      providerMetadataURL: {<<: *url, description: Its discovery document. The default is the issuer's well-known one., x-safe: true}
      endpoints:
        description: In place of a discovery document.
        x-safe: true
        type: object
        required: [authorizationEndpoint, tokenEndpoint, jwksURI]
        properties:
          authorizationEndpoint: {<<: *url, description: Where browsers log in.}
          tokenEndpoint: {<<: *url, description: Where codes become tokens.}
          jwksURI: {<<: *url, description: The provider's keys.}
          userinfoEndpoint: {<<: *url, description: Where further claims are read.}
          endSessionEndpoint: {<<: *url, description: Where browsers log out.}
          introspectionEndpoint: {<<: *url, description: Where bearer tokens are checked.}
      protocolID: &protocol
        description: The protocol's name in Keystone's URLs. Keystone has login plugins for these only.
        x-guarded: its users would get other IDs and lose what they own
        type: string
        enum: [openid, mapped, saml2]
        default: openid
      identityProviderName: &provider
        description: The provider's name in Keystone. The default is the document's.
        x-guarded: its users would get other IDs and lose what they own
        type: string
        pattern: "^[A-Za-z0-9_-]{1,56}$"
      remoteIDAttribute: &claim
        description: The header that names the issuer, as a WSGI variable.
        x-safe: true
        type: string
        # The proxy strips each spelling with dashes and underscores, of which there are up to 128.
        pattern: "^HTTP_[A-Z0-9.]+(_[A-Z0-9.]*){0,7}$"
        default: HTTP_OIDC_ISS
      scopes:
        description: The scopes to ask for.
        x-safe: true
        type: array
        minItems: 1
        default: [openid, email, profile]
        items: {type: string, pattern: "^[!-~]+$"}
      responseType:
        description: The flow.
        x-safe: true
        type: string
        enum: [code, id_token, id_token token, code id_token, code token, code id_token token]
        default: code
      sessionType: {description: Whether the session outlives the browser., type: string, enum: [client-cookie, client-cookie-persistent], default: client-cookie, x-safe: true}
      stateInputHeaders: {description: What a login is bound to., type: string, enum: [none, user-agent, x-forwarded-for, both], default: none, x-safe: true}
      oauth2Introspection:
        description: Lets command-line clients log in with a bearer token. Only one backend can have it.
        x-safe: true
        type: object
        required: [enabled]
        properties:
          enabled: {description: Whether it is on., type: boolean}
          tlsVerify: {description: Whether the endpoint's certificate is checked., type: boolean, default: true}
  saml:
    description: A SAML provider. Only one backend can have it.
    type: object
    required: [idpEntityID, idpMetadata]
    properties:
      idpEntityID: {<<: *line, description: The provider's entity ID., x-warns: *sameUsers}
      idpMetadata:
        description: The provider's metadata, in exactly one of three ways.
        x-safe: true
        type: object
        properties:
          inline: {description: The XML., type: string, minLength: 1}
          secretRef: {description: A Secret with it. The default key is `idp-metadata.xml`., x-shape: SecretRef}
          url: {<<: *url, description: Where a Job fetches it., pattern: "^https://"}
      protocolID: {<<: *protocol, default: mapped}
      identityProviderName: *provider
      remoteIDAttribute: {<<: *claim, default: HTTP_MELLON_IDP}
      sp:
        description: Keystone's side.
        x-safe: true
        type: object
        default: {}
        properties:
          certificateSecretRef: {description: "A Secret with `tls.crt` and `tls.key`, in place of a generated pair.", x-shape: SecretRef}
      forwardAttributes:
        description: The attributes that mappings can read, each as `HTTP_MELLON_<NAME>`.
        x-safe: true
        type: array
        maxItems: 32
        items: {type: string, pattern: "^[A-Za-z0-9_.-]+$"}
  mappings:
    description: Keystone's mapping rules, which turn claims into users and groups.
    x-unjudged: true
    type: array
    maxItems: 32
    items:
      type: object
      required: [local, remote]
      properties:
        remote:
          description: The claims that the rule reads and tests.
          type: array
          minItems: 1
          items:
            type: object
            required: [type]
            properties:
              type: {description: "The claim as a WSGI variable, as in `HTTP_OIDC_EMAIL`.", type: string, pattern: "^HTTP_[A-Z0-9.]+(_[A-Z0-9.]*){0,7}$"}
              anyOneOf: &texts {description: It must have one of these values., type: array, items: {type: string}}
              notAnyOf: {<<: *texts, description: It must have none of these values.}
              whitelist: {<<: *texts, description: Only these values are passed on.}
              blacklist: {<<: *texts, description: These values are not passed on.}
              regex: {description: Whether those are regular expressions., type: boolean, default: false}
        local:
          description: What the user then is. `{0}` stands for the first claim that is passed on.
          type: array
          minItems: 1
          items:
            type: object
            properties:
              domain: &domain
                description: A domain.
                type: object
                properties: &named
                  id: {<<: *line, description: Its ID.}
                  name: {<<: *line, description: Its name.}
              user:
                description: The user.
                type: object
                properties:
                  <<: *named
                  domain: *domain
                  email: {<<: *line, description: The mail address.}
                  type: {description: Whether the user must exist already., type: string, enum: [ephemeral, local]}
              group: {description: A group of the user's., type: object, properties: {<<: *named, domain: *domain}}
              groups: {<<: *line, description: "Groups by name, in `domain`."}
              groupIds: {<<: *line, description: Groups by ID.}
              projects:
                description: Projects that are created for the user.
                type: array
                items:
                  type: object
                  required: [name, roles]
                  properties:
                    name: {<<: *line, description: The project's name.}
                    roles:
                      description: The user's roles there.
                      type: array
                      minItems: 1
                      items: {type: object, required: [name], properties: {name: {<<: *line, description: The role's name.}}}
  groups:
    description: Groups to create in the domain, for the mappings to name. One that leaves this list stays, with its roles.
    x-safe: true
    type: array
    maxItems: 32
    items:
      type: object
      required: [name]
      properties:
        name: {<<: *line, description: The group's name., maxLength: 64}
        description: {<<: *line, description: Its description.}
        roleAssignments:
          description: Its roles.
          type: array
          items:
            type: object
            required: [role]
            properties:
              role: {<<: *line, description: A role that exists.}
              domain: {description: Grants it on the backend's domain. Give this or `project`., type: boolean, default: false}
              project:
                description: Grants it on a project that exists.
                type: object
                required: [name]
                properties:
                  name: {<<: *line, description: The project's name.}
                  domainName: {<<: *line, description: The project's domain. The default is the backend's.}
