# This folder only validates the document. The `keystone` folder renders it.
apiVersion: forgec.dev/v1alpha1
summary: An LDAP directory, or an OIDC or SAML provider, that Keystone's users log in through.
document: {apiVersion: keystone.openstack.c5c3.io/v1alpha1, kind: KeystoneIdentityBackend, anyNamespace: true}
requires: [keystone]

rules:
  - field: keystoneRef
    when: services.keystone.external
    error: forgec does not configure a Keystone that this plane does not run
    help: set the backend up where that Keystone is run
  - field: keystoneRef.name
    when: spec.keystoneRef.name != services.keystone.name or namespace not in [plane.namespace, services.keystone.namespace]
    error: the plane's Keystone is `{{ services.keystone.name }}`, in the namespace `{{ services.keystone.namespace }}`
    help: use that name, and that namespace in `metadata`
  - forEach: "['ldap', 'oidc', 'saml']"
    field: "{{ item }}"
    when: (spec[item] is none) == (spec.type | lower == item)
    error: a backend of type {{ spec.type }} needs the block `{{ spec.type | lower }}`, and no other
    help: match the block to the type
  - forEach: "['mappings', 'groups'] if spec.type == 'LDAP' else ['extraOptions']"
    field: "{{ item }}"
    when: spec[item]
    error: a backend of type {{ spec.type }} cannot have this
    help: remove it
  - field: mappings
    when: spec.type != 'LDAP' and not spec.mappings
    error: without a mapping, nobody could log in
    help: "add one, such as {remote: [{type: HTTP_OIDC_SUB}], local: [{user: {name: '{0}'}}]}"

  - field: domain.name
    when: spec.domain.name | lower == 'default'
    error: the administrator and the services' users live in this domain
    help: give the backend a domain of its own
  - field: domain.deletionPolicy
    when: spec.domain.deletionPolicy == 'Delete'
    warning: this has no effect, since removing something from git never destroys data
    help: remove it, and delete the domain by hand once the backend is gone
  - field: domain.description
    when: spec.domain.description and spec.domain.mode == 'Adopt'
    warning: this has no effect, since an adopted domain is left as it is
    help: remove it

  # If two backends conflict, the error is reported for the one whose name sorts later.
  - forEach: services.keystone.exports.backends | selectattr('name', 'lt', documentName)
    field: domain.name
    when: item.domain.name | lower == spec.domain.name | lower
    error: the backend `{{ item.name }}` has this domain already
    help: give each backend a domain of its own
  - forEach: services.keystone.exports.providers | selectattr('name', 'lt', documentName)
    field: "{{ spec.type | lower }}.identityProviderName"
    when: (spec.oidc or spec.saml) and item.id == ((spec.oidc or spec.saml).identityProviderName or documentName)
    error: the backend `{{ item.name }}` has this provider's name already
    help: give each a name of its own
  - forEach: services.keystone.exports.backends | selectattr('name', 'lt', documentName) | selectattr('saml')
    field: saml
    when: spec.saml
    error: the proxy serves only one SAML provider, and `{{ item.name }}` is one
    help: put a broker in front of the two, or use OIDC
  - forEach: services.keystone.exports.backends | selectattr('name', 'lt', documentName) | selectattr('oidc')
    field: oidc.issuer
    when: spec.oidc and spec.oidc.issuer | trim('/') == item.oidc.issuer | trim('/')
    error: the backend `{{ item.name }}` has this issuer already
    help: Keystone tells providers apart by their issuer, so merge the two
  - forEach: services.keystone.exports.backends | selectattr('name', 'lt', documentName) | selectattr('oidc')
    field: oidc
    when: spec.oidc and [spec.oidc.sessionType, spec.oidc.stateInputHeaders] != [item.oidc.sessionType, item.oidc.stateInputHeaders]
    error: the proxy has one `sessionType` and one `stateInputHeaders`, and `{{ item.name }}` sets others
    help: make the two agree
  - forEach: services.keystone.exports.backends | selectattr('name', 'lt', documentName) | selectattr('oidc') | selectattr('oidc.oauth2Introspection')
    field: oidc.oauth2Introspection
    when: spec.oidc and spec.oidc.oauth2Introspection and spec.oidc.oauth2Introspection.enabled and item.oidc.oauth2Introspection.enabled
    error: the proxy checks bearer tokens with only one provider, and `{{ item.name }}` is that one
    help: turn one of the two off

  - field: ldap.readOnly
    when: spec.ldap and not spec.ldap.readOnly
    warning: this has no effect, since Keystone never writes to a directory
    help: remove it
  - field: ldap.tls
    when: spec.ldap and spec.ldap.tls and spec.ldap.url is startingwith 'ldap:' and 'use_tls' not in (spec.extraOptions or {})
    warning: this has no effect, and passwords travel unencrypted
    help: "use `ldaps://`, or set `extraOptions: {use_tls: 'true'}`"
  - field: ldap.bindCredentialsSecretRef.key
    when: spec.ldap and spec.ldap.bindCredentialsSecretRef.key
    warning: this has no effect, since the keys are always `username` and `password`
    help: remove it
  - forEach: spec.extraOptions or []
    field: extraOptions[{{ item }}]
    when: >-
      item | lower | replace('-', '_') in ['url', 'suffix', 'user', 'password', 'tls_cacertfile', 'use_pool', 'pool_size',
      'user_tree_dn', 'user_filter', 'user_objectclass', 'user_id_attribute', 'user_name_attribute', 'user_mail_attribute',
      'group_tree_dn', 'group_filter', 'group_objectclass', 'group_id_attribute', 'group_name_attribute', 'group_member_attribute']
    error: a field under `ldap` controls this option
    help: set that field instead
    private: true

  - field: oidc
    when: spec.oidc and spec.oidc.providerMetadataURL and spec.oidc.endpoints
    error: both `providerMetadataURL` and `endpoints` are set
    help: keep one of the two
  - field: oidc.endpoints.introspectionEndpoint
    when: >-
      spec.oidc and spec.oidc.endpoints and spec.oidc.oauth2Introspection and spec.oidc.oauth2Introspection.enabled
      and (spec.oidc.endpoints.introspectionEndpoint or '') is not startingwith 'https://'
    error: bearer tokens need an https endpoint to be checked at
    help: set it, or turn `oauth2Introspection` off
  - field: saml.idpMetadata
    when: spec.saml and spec.saml.idpMetadata | items | map('last') | select | list | length != 1
    error: exactly one of `inline`, `secretRef` and `url` must be set
    help: keep one of the three
  - field: saml.sp.certificateSecretRef.key
    when: spec.saml and spec.saml.sp.certificateSecretRef and spec.saml.sp.certificateSecretRef.key
    warning: this has no effect, since the keys are always `tls.crt` and `tls.key`
    help: remove it
  - forEach: spec.mappings or []
    field: mappings[{{ index }}].remote
    when: >-
      item.remote | map('items') | map('map', 'last') | map('select', 'sequence') | map('reject', 'string')
      | map('select') | map('list') | map('length') | select('gt', 1) | list
    error: Keystone takes only one of `anyOneOf`, `notAnyOf`, `whitelist` and `blacklist` in a condition
    help: write one condition for each
  - forEach: spec.groups or []
    field: groups[{{ index }}].roleAssignments
    when: >-
      (item.roleAssignments or []) | selectattr('domain') | selectattr('project') | list
      or (item.roleAssignments or []) | rejectattr('domain') | rejectattr('project') | list
    error: each role is granted on either the domain or a project
    help: "give each `domain: true` or a `project`"

maintenance:
  none: It runs nothing.
