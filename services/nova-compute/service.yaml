apiVersion: forgec.dev/v1alpha1
summary: Runs instances, on each node of a pool.
requires: [nova]
document: {apiVersion: nova.openstack.c5c3.io/v1alpha1, kind: NovaCompute, suffix: -nova-compute, follows: nova}
messaging: true

exports:
  pool: true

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
  # Two selectors are disjoint only if they require different values for the same label.
  - forEach: documents | items | map('last') | selectattr('exports.pool', 'defined') | selectattr('name', 'lt', name)
    field: nodeSelector
    when: >-
      dict(spec.nodeSelector, **item.spec.nodeSelector) == dict(item.spec.nodeSelector, **spec.nodeSelector)
    warning: a node could be in this pool and in `{{ item.documentName }}`, and would then run two nova-computes
    help: select both pools by different values of one label

values:
  nova: "{{ services.nova.exports }}"
  real: "{{ spec.driver == 'libvirt' }}"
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
      compute_driver: "{{ 'libvirt.LibvirtDriver' if real else 'fake.FakeDriverWithoutFakeNodes' }}"
      vif_plugging_is_fatal: "{{ none if real else false }}"
      vif_plugging_timeout: "{{ none if real else 0 }}"
    libvirt:
      when: real
      connection_uri: qemu:///system
      virt_type: "{{ spec.libvirt.virtType or 'kvm' }}"
      cpu_mode: "{{ spec.libvirt.cpuMode }}"
      cpu_models: "{{ spec.libvirt.cpuModels | join(',') if spec.libvirt.cpuModels else none }}"
      images_type: "{{ spec.libvirt.imagesType }}"
      live_migration_scheme: tls
      live_migration_with_native_tls: true
    os_vif_ovs: {when: real, ovsdb_connection: "unix:/run/openvswitch/db.sock"}
    oslo_concurrency: {lock_path: /var/lib/nova/tmp}
    vnc: "{{ nova.vnc }}"
  /opt/pod/prepare_node.py: "{{ script('prepare_node.py') }}"
  /opt/pod/wait_for_chassis.py: "{{ script('wait_for_chassis.py') if real else none }}"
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
  - "{{ 'libvirt/images_type' if spec.libvirt.imagesType else none }}"
  - "{{ 'libvirt/virt_type' if spec.libvirt.virtType else none }}"

workloads:
  nova-compute:
    container: nova-compute
    launcher: >-
      {{ ['python3', '/opt/pod/prepare_node.py', spec.driver] + (['python3', '/opt/pod/wait_for_chassis.py'] if real else []) }}
    command: [nova-compute, --config-dir=/etc/nova/compute.conf.d]
    # The probe looks for a broker connection. On the host network, it would also see those of other programs.
    started: "{{ none if real else ['python3', '/opt/pod/amqp_ready.py'] }}"
    grace: 200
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
    podSpec:
      when: real
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: nova-compute
          securityContext: {$patch: replace, privileged: true, runAsUser: 0, runAsNonRoot: false}
          volumeMounts:
            # libvirtd on the node must see the volumes that Nova mounts.
            - {name: state, mountPath: /var/lib/nova, mountPropagation: Bidirectional}
            - {name: cgroup, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: modules, mountPath: /lib/modules, readOnly: true}

maintenance:
  none: Nova's own tasks cover what compute nodes write.
