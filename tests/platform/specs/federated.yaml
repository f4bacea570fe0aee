# A standalone Keystone with a backend of each type.
apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: Keystone
metadata: {name: login, namespace: federated}
spec:
  image: {repository: ghcr.io/c5c3/keystone, tag: "2026.2"}
  deployment: {replicas: 2}
  database:
    clusterRef: {name: sql}
    database: keystone
    secretRef: {name: login-database}
  cache:
    clusterRef: {name: cache}
  bootstrap:
    adminPasswordSecretRef: {name: login-admin}
    publicEndpoint: https://login.example.com/v3
  federation:
    proxyImage: {repository: registry.example.com/proxy, tag: "1"}
    trustedDashboards: ["https://dashboard.example.com/auth/websso/"]
  networkPolicy:
    ingress:
      - namespaceSelector: {matchLabels: {team: cloud}}
---
apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: KeystoneIdentityBackend
metadata: {name: directory}
spec:
  keystoneRef: {name: login}
  type: LDAP
  domain: {name: staff, description: Our staff}
  ldap:
    url: ldaps://ldap.example.com
    suffix: dc=example,dc=com
    bindCredentialsSecretRef: {name: ldap-bind}
    users: {treeDN: "ou=people,dc=example,dc=com", nameAttribute: uid, filter: "(!(uid=*$))"}
    tls:
      caBundleSecretRef: {name: ldap-ca}
  extraOptions: {page_size: "100"}
---
apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: KeystoneIdentityBackend
metadata: {name: partners}
spec:
  keystoneRef: {name: login}
  type: OIDC
  domain: {name: partners}
  oidc:
    issuer: https://sso.example.com/realms/partners
    clientID: keystone
    clientSecretRef: {name: oidc-client}
    endpoints:
      authorizationEndpoint: https://sso.example.com/authorize
      tokenEndpoint: https://sso.example.com/token
      jwksURI: https://sso.example.com/keys
      introspectionEndpoint: https://sso.example.com:8443/introspect
    oauth2Introspection: {enabled: true}
  mappings:
    - remote:
        - type: HTTP_OIDC_PREFERRED_USERNAME
        - {type: HTTP_OIDC_GROUPS, anyOneOf: [cloud]}
      local:
        - user: {name: "{0}"}
        - group: {name: guests, domain: {name: partners}}
  groups:
    - name: guests
      roleAssignments:
        - {role: reader, domain: true}
        - {role: member, project: {name: admin, domainName: Default}}
---
apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: KeystoneIdentityBackend
metadata: {name: university}
spec:
  keystoneRef: {name: login}
  type: SAML
  domain: {name: university}
  saml:
    idpEntityID: https://idp.example.edu
    idpMetadata:
      inline: |
        <EntityDescriptor xmlns="urn:oasis:names:tc:SAML:2.0:metadata" entityID="https://idp.example.edu">
        <IDPSSODescriptor protocolSupportEnumeration="urn:oasis:names:tc:SAML:2.0:protocol">
        <SingleSignOnService Binding="urn:oasis:names:tc:SAML:2.0:bindings:HTTP-Redirect" Location="https://idp.example.edu/sso"/>
        </IDPSSODescriptor>
        </EntityDescriptor>
    forwardAttributes: [mail]
  mappings:
    - remote: [{type: HTTP_MELLON_MAIL}]
      local: [{user: {name: "{0}"}}]
