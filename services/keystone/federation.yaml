# Included if there is an OIDC or SAML backend. Claims reach Keystone as headers, so a provider may be active only while
# the proxy of every pod strips those headers from incoming requests. A provider is therefore disabled before a rollout
# and registered after it.
secrets:
  - when: exports.backends | selectattr('oidc') | list
    name: "{{ name }}-oidc-crypto-passphrase"
    key: passphrase
    path: "{{ backups }}/oidc-passphrase"
    length: 64

config:
  /etc/keystone/keystone.conf.d/keystone.conf:
    # Tokens refer to authentication methods by their position in this list, so a release may only append to it.
    auth:
      methods: >-
        external,password,token,oauth1,mapped,application_credential,openid,saml2{{
        ',ec2credential' if release >= '2026.2' else '' }}
    federation:
      sso_callback_template: /etc/keystone/keystone.conf.d/sso_callback_template.html
      trusted_dashboard: "{{ dashboards | unique | list or none }}"
  /etc/keystone/keystone.conf.d/sso_callback_template.html: |
    <!DOCTYPE html>
    <html lang="en">
    <title>Signing in</title>
    <form method="post" action="$host">
    <input type="hidden" name="token" value="$token">
    <noscript><button>Continue</button></noscript>
    </form>
    <script>document.forms[0].submit()</script>
    </html>

workloads:
  api:
    calls:
      - {forEach: exports.backends | selectattr('oidc'), url: "{{ item.oidc.issuer }}"}
      - forEach: exports.backends | selectattr('oidc') | map(attribute='oidc.endpoints') | select | map('items') | map('list') | flatten
        when: item[1]
        url: "{{ item[1] }}"
    mounts:
      proxy-config: {path: /etc/keystone-federation-proxy/conf.d, emptyDir: {medium: Memory}}
      provider-metadata: {path: /etc/keystone-provider-metadata, secret: {secretName: "{{ name }}-provider-metadata"}}
      backend-secrets:
        projected:
          sources:
            - when: exports.backends | selectattr('oidc') | list
              secret: {name: "{{ name }}-oidc-crypto-passphrase", items: [{key: passphrase, path: .passphrase}]}
            - forEach: exports.backends | selectattr('oidc')
              secret:
                name: "{{ item.oidc.clientSecretRef.name }}"
                items: [{key: "{{ item.oidc.clientSecretRef.key or 'clientSecret' }}", path: "{{ item.name }}/client-secret"}]
            - forEach: exports.backends | selectattr('saml')
              secret:
                name: "{{ item.saml.sp.certificateSecretRef.name if item.saml.sp.certificateSecretRef else name ~ '-saml-sp' }}"
                items: [{key: tls.crt, path: "{{ item.name }}/tls.crt"}, {key: tls.key, path: "{{ item.name }}/tls.key"}]
            - forEach: exports.backends | selectattr('saml') | selectattr('saml.idpMetadata.secretRef')
              secret:
                name: "{{ item.saml.idpMetadata.secretRef.name }}"
                items: [{key: "{{ item.saml.idpMetadata.secretRef.key or 'idp-metadata.xml' }}", path: "{{ item.name }}/idp.xml"}]

schema:
  setup:
    steps:
      - run: [python3, /opt/forgec/provider_files.py, "{{ backendsFile }}", "{{ name }}"]
    calls:
      - {forEach: exports.backends | selectattr('oidc'), url: "{{ item.oidc.providerMetadataURL or item.oidc.issuer }}"}
      - forEach: exports.backends | selectattr('saml') | selectattr('saml.idpMetadata.url')
        url: "{{ item.saml.idpMetadata.url }}"
    access:
      kubernetes:
        - {resource: secrets, verbs: [get, update], names: ["{{ name }}-provider-metadata", "{{ name }}-saml-sp"]}

jobs:
  register-providers:
    stage: finish
    deadline: 1800
    database: true
    run: [python3, /opt/forgec/register.py, "{{ backendsFile }}"]
    mounts: "{{ fernetMount }}"

manifests:
  - forEach: "['provider-metadata'] + (['saml-sp'] if exports.backends | selectattr('saml') | rejectattr('saml.sp.certificateSecretRef') | list else [])"
    lifecycle: placeholder
    object:
      apiVersion: v1
      kind: Secret
      metadata: {name: "{{ name }}-{{ item }}"}
      type: Opaque
