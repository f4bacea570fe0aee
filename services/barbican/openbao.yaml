# The dedicated OpenBao for `secretStore.dedicated`. The unseal key is in the `base` stage, and the server is in the
# `backing` stage, which waits for `base`. If the server came first, openbao-operator would generate an unseal key that
# is stored nowhere else.
secrets:
  - name: "{{ bao }}-unseal-key"
    key: key
    path: bootstrap/{{ namespace }}/{{ bao }}/unseal-key
    length: 32
    frozen: true

jobs:
  bao-adopt-key:
    stage: backing
    deadline: 1800
    run: [python3, /opt/forgec/adopt_unseal_key.py, "{{ bao }}"]
    access:
      kubernetes:
        - {group: openbao.org, resource: openbaoclusters, verbs: [get], names: ["{{ bao }}"]}
        - {resource: secrets, verbs: [patch], names: ["{{ bao }}-unseal-key"]}

# The archive reads and writes the secrets in the same way as Barbican. They are encrypted with the unseal key before
# they leave the cluster.
archive:
  save: [python3, /opt/forgec/secret_archive.py, save]
  load: [python3, /opt/forgec/secret_archive.py, load]
  stage: backing
  env:
    STORE_URL: "{{ baoUrl }}"
    SECRET_ID: {secret: "{{ store }}-approle", key: secret-id}
    ARCHIVE_KEY: {secret: "{{ bao }}-unseal-key", key: key}
  mounts:
    ca: {path: /etc/secret-store-ca, secret: {secretName: "{{ caSecret }}", items: [{key: ca.crt, path: ca.crt}]}}
  calls: [{url: "{{ baoUrl }}"}]

manifests:
  - lifecycle: kept
    object:
      apiVersion: openbao.org/v1alpha1
      kind: OpenBaoTenant
      metadata: {name: "{{ bao }}-tenant"}
      # The operator's default quota and limits would apply to every pod in the namespace, and are too small for a
      # plane.
      spec: {targetNamespace: "{{ namespace }}", quota: {}, limitRange: {limits: []}}

  # The operator reads the CA from `ca.crt` in the Secret of the second certificate.
  - forEach: "['server', 'ca']"
    lifecycle: kept
    object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ bao }}-tls-{{ item }}"}
      spec:
        secretName: "{{ bao }}-tls-{{ item }}"
        issuerRef: "{{ openBao.issuerRef }}"
        duration: 8760h
        renewBefore: 720h
        usages: [digital signature, key encipherment, server auth]
        dnsNames:
          - openbao-cluster-{{ bao }}.local
          - "{{ bao }}.{{ namespace }}.svc"
          - "*.{{ bao }}.{{ namespace }}.svc"
          - "{{ bao }}-public.{{ namespace }}.svc"

  - object:
      apiVersion: v1
      kind: ServiceAccount
      metadata: {name: "{{ bao }}-provisioner"}
      automountServiceAccountToken: false

  - clusterScoped: true
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: "{{ namespace }}.{{ bao }}-auth-delegator"}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
      subjects:
        - {kind: ServiceAccount, name: "{{ bao }}-serviceaccount", namespace: "{{ namespace }}"}

  - stage: backing
    lifecycle: kept
    object:
      apiVersion: openbao.org/v1alpha1
      kind: OpenBaoCluster
      metadata: {name: "{{ bao }}"}
      spec:
        version: 2.6.1
        image: "{{ images.servers.secretStore }}"
        initContainer: {when: images.servers.secretStoreInit, image: "{{ images.servers.secretStoreInit }}"}
        profile: Development
        replicas: 1
        storage: {size: "{{ spec.secretStore.storage.size }}", storageClassName: "{{ spec.secretStore.storage.storageClassName }}"}
        deletionPolicy: Retain
        tls: {enabled: true, mode: External}
        unseal: {type: static}
        network:
          # The server cannot initialise without the Kubernetes API, whose addresses are not known at compile time.
          egressRules:
            - ports: [{protocol: TCP, port: 443}, {protocol: TCP, port: 6443}]
          ingressRules:
            - ports: [{protocol: TCP, port: 8200}]
              from:
                - podSelector: {matchLabels: {forgec.dev/service: "{{ name }}"}}
                - namespaceSelector: {}
                  podSelector: {matchLabels: {app.kubernetes.io/name: external-secrets}}
        selfInit:
          enabled: true
          requests:
            - name: barbican_kv
              operation: create
              path: sys/mounts/barbican
              secretEngine: {type: kv, options: {version: "2"}}
            - name: barbican_policy
              operation: create
              path: sys/policies/acl/barbican-secretstore
              policy:
                policy: |
                  path "barbican/data/*" { capabilities = ["create", "read", "update", "delete", "list"] }
                  path "barbican/metadata/*" { capabilities = ["create", "read", "update", "list"] }
            - {name: approle_auth, operation: create, path: sys/auth/approle, authMethod: {type: approle}}
            - name: barbican_role
              operation: create
              path: auth/approle/role/barbican
              # The secret ID never expires, since nothing would restart Barbican with a new one.
              data: {role_id: barbican, token_policies: barbican-secretstore, token_ttl: 1h, token_max_ttl: 4h, secret_id_ttl: "0"}
            - {name: kubernetes_auth, operation: create, path: sys/auth/kubernetes, authMethod: {type: kubernetes}}
            - name: kubernetes_config
              operation: update
              path: auth/kubernetes/config
              data: {kubernetes_host: "https://kubernetes.default.svc"}
            - name: provisioner_policy
              operation: create
              path: sys/policies/acl/provisioner
              policy:
                policy: |
                  path "auth/approle/role/barbican/secret-id" { capabilities = ["update"] }
            - name: provisioner_role
              operation: create
              path: auth/kubernetes/role/provisioner
              data:
                bound_service_account_names: "{{ bao }}-provisioner"
                bound_service_account_namespaces: "{{ namespace }}"
                token_policies: provisioner
                token_ttl: 10m

  - stage: backing
    object:
      apiVersion: generators.external-secrets.io/v1alpha1
      kind: VaultDynamicSecret
      metadata: {name: "{{ store }}-approle"}
      spec:
        path: auth/approle/role/barbican/secret-id
        method: POST
        provider:
          server: "{{ baoUrl }}"
          caProvider: {type: Secret, name: "{{ bao }}-tls-ca", key: ca.crt}
          auth:
            kubernetes: {mountPath: kubernetes, role: provisioner, serviceAccountRef: {name: "{{ bao }}-provisioner"}}

  - stage: backing
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ store }}-approle"}
      spec:
        refreshPolicy: CreatedOnce
        dataFrom:
          - sourceRef:
              generatorRef: {apiVersion: generators.external-secrets.io/v1alpha1, kind: VaultDynamicSecret, name: "{{ store }}-approle"}
        target:
          name: "{{ store }}-approle"
          template:
            data: {secret-id: "{% raw %}{{ .secret_id }}{% endraw %}"}
