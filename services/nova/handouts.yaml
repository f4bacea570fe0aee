# These Secrets are for programs that run outside the plane.
manifests:
  - when: spec.hypervisorOperator is not none
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ name }}-hypervisor-operator-auth"}
      spec:
        refreshInterval: 5m
        secretStoreRef: "{{ givenSecrets }}"
        data:
          - {secretKey: password, remoteRef: {key: "{{ name }}-hypervisor-operator-credentials", property: password}}
        target:
          template:
            mergePolicy: Merge
            data:
              auth_url: "{{ services.keystone.url.public | literal }}"
              username: hypervisor-operator{{ accountSuffix }}
              project_name: service-hypervisor-operator{{ accountSuffix }}
              user_domain_name: "{{ login.user_domain_name | literal }}"
              project_domain_name: "{{ login.project_domain_name | literal }}"

  # nova-compute.conf holds no secret. Whoever uses it must pass the Secret's other keys in the environment variables
  # OS_DEFAULT__TRANSPORT_URL and OS_<SECTION>__PASSWORD.
  - when: spec.remoteCompute
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ name }}-remote-compute-config"}
      spec:
        refreshInterval: 5m
        secretStoreRef: "{{ givenSecrets }}"
        data:
          - secretKey: password
            remoteRef: {key: "{{ login.password.secret }}", property: password}
          - secretKey: metadata_proxy_shared_secret
            remoteRef: {key: "{{ exports.metadataSecret.secret }}", property: "{{ exports.metadataSecret.key }}"}
          - secretKey: transport_url
            remoteRef:
              key: "{{ spec.remoteCompute.transportURLSecretRef.name }}"
              property: "{{ spec.remoteCompute.transportURLSecretRef.key or 'transport_url' }}"
          - secretKey: ca.crt
            remoteRef:
              key: "{{ plane.messaging.caBundleSecretRef.name }}"
              property: "{{ plane.messaging.caBundleSecretRef.key or 'ca.crt' }}"
        target:
          template:
            mergePolicy: Merge
            data:
              cell_name: cell1
              nova-compute.conf: |
                {% filter literal -%}
                {% set public = {
                  'auth_url': services.keystone.url.public, 'auth_endpoint': services.keystone.url.public,
                  'valid_interfaces': 'public', 'barbican_endpoint_type': 'public', 'catalog_info': 'block-storage:cinder:publicURL',
                } -%}
                {% for section, options in dict(exports.clients, vnc=exports.vnc) | items -%}
                [{{ section }}]
                {% for option, value in options | items if option not in ['password', 'cafile', 'verify_ssl_path'] -%}
                {{ option }} = {{ public[option] | default(value) | string | replace('$', '$$') }}
                {% endfor %}
                {% endfor -%}
                [oslo_messaging_notifications]
                driver = noop

                [oslo_messaging_rabbit]
                rabbit_quorum_queue = true
                rabbit_transient_quorum_queue = true
                use_queue_manager = true
                ssl = true
                ssl_ca_file = /etc/rabbitmq-ca/ca.crt
                {% endfilter %}
