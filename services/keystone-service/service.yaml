apiVersion: forgec.dev/v1alpha1
summary: Registers a service that forgec does not run, with catalog rows, an account, or both.
document: {apiVersion: c5c3.io/v1alpha1, kind: KeystoneService, anyNamespace: true}
requires: [keystone]

rules:
  - field: controlPlaneRef
    when: "[spec.controlPlaneRef.name, spec.controlPlaneRef.namespace or namespace] != [plane.name, plane.namespace]"
    error: this environment's plane is `{{ plane.name }}`, in the namespace `{{ plane.namespace }}`
    help: name that plane, or move the document to the environment of the one that it names
  - field: spec.korc.serviceRegistrations.allowedNamespaces
    when: namespace not in plane.registrationNamespaces
    error: the KeystoneService `{{ documentName }}` is in `{{ namespace }}`, which is not allowed to register anything
    help: add that namespace to this list
  - field: ""
    when: not spec.catalog and not spec.account
    error: this registers nothing
    help: add `catalog`, `account`, or both
  - field: catalog.serviceType
    when: spec.catalog and spec.catalog.serviceType == 'identity'
    error: Keystone's own rows come from its bootstrap
    help: use another type
  - forEach: spec.catalog.endpoints if spec.catalog else []
    field: catalog.endpoints[{{ index }}]
    when: item.interface in spec.catalog.endpoints[:index] | map(attribute='interface')
    error: there is already a {{ item.interface }} endpoint
    help: remove one of the two
  # K-ORC adopts any existing resource with the same name, so two owners would share one user or catalog entry.
  - field: account.userName
    when: >-
      spec.account and (spec.account.domainName or admin.domain) | lower == admin.domain | lower
      and (spec.account.userName or documentName) | lower in [admin.user | lower] + services | list
    error: this is the name of the administrator or of one of the plane's services
    help: choose another
  - field: catalog.serviceName
    when: spec.catalog and (spec.catalog.serviceName or documentName) in services
    error: this is the name of one of the plane's services
    help: choose another
  - field: account.adopt
    when: spec.account and spec.account.adopt
    warning: an adopted user keeps its password, which the Secret will not know
    help: before you merge, put that password in OpenBao at the path that the generated README lists
  - field: account.rotation.mode
    when: spec.account and spec.account.rotation and spec.account.rotation.mode == 'Scheduled'
    warning: this has no effect, here as in CobaltCore
    help: remove it

values:
  prefix: "{{ name }}-{{ (namespace ~ '/' ~ name) | digest }}-registration"
  account: "{{ spec.account }}"
  user: "{{ account and account.userName or name }}"
  domain: "{{ account and account.domainName or admin.domain }}"
  path: openstack/keystone/{{ namespace }}/{{ name }}/service-accounts/credentials
  isFar: >-
    {{ services.keystone.external is not none or services.keystone.cluster is not none
    or namespace in services | items | map('last') | selectattr('cluster') | map(attribute='namespace') }}
  # Users and projects own resources in other services, so they are kept when the document is removed.
  detached: {managedOptions: {onDelete: detach}}
  rows: "{{ detached if spec.catalog and spec.catalog.adopt else {} }}"
  imported: {managementPolicy: unmanaged}
  korc:
    - {when: account, kind: Domain, part: domain, spec: {extends: imported, import: {filter: {name: "{{ domain }}"}}}}
    - when: account and account.project.create
      kind: Project
      part: project
      spec: {extends: detached, resource: &project {name: "{{ account.project.name }}", domainRef: "{{ prefix }}-domain"}}
    - {when: account and not account.project.create, kind: Project, part: project-import, spec: {extends: imported, import: {filter: *project}}}
    - when: account
      kind: User
      part: user
      spec:
        extends: detached
        resource:
          name: "{{ user }}"
          domainRef: "{{ prefix }}-domain"
          defaultProjectRef: &projectRef "{{ prefix }}-project{{ '' if account.project.create else '-import' }}"
          passwordRef: "{{ prefix }}-password"
    - forEach: account.roles if account else []
      kind: Role
      part: role-{{ item | digest }}
      spec: {extends: imported, import: {filter: {name: "{{ item }}"}}}
    # If a role is removed from the list, the user loses it.
    - forEach: account.roles if account else []
      kind: RoleAssignment
      part: role-{{ item | digest }}
      spec: {resource: {roleRef: "{{ prefix }}-role-{{ item | digest }}", userRef: "{{ prefix }}-user", projectRef: *projectRef}}
    - when: spec.catalog
      kind: Service
      part: service
      spec: {extends: rows, resource: {name: "{{ spec.catalog.serviceName or name }}", type: "{{ spec.catalog.serviceType }}", enabled: true}}
    - forEach: spec.catalog.endpoints if spec.catalog else []
      kind: Endpoint
      part: endpoint-{{ item.interface }}
      spec:
        extends: rows
        resource: {serviceRef: "{{ prefix }}-service", interface: "{{ item.interface }}", url: "{{ item.url }}", enabled: true}
  reader:
    refreshInterval: 5m
    secretStoreRef: "{{ openBaoStore }}"
    data: [{secretKey: password, remoteRef: {key: "{{ path }}", property: password}}]

secrets:
  - {when: account, name: "{{ name }}-password", key: password, path: "{{ path }}", length: 32}

manifests:
  - forEach: korc
    stage: identity
    object:
      apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: "{{ item.kind }}"
      metadata: {name: "{{ prefix }}-{{ item.part }}"}
      spec: {extends: item.spec, cloudCredentialsRef: "{{ admin.clouds }}"}
  - when: account
    stage: identity
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ prefix }}-password"}
      spec: "{{ reader }}"
  - when: account
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ name }}-credentials"}
      spec:
        extends: reader
        target:
          template:
            mergePolicy: Merge
            data:
              clouds.yaml: |
                clouds:
                  {{ admin.clouds.cloudName | json | literal }}:
                    interface: {{ 'public' if isFar else 'internal' }}
                    endpoint_type: {{ 'public' if isFar else 'internal' }}
                    region_name: {{ ('' if services.keystone.external and not client.region_name else plane.region) | json | literal }}
                    identity_api_version: 3
                    auth:
                      auth_url: {{ services.keystone.url['public' if isFar else 'internal'] | json | literal }}
                      username: {{ user | json | literal }}
                      password: {% raw %}{{ .password | toJson }}{% endraw %}
                      project_name: {{ account.project.name | json | literal }}
                      user_domain_name: {{ domain | json | literal }}
                      project_domain_name: {{ domain | json | literal }}
                {{ '' }}

maintenance:
  none: It runs nothing.
