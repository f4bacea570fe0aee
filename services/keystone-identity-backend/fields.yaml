required: [keystoneRef, type, domain]
properties:
  keystoneRef:
    description: >-
      The Keystone that the backend belongs to. Its name is `<plane>-keystone`, or the name of a standalone Keystone.
    x-shape: NameRef
    x-safe: true
  type:
    description: "The type of the backend. It needs the matching block: `ldap`, `oidc` or `saml`."
    type: string
    enum: [LDAP, OIDC, SAML]
    x-frozen: its users would get other IDs
  domain:
    description: The Keystone domain that holds the backend's users.
    type: object
    required: [name]
    properties:
      name:
        description: The name of the domain.
        x-frozen: its users and their roles would stay behind
        type: string
        maxLength: 64
        pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"
      mode:
        description: With `Manage`, the domain is created if it does not exist. With `Adopt`, it must already exist.
        type: string
        enum: [Manage, Adopt]
        x-frozen: the domain would change its owner
        default: Manage
      deletionPolicy:
        description: Has no effect, because forgec never deletes a domain.
        type: string
        enum: [Retain, Delete]
        default: Retain
        x-safe: true
      description:
        description: The description of the domain in Keystone. It applies only with the mode `Manage`.
        type: string
        format: line
        maxLength: 1024
        x-safe: true
  ldap:
    description: The settings of an LDAP directory. Keystone only reads from it.
    type: object
    required: [url, suffix, bindCredentialsSecretRef, users]
    properties:
      url:
        description: The URL of the LDAP server.
        type: string
        pattern: '^ldaps?://[^\s@]+$'
        x-warns: it must serve the same users under the same IDs
      suffix: {<<: &line {type: string, format: line}, description: The base DN of the directory., x-safe: true}
      bindCredentialsSecretRef:
        description: A Secret with the bind credentials, under the keys `username` and `password`.
        x-shape: SecretRef
        x-safe: true
      users:
        description: >-
          How Keystone finds users in the directory. Keystone's defaults apply to the fields that are not set.
        type: object
        required: [treeDN]
        properties:
          <<: &entries
            treeDN:
              <<: *line
              description: The DN under which the entries are searched.
              x-warns: an entry that is no longer found loses its access
            filter:
              <<: *line
              description: An LDAP filter that the entries must match.
              x-warns: an entry that is no longer found loses its access
            objectClass: {<<: *line, description: The object class of the entries., x-safe: true}
            idAttribute:
              <<: *line
              description: The attribute that holds an entry's ID. Its value must never change.
              x-guarded: every entry would get another ID and lose its roles
            nameAttribute: {<<: *line, description: The attribute that holds an entry's name., x-safe: true}
          mailAttribute: {<<: *line, description: The attribute that holds a user's email address., x-safe: true}
      groups:
        description: >-
          How Keystone finds groups in the directory. Keystone's defaults apply to the fields that are not set.
        type: object
        required: [treeDN]
        properties:
          <<: *entries
          memberAttribute: {<<: *line, description: The attribute that lists a group's members., x-safe: true}
      readOnly:
        description: Has no effect, because Keystone never writes to a directory.
        type: boolean
        default: true
        x-safe: true
      tls:
        description: How Keystone verifies the certificate of an `ldaps://` server.
        x-safe: true
        type: object
        required: [caBundleSecretRef]
        properties:
          caBundleSecretRef:
            description: A Secret with the CA that signed the server's certificate. The default key is `ca.crt`.
            x-shape: SecretRef
      pool:
        description: The pool of connections to the LDAP server.
        x-safe: true
        type: object
        properties:
          enabled: {description: Whether connections are pooled. Keystone's default is `true`., type: boolean}
          size:
            description: The number of connections in the pool. If it is not set, Keystone's default applies.
            type: integer
            minimum: 1
            maximum: 10000
  extraOptions:
    description: Additional options for the `[ldap]` section of the domain's config file.
    x-unjudged: true
    type: object
    maxProperties: 32
    propertyNames: {format: option-name}
    additionalProperties: {type: string, format: option-value, maxLength: 1024}
  oidc:
    description: The settings of an OpenID Connect provider.
    type: object
    required: [issuer, clientID, clientSecretRef]
    properties:
      issuer:
        <<: &url {type: string, format: http-url}
        description: The issuer URL of the provider, as it appears in the `iss` claim.
        x-warns: &sameUsers it must give its users the same names
      clientID: {<<: *line, description: The ID of Keystone's client at the provider., x-safe: true}
      clientSecretRef:
        description: A Secret that holds the client secret. The default key is `clientSecret`.
        x-shape: SecretRef
        x-safe: true
      providerMetadataURL:
        <<: *url
        description: >-
          The URL of the provider's discovery document. The default is `<issuer>/.well-known/openid-configuration`.
        x-safe: true
      endpoints:
        description: >-
          The provider's endpoints. Set them to use no discovery document. By default, they are read from that document.
        x-safe: true
        type: object
        required: [authorizationEndpoint, tokenEndpoint, jwksURI]
        properties:
          authorizationEndpoint: {<<: *url, description: The URL at which browsers log in.}
          tokenEndpoint: {<<: *url, description: The URL at which authorization codes are exchanged for tokens.}
          jwksURI: {<<: *url, description: The URL of the provider's signing keys.}
          userinfoEndpoint: {<<: *url, description: The URL from which additional claims about the user are read.}
          endSessionEndpoint: {<<: *url, description: The URL at which browsers log out.}
          introspectionEndpoint: {<<: *url, description: The URL at which bearer tokens are verified.}
      protocolID: &protocol
        description: >-
          The name of the federation protocol in Keystone's URLs. Keystone has authentication plugins only for the
          listed names.
        x-guarded: its users would get other IDs and lose what they own
        type: string
        enum: [openid, mapped, saml2]
        default: openid
      identityProviderName: &provider
        description: The name of the identity provider in Keystone. The default is the name of this document.
        x-guarded: its users would get other IDs and lose what they own
        type: string
        pattern: "^[A-Za-z0-9_-]{1,56}$"
      remoteIDAttribute: &claim
        description: The header that identifies the issuer, written as a WSGI variable.
        x-safe: true
        type: string
        # The proxy strips every spelling of this header with dashes and underscores. The pattern allows at most 128.
        pattern: "^HTTP_[A-Z0-9.]+(_[A-Z0-9.]*){0,7}$"
        default: HTTP_OIDC_ISS
      scopes:
        description: The scopes to request. The default is `[openid, email, profile]`.
        x-safe: true
        type: array
        minItems: 1
        default: [openid, email, profile]
        items: {type: string, pattern: "^[!-~]+$"}
      responseType:
        description: The OpenID Connect response type, which selects the login flow.
        x-safe: true
        type: string
        enum: [code, id_token, id_token token, code id_token, code token, code id_token token]
        default: code
      sessionType:
        description: >-
          With `client-cookie`, the session ends when the browser is closed. With `client-cookie-persistent`, it
          continues.
        type: string
        enum: [client-cookie, client-cookie-persistent]
        default: client-cookie
        x-safe: true
      stateInputHeaders:
        description: The request headers that a login attempt is bound to.
        type: string
        enum: [none, user-agent, x-forwarded-for, both]
        default: none
        x-safe: true
      oauth2Introspection:
        description: >-
          Lets command-line clients log in with a bearer token. Only one backend can enable it. By default, it is off.
        x-safe: true
        type: object
        required: [enabled]
        properties:
          enabled: {description: Whether bearer tokens are accepted., type: boolean}
          tlsVerify:
            description: Whether the certificate of the introspection endpoint is verified.
            type: boolean
            default: true
  saml:
    description: The settings of a SAML identity provider. Only one backend can use SAML.
    type: object
    required: [idpEntityID, idpMetadata]
    properties:
      idpEntityID: {<<: *line, description: The entity ID of the identity provider., x-warns: *sameUsers}
      idpMetadata:
        description: The metadata of the identity provider. Set exactly one of `inline`, `secretRef` and `url`.
        x-safe: true
        type: object
        properties:
          inline: {description: The metadata as XML text., type: string, minLength: 1}
          secretRef:
            description: A Secret that holds the metadata. The default key is `idp-metadata.xml`.
            x-shape: SecretRef
          url: {<<: *url, description: The URL from which a Job downloads the metadata., pattern: "^https://"}
      protocolID: {<<: *protocol, default: mapped}
      identityProviderName: *provider
      remoteIDAttribute: {<<: *claim, default: HTTP_MELLON_IDP}
      sp:
        description: Keystone's settings as the SAML service provider.
        x-safe: true
        type: object
        default: {}
        properties:
          certificateSecretRef:
            description: >-
              A Secret with the service provider's certificate and key, under `tls.crt` and `tls.key`. By default, they
              are generated.
            x-shape: SecretRef
      forwardAttributes:
        description: >-
          Additional SAML attributes that the mappings can read, each as `HTTP_MELLON_<NAME>`. By default, only `IDP`
          and `NAME_ID` are forwarded.
        x-safe: true
        type: array
        maxItems: 32
        items: {type: string, pattern: "^[A-Za-z0-9_.-]+$"}
  mappings:
    description: >-
      Keystone's mapping rules, which turn claims into users and groups. An OIDC or SAML backend needs at least one.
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
              type:
                description: The name of the claim, written as a WSGI variable, such as `HTTP_OIDC_EMAIL`.
                type: string
                pattern: "^HTTP_[A-Z0-9.]+(_[A-Z0-9.]*){0,7}$"
              anyOneOf: &texts
                description: The rule applies only if the claim has one of these values.
                type: array
                items: {type: string}
              notAnyOf: {<<: *texts, description: The rule applies only if the claim has none of these values.}
              whitelist: {<<: *texts, description: Only these values of the claim are passed to `local`.}
              blacklist: {<<: *texts, description: These values of the claim are not passed to `local`.}
              regex: {description: Whether the listed values are regular expressions., type: boolean, default: false}
        local:
          description: >-
            The user, groups and projects that the rule maps a login to. `{0}` stands for the first claim that `remote`
            passes on.
          type: array
          minItems: 1
          items:
            type: object
            properties:
              domain: &domain
                description: A Keystone domain, identified by its ID or its name.
                type: object
                properties: &named
                  id: {<<: *line, description: The ID in Keystone.}
                  name: {<<: *line, description: The name in Keystone.}
              user:
                description: The Keystone user that the login is mapped to.
                type: object
                properties:
                  <<: *named
                  domain: *domain
                  email: {<<: *line, description: The email address of the user.}
                  type:
                    description: A `local` user must already exist in Keystone. An `ephemeral` user need not.
                    type: string
                    enum: [ephemeral, local]
              group:
                description: A group that the user is a member of.
                type: object
                properties: {<<: *named, domain: *domain}
              groups:
                <<: *line
                description: The names of groups that the user is a member of. The groups are in `domain`.
              groupIds: {<<: *line, description: The IDs of groups that the user is a member of.}
              projects:
                description: Projects that are created for the user.
                type: array
                items:
                  type: object
                  required: [name, roles]
                  properties:
                    name: {<<: *line, description: The name of the project.}
                    roles:
                      description: The roles that the user gets in the project.
                      type: array
                      minItems: 1
                      items: {type: object, required: [name], properties: {name: {<<: *line, description: The name of the role.}}}
  groups:
    description: >-
      Groups to create in the domain, so that the mappings can refer to them. If you remove a group from this list, it
      stays in Keystone and keeps its roles.
    x-safe: true
    type: array
    maxItems: 32
    items:
      type: object
      required: [name]
      properties:
        name: {<<: *line, description: The name of the group., maxLength: 64}
        description: {<<: *line, description: The description of the group.}
        roleAssignments:
          description: The roles that are granted to the group. By default, it gets none.
          type: array
          items:
            type: object
            required: [role]
            properties:
              role: {<<: *line, description: The name of the role. The role must already exist.}
              domain:
                description: Grants the role on the backend's domain. Set either this or `project`.
                type: boolean
                default: false
              project:
                description: Grants the role on a project, which must already exist. Set either this or `domain`.
                type: object
                required: [name]
                properties:
                  name: {<<: *line, description: The name of the project.}
                  domainName: {<<: *line, description: The domain of the project. The default is the backend's domain.}
