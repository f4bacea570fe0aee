# Included if there is any KeystoneIdentityBackend. The files that hold the backends' secrets are written to an
# in-memory volume when the pod starts.
config:
  /etc/keystone/keystone.conf.d/keystone.conf:
    identity: {when: ldap, domain_specific_drivers_enabled: true, domain_config_dir: /etc/keystone/domains}
  /opt/pod/backends.json: "{{ {'url': url.public, 'backends': exports.backends} | json }}"
  /opt/pod/backend_spec.py: "{{ script('backend_spec.py') }}"
  /opt/pod/pod_files.py: "{{ script('pod_files.py') }}"
  /opt/pod/proxy_config.py: "{{ script('proxy_config.py') }}"

workloads:
  api:
    calls: [{forEach: ldap, url: "{{ item.ldap.url }}"}]
    mounts:
      domains: {when: ldap, path: /etc/keystone/domains, emptyDir: {medium: Memory}}
      backend-secrets:
        path: /etc/keystone-backends
        projected:
          defaultMode: 0440
          sources:
            - forEach: ldap
              secret:
                name: "{{ item.ldap.bindCredentialsSecretRef.name }}"
                items: [{key: username, path: "{{ item.name }}/username"}, {key: password, path: "{{ item.name }}/password"}]
            - forEach: ldap | selectattr('ldap.tls')
              secret:
                name: "{{ item.ldap.tls.caBundleSecretRef.name }}"
                items: [{key: "{{ item.ldap.tls.caBundleSecretRef.key or 'ca.crt' }}", path: "{{ item.name }}/ca.crt"}]
    sidecars:
      write-config:
        init: true
        command: [python3, /opt/pod/pod_files.py, "{{ backendsFile }}"]
        resources: {requests: {cpu: 15m, memory: 64Mi}, limits: {memory: 64Mi}}

schema:
  setup:
    steps:
      # If a domain does not exist when Keystone starts, Keystone ignores that domain's file until its next start.
      - run: [python3, /opt/forgec/domains.py, "{{ backendsFile }}"]
