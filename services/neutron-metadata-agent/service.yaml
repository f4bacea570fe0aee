apiVersion: forgec.dev/v1alpha1
summary: Carries instances' metadata requests from each chassis to Nova.
image: neutron
requires: [neutron]
document: {apiVersion: neutron.openstack.c5c3.io/v1alpha1, kind: NeutronMetadataAgent, suffix: -metadata-agent, follows: neutron}

rules:
  - field: chassisRef.name
    when: ('OVNChassis/' ~ spec.chassisRef.name) not in documents
    error: there is no OVNChassis named `{{ spec.chassisRef.name }}`
    help: add that document to the environment, or name one that it has
  - forEach: "['host', 'sharedSecretRef']"
    field: novaMetadata.{{ item }}
    when: services.nova is undefined and not spec.novaMetadata[item]
    error: without Nova in the plane, `{{ item }}` has no default
    help: set it, or add `nova` under the ControlPlane's `spec.services`
  - field: novaMetadata.protocol
    when: tls.used and not nova.host and nova.protocol == 'https'
    warning: this has no effect, since the agent reaches the plane's own Nova with TLS anyway
    help: remove it, or set `host`
  - field: novaMetadata.caBundleSecretRef
    when: tls.used and not nova.host and nova.caBundleSecretRef
    warning: this has no effect, since the plane's own Nova has a certificate from the plane's CA
    help: remove it, or set `host`

values:
  chassis: "{{ documents['OVNChassis/' ~ spec.chassisRef.name].spec }}"
  central: "{{ documents['OVNCentral/' ~ chassis.centralRef.name].exports }}"
  nova: "{{ spec.novaMetadata }}"

config:
  /etc/neutron/metadata_agent.conf:
    DEFAULT:
      state_path: /var/lib/neutron
      metadata_workers: "{{ spec.metadataWorkers }}"
      nova_metadata_host: "{{ nova.host or services.nova.exports.metadataHost }}"
      nova_metadata_port: "{{ nova.port }}"
      nova_metadata_protocol: "{{ 'https' if tls.used and not nova.host else nova.protocol }}"
      auth_ca_cert: "{{ '/etc/nova-metadata-ca/ca.crt' if nova.caBundleSecretRef and (nova.host or not tls.used) else none }}"
      metadata_proxy_shared_secret: >-
        {{ {'secret': nova.sharedSecretRef.name, 'key': nova.sharedSecretRef.key or 'shared_secret'}
        if nova.sharedSecretRef else services.nova.exports.metadataSecret }}
    # The agent already runs as root, and sudo would remove the image's programs from PATH.
    agent: {root_helper: env}
    oslo_concurrency: {lock_path: /var/lib/neutron/lock}
    ovs: {ovsdb_connection: "unix:/run/openvswitch/db.sock"}
    ovn: {ovn_sb_private_key: /etc/ovn/tls/tls.key, ovn_sb_certificate: /etc/ovn/tls/tls.crt, ovn_sb_ca_cert: /etc/ovn/tls/ca.crt}
  /opt/pod/resolve_ovn.py: "{{ script('resolve_ovn.py') }}"
  /opt/pod/wait_for_chassis.py: "{{ script('wait_for_chassis.py') }}"
protected:
  ovn: [ovn_sb_connection, ovn_sb_private_key, ovn_sb_certificate, ovn_sb_ca_cert]
# Only the Neutron server reads these options. A change to them must not restart the agent on every node, and the
# server's credentials must not reach the nodes.
notInherited:
  - DEFAULT/service_plugins
  - cache/*
  - cors/*
  - database/*
  - designate/*
  - ironic/*
  - keystone_authtoken/*
  - ml2*
  - nova/*
  - oslo_messaging*
  - oslo_middleware/*
  - oslo_policy/*
  - placement/*
  - quotas/*
  - service_providers/*

workloads:
  metadata-agent:
    container: metadata-agent
    launcher: [python3, /opt/pod/wait_for_chassis.py, python3, /opt/pod/resolve_ovn.py]
    command: [neutron-ovn-metadata-agent, --config-file=/etc/neutron/metadata_agent.conf]
    started: [test, -S, /var/lib/neutron/metadata_proxy]
    nodes: {nodeSelector: "{{ chassis.nodeSelector }}", tolerations: "{{ chassis.tolerations }}"}
    memoryPerProcess: 2032
    resources: "{{ spec.resources }}"
    env: {OS_OVN__OVN_SB_CONNECTION: "{{ central.relay or central.sb }}"}
    mounts:
      state: {path: /var/lib/neutron, emptyDir: {}}
      run-ovs: {path: /run/openvswitch, hostPath: {path: /run/openvswitch, type: DirectoryOrCreate}}
      netns: {path: /run/netns, hostPath: {path: /run/netns, type: DirectoryOrCreate}}
      ovn-tls: {path: /etc/ovn/tls, secret: {secretName: "{{ central.clientSecret }}", defaultMode: 0440}}
      nova-ca:
        when: nova.caBundleSecretRef
        path: /etc/nova-metadata-ca
        secret:
          secretName: "{{ nova.caBundleSecretRef.name }}"
          items: [{key: "{{ nova.caBundleSecretRef.key or 'ca.crt' }}", path: ca.crt}]
    podSpec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: metadata-agent
          securityContext: {$patch: replace, privileged: true, runAsUser: 0, runAsNonRoot: false}
          volumeMounts: [{name: netns, mountPath: /run/netns, mountPropagation: Bidirectional}]

maintenance:
  none: The agent keeps no state of its own.
