apiVersion: forgec.dev/v1alpha1
summary: Runs instances, on each node of a pool.
requires: [nova]
document: {apiVersion: nova.openstack.c5c3.io/v1alpha1, kind: NovaCompute, suffix: -nova-compute, follows: nova}
messaging: true

rules:
  - field: novaRef.name
    when: services.nova is defined and spec.novaRef.name != services.nova.name
    error: the plane's Nova is named `{{ services.nova.name }}`
    help: write that name
  - field: libvirt
    when: spec.libvirt | items | map('last') | select | list and spec.driver == 'fake'
    error: the fake driver has no use for this
    help: remove it, or `driver`
  - field: libvirt.cpuModels
    when: (spec.libvirt.cpuMode == 'custom') != (spec.libvirt.cpuModels is not none)
    error: "`cpuModels` and `cpuMode: custom` go together"
    help: set both, or neither
  - field: libvirt.ceph.name
    when: spec.libvirt.ceph and ('Ceph/' ~ spec.libvirt.ceph.name) not in documents
    error: there is no Ceph document named `{{ spec.libvirt.ceph.name }}`
    help: add that document to the environment, or name one that it has
  - field: libvirt.imagesType
    when: spec.libvirt.ceph and spec.libvirt.imagesType not in [none, 'rbd']
    error: disks on Ceph have the type `rbd`
    help: remove this, or `ceph`
  - field: libvirt.imagesType
    when: spec.libvirt.imagesType == 'rbd' and not spec.libvirt.ceph and not extraOption('libvirt', 'images_rbd_pool')
    warning: this sets one option, and gives the nodes no way into Ceph
    help: describe the cluster in a `Ceph` document, and name that in `libvirt.ceph`
  - field: libvirt.ceph
    when: spec.libvirt.ceph and services.glance is defined and spec.libvirt.ceph.name not in services.glance.exports.cloneableStores
    error: Nova could not clone Glance's images, so each disk would be a full copy
    help: give Glance a backend on this Ceph, and none on S3
  - field: coldMigration
    when: spec.coldMigration and not real
    error: the fake driver has no use for this
    help: remove it, or `driver`
  - field: coldMigration
    when: spec.coldMigration and not spec.image
    error: CobaltCore's image has no SSH server
    help: build an image with `forgec service containerfile nova`, push it, and name it in `image`
  - forEach: "['coldMigration', 'availabilityZone', 'aggregates', 'drain']"
    field: "{{ item }}"
    when: spec[item] not in [none, false] and services.nova is defined and services.nova.namespace != namespace
    error: this needs a Secret of Nova's, which is in the namespace `{{ services.nova.namespace }}`
    help: run Nova in the plane's namespace, or remove this
  - forEach: spec.aggregates or []
    uniqueBy: item.name
    field: aggregates[{{ index }}].name
    error: the aggregate `{{ item.name }}` is listed twice
    help: merge the two
  - forEach: spec.aggregates or []
    field: aggregates[{{ index }}].metadata
    when: "'availability_zone' in item.metadata"
    error: a node has one availability zone, which this pool's own field sets
    help: use `availabilityZone`
  - forEach: spec.aggregates or []
    field: aggregates[{{ index }}].metadata
    values:
      others: >-
        {{ documents | items | map('last') | selectattr('kind', 'eq', kind) | map(attribute='spec.aggregates')
        | select | flatten | selectattr('name', 'eq', item.name) | list }}
    when: others | rejectattr('metadata', 'eq', item.metadata) | list
    error: another pool gives the aggregate `{{ item.name }}` other metadata
    help: write the same metadata in each pool
  # Two selectors are disjoint only if they require different values for the same label.
  - forEach: documents | items | map('last') | selectattr('kind', 'eq', kind) | selectattr('name', 'lt', name)
    field: nodeSelector
    when: >-
      dict(spec.nodeSelector, **item.spec.nodeSelector) == dict(item.spec.nodeSelector, **spec.nodeSelector)
    warning: a node could be in this pool and in `{{ item.documentName }}`, and would then run two nova-computes
    help: select both pools by different values of one label

values:
  real: "{{ spec.driver == 'libvirt' }}"
  nova: "{{ services.nova.exports }}"
  disks: "{{ documents['Ceph/' ~ spec.libvirt.ceph.name].exports.disks if spec.libvirt.ceph else none }}"
  # libvirt needs the key for the instances' own disks, and those for the volumes that they may attach.
  cephClients:
    - {when: disks, extends: disks}
    - forEach: services.cinder.spec.backends | selectattr('ceph') if real and services.cinder is defined else []
      uniqueBy: item.ceph.name
      extends: documents['Ceph/' ~ item.ceph.name].exports.volumes
  hasAggregates: "{{ spec.availabilityZone is not none or spec.aggregates is not none }}"
  aggregates:
    zone-{{ spec.availabilityZone }}: {when: spec.availabilityZone, availability_zone: "{{ spec.availabilityZone }}"}
    "{{ item.name }}": {forEach: "spec.aggregates or []", extends: item.metadata}
  sidecar:
    image: "{{ image }}"
    imagePullPolicy: "{{ imagePullPolicy }}"
    securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
  # The second directory of `config` is /opt/pod.
  scripts: {name: config-1, mountPath: /opt/pod, readOnly: true}
  hostPaths:
    - {name: state, path: /var/lib/nova, type: DirectoryOrCreate}
    - {name: run-libvirt, path: /run/libvirt, type: DirectoryOrCreate}
    - {name: run-ovs, path: /run/openvswitch, type: DirectoryOrCreate}
    - {name: dev, path: /dev, type: Directory}
    - {name: iscsi, path: /etc/iscsi, type: DirectoryOrCreate}
    - {name: nvme, path: /etc/nvme, type: DirectoryOrCreate}
    - {name: multipath, path: /etc/multipath, type: DirectoryOrCreate}
    - {name: multipath-conf, path: /etc/multipath.conf, type: FileOrCreate}
    - {name: cgroup, path: /sys/fs/cgroup, type: Directory}
    - {name: modules, path: /lib/modules, type: Directory}

config:
  /etc/nova/compute.conf.d/nova-compute.conf:
    extends: nova.clients
    DEFAULT:
      state_path: /var/lib/nova
      # A stopping nova-compute waits ten minutes for an idle moment, and Nova needs three more.
      graceful_shutdown_timeout: 780
      compute_driver: "{{ 'libvirt.LibvirtDriver' if real else 'fake.FakeDriverWithoutFakeNodes' }}"
      vif_plugging_is_fatal: "{{ none if real else false }}"
      vif_plugging_timeout: "{{ none if real else 0 }}"
    libvirt:
      when: real
      connection_uri: qemu:///system
      virt_type: "{{ spec.libvirt.virtType or 'kvm' }}"
      cpu_mode: "{{ spec.libvirt.cpuMode }}"
      cpu_models: "{{ spec.libvirt.cpuModels | join(',') if spec.libvirt.cpuModels else none }}"
      images_type: "{{ 'rbd' if disks else spec.libvirt.imagesType }}"
      images_rbd_ceph_conf: "{{ disks and disks.conf }}"
      images_rbd_pool: "{{ disks and disks.pool }}"
      # Nova has Glance copy an image from its other backends to this one, and then clones the copy.
      images_rbd_glance_store_name: "{{ disks and services.glance.exports.cloneableStores[spec.libvirt.ceph.name].id }}"
      rbd_user: "{{ disks and disks.user }}"
      rbd_secret_uuid: "{{ disks and disks.secretUUID }}"
      disk_cachemodes: "{{ 'network=writeback' if cephClients else none }}"
      hw_disk_discard: "{{ disks and 'unmap' }}"
      live_migration_scheme: tls
      live_migration_with_native_tls: true
    os_vif_ovs: {when: real, ovsdb_connection: "unix:/run/openvswitch/db.sock"}
    # nova-compute already runs as root, so it needs neither sudo nor rootwrap.
    "{{ item }}":
      forEach: "['nova_sys_admin', 'privsep_osbrick', 'vif_plug_ovs_privileged'] if real else []"
      helper_command: privsep-helper --config-dir=/etc/nova/compute.conf.d
    oslo_concurrency: {lock_path: /var/lib/nova/tmp}
    vnc: "{{ nova.vnc }}"
  /opt/pod/prepare_node.py: "{{ script('prepare_node.py') }}"
  /opt/pod/nova_compute.py: "{{ script('nova_compute.py') }}"
  /opt/pod/wait_for_chassis.py: "{{ script('wait_for_chassis.py') if real else none }}"
  /opt/pod/ceph_secrets.py: "{{ script('ceph_secrets.py') if cephClients else none }}"
  /opt/pod/ssh.sh: "{{ script('ssh.sh') if spec.coldMigration else none }}"
  /opt/pod/aggregates.py: "{{ script('aggregates.py') if hasAggregates else none }}"
  /opt/pod/openstack_api.py: "{{ script('openstack_api.py') if hasAggregates else none }}"
  /opt/pod/amqp_ready.py: "{{ none if real else script('amqp_ready.py') }}"
protected:
  DEFAULT: [host, my_ip]
  database: [connection]
  api_database: [connection]
  libvirt: [live_migration_inbound_addr]
  vnc: [server_listen, server_proxyclient_address]
# Only the control plane reads these options. A change to them must not restart nova-compute on every node, and the
# control plane's credentials must not reach the nodes.
notInherited:
  - api_database/*
  - cache/*
  - conductor/*
  - cors/*
  - database/*
  - filter_scheduler/*
  - "!filter_scheduler/pci_in_placement"
  - "!filter_scheduler/track_instance_changes"
  - keystone_authtoken/*
  - metrics/*
  - oslo_limit/*
  - oslo_middleware/*
  - oslo_policy/*
  - quota/*
  - scheduler/*
  - wsgi/*
  # The pool's own fields override Nova's options.
  - "{{ 'libvirt/cpu_mode' if spec.libvirt.cpuMode else none }}"
  - "{{ 'libvirt/cpu_models' if spec.libvirt.cpuMode else none }}"
  - "{{ 'libvirt/images_type' if spec.libvirt.imagesType or disks else none }}"
  - "{{ 'libvirt/virt_type' if spec.libvirt.virtType else none }}"

workloads:
  nova-compute:
    container: nova-compute
    launcher:
      - splice: "['python3', '/opt/pod/prepare_node.py', spec.driver]"
      - {when: real, splice: "['python3', '/opt/pod/wait_for_chassis.py']"}
      - {when: cephClients, splice: "['python3', '/opt/pod/ceph_secrets.py']"}
      - {when: spec.coldMigration, splice: "['bash', '/opt/pod/ssh.sh', 'client']"}
    command:
      - splice: "['python3', '/opt/pod/nova_compute.py']"
      - --config-dir=/etc/nova/compute.conf.d
    # The probe looks for a broker connection. On the host network, it would also see those of other programs.
    started: "{{ none if real else ['python3', '/opt/pod/amqp_ready.py'] }}"
    grace: 800
    nodes: {nodeSelector: "{{ spec.nodeSelector }}", tolerations: "{{ spec.tolerations }}", updateStrategy: "{{ spec.updateStrategy }}"}
    memoryPerProcess: 752
    resources: "{{ spec.resources }}"
    env:
      OS_DEFAULT__HOST: {field: spec.nodeName}
      OS_DEFAULT__MY_IP: {field: status.hostIP}
      OS_VNC__SERVER_LISTEN: {field: status.hostIP}
      OS_VNC__SERVER_PROXYCLIENT_ADDRESS: {field: status.hostIP}
      OS_LIBVIRT__LIVE_MIGRATION_INBOUND_ADDR: {field: status.hostIP}
    mounts:
      state: {when: not real, path: /var/lib/nova, emptyDir: {}}
      "{{ item.name }}": {forEach: "hostPaths if real else []", path: "{{ item.path }}", hostPath: {path: "{{ item.path }}", type: "{{ item.type }}"}}
      ceph:
        when: cephClients
        path: /etc/ceph
        projected: {defaultMode: 0440, sources: [{forEach: cephClients, secret: {name: "{{ name }}-ceph-{{ item.secretUUID[:8] }}"}}]}
      ssh: {when: spec.coldMigration, path: /etc/nova-ssh, secret: {secretName: "{{ nova.sshKey }}", defaultMode: 0440}}
    podSpec:
      when: real or hasAggregates
      hostNetwork: "{{ true if real else none }}"
      dnsPolicy: "{{ 'ClusterFirstWithHostNet' if real else none }}"
      volumes: "{{ [{'name': 'run-sshd', 'emptyDir': {'medium': 'Memory'} }] if spec.coldMigration else none }}"
      containers:
        - when: real
          name: nova-compute
          securityContext: {$patch: replace, privileged: true, runAsUser: 0, runAsNonRoot: false}
          volumeMounts:
            # libvirtd on the node must see the volumes that Nova mounts.
            - {name: state, mountPath: /var/lib/nova, mountPropagation: Bidirectional}
            - {name: cgroup, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: modules, mountPath: /lib/modules, readOnly: true}
        # Whoever logs in here can reach only the instances' files.
        - when: spec.coldMigration
          extends: sidecar
          name: sshd
          command: [bash, /opt/pod/ssh.sh, server]
          env: [{name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
          resources: {requests: {cpu: 15m, memory: 32Mi}}
          securityContext:
            extends: sidecar.securityContext
            runAsUser: 0
            runAsNonRoot: false
            capabilities: {drop: [ALL], add: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID, SYS_CHROOT]}
          volumeMounts:
            - "{{ scripts }}"
            - {name: ssh, mountPath: /etc/nova-ssh, readOnly: true}
            - {name: state, mountPath: /var/lib/nova}
            - {name: run-sshd, mountPath: /run}
            - {name: tmp, mountPath: /tmp}
        - when: hasAggregates
          extends: sidecar
          name: aggregates
          command: [python3, /opt/pod/aggregates.py, "{{ services.nova.url.internal }}"]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            # Kubernetes would expand `$(NAME)` in these values.
            - {name: AGGREGATES, value: "{{ aggregates | json | replace('$', '$$') }}"}
            - {name: LOGIN, value: "{{ nova.apiLogin.LOGIN | replace('$', '$$') }}"}
            - {name: LOGIN_PASSWORD, valueFrom: {secretKeyRef: {name: "{{ nova.apiLogin.LOGIN_PASSWORD.secret }}", key: password}}}
          resources: {requests: {cpu: 5m, memory: 64Mi}, limits: {memory: 128Mi}}
          volumeMounts: ["{{ scripts }}"]

jobsRead: []

jobs:
  drain:
    when: spec.drain is not none
    stage: finish
    deadline: 86400
    run: [python3, /opt/forgec/drain.py, "{{ services.nova.url.internal }}", "{{ documentName }}", {splice: spec.drain}]
    env: "{{ nova.apiLogin }}"
    calls: [{service: keystone}, {service: nova}]

manifests:
  - forEach: cephClients
    object:
      apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: "{{ name }}-ceph-{{ item.secretUUID[:8] }}"}
      spec:
        refreshInterval: 5m
        secretStoreRef: "{{ item.store | default(givenSecrets) }}"
        data: [{secretKey: key, remoteRef: "{{ item.remoteRef }}"}]
        target:
          # A running pod may still mount this Secret when the cluster is removed from the spec.
          creationPolicy: Orphan
          template: {data: {extends: item.files, "{{ item.secretUUID }}.secret": "{% raw %}{{ .key | trim }}{% endraw %}"}}

instructions: |
  {% if real -%}
  ### The hypervisors of `{{ documentName }}`

  Unless a `Libvirt` document runs libvirtd for this pool, each of its nodes must run libvirtd itself.
  {%- if (spec.libvirt.virtType or 'kvm') == 'kvm' %} Each node needs KVM.{% endif %}
  {%- endif %}

maintenance:
  none: Nova's own tasks cover what compute nodes write.
