apiVersion: forgec.dev/v1alpha1
summary: Open vSwitch and ovn-controller, on each node that carries virtual networks.
image: ovn:26.03.2
document: {apiVersion: ovn.openstack.c5c3.io/v1alpha1, kind: OVNChassis}

rules:
  - field: centralRef.name
    when: ('OVNCentral/' ~ spec.centralRef.name) not in documents
    error: there is no OVNCentral named `{{ spec.centralRef.name }}`
    help: add that document to the environment, or name one that it has

values:
  central: "{{ documents['OVNCentral/' ~ spec.centralRef.name].exports }}"
  nodes: {nodeSelector: "{{ spec.nodeSelector }}", tolerations: "{{ spec.tolerations }}", updateStrategy: "{{ spec.updateStrategy }}"}
  datapath: "{{ 'netdev' if spec.ovs.datapath == 'userspace' else 'system' }}"
  # There are no limits, because the node's networks fail if a daemon is killed for using too much memory.
  modest: {requests: {cpu: 50m, memory: 128Mi}}
  sockets:
    run-ovs: {path: /run/openvswitch, hostPath: {path: /run/openvswitch, type: DirectoryOrCreate}}
    run-ovn: {path: /run/ovn, hostPath: {path: /run/ovn, type: DirectoryOrCreate}}
  sidecar:
    image: "{{ image }}"
    imagePullPolicy: "{{ imagePullPolicy }}"
    resources: {requests: {cpu: 15m, memory: 32Mi}}
    securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
    volumeMounts:
      - {name: config, mountPath: /opt/pod, readOnly: true}
      - {name: run-ovs, mountPath: /run/openvswitch}
      - {name: run-ovn, mountPath: /run/ovn}
      - {name: tmp, mountPath: /tmp}

config:
  /opt/pod/node.sh: "{{ script('node.sh') }}"

workloads:
  ovs:
    container: ovs-vswitchd
    command: [bash, /opt/pod/node.sh, switch, "{{ spec.ovs.revalidatorThreads | string }}", "{{ datapath }}"]
    started: [ovs-appctl, -t, /run/openvswitch/ovs-vswitchd.ctl, version]
    nodes: "{{ nodes }}"
    resources: "{{ spec.ovs.resources or modest }}"
    mounts: "{{ sockets }}"
    podSpec:
      hostNetwork: true
      volumes: [{name: modules, hostPath: {path: /lib/modules}}]
      initContainers:
        - extends: sidecar
          name: host-prepare
          command: [bash, /opt/pod/node.sh, prepare, "{{ datapath }}"]
          securityContext: {privileged: true, runAsUser: 0, runAsNonRoot: false}
          volumeMounts: "{{ sidecar.volumeMounts + [{'name': 'modules', 'mountPath': '/lib/modules', 'readOnly': true}] }}"
      containers:
        # This container is root without the usual capabilities, so it can open the sockets only through the pod's
        # group.
        - name: ovs-vswitchd
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            capabilities: {add: [NET_ADMIN, NET_RAW, SYS_NICE]}
            # The userspace datapath opens /dev/net/tun.
            privileged: "{{ true if datapath == 'netdev' else none }}"
            allowPrivilegeEscalation: "{{ true if datapath == 'netdev' else none }}"
          # `--cleanup` is left out, so the kernel keeps forwarding packets until the next daemon starts.
          lifecycle: {preStop: {exec: {command: [ovs-appctl, -t, /run/openvswitch/ovs-vswitchd.ctl, exit]}}}
        - extends: sidecar
          name: ovsdb-server
          command: [bash, /opt/pod/node.sh, database]
          lifecycle: {preStop: {exec: {command: [ovs-appctl, -t, /run/openvswitch/ovsdb-server.ctl, exit]}}}

  # A pod cannot read its node's labels, so the gateway nodes have a separate DaemonSet.
  "{{ item }}":
    forEach: "['ovn-controller'] + (['ovn-gateway'] if spec.gateway else [])"
    container: ovn-controller
    command: [bash, /opt/pod/node.sh, controller]
    started: [bash, /opt/pod/node.sh, connected]
    nodes:
      extends: nodes
      nodeSelector: "{{ dict(spec.nodeSelector, **spec.gateway.nodeSelector) if item == 'ovn-gateway' else spec.nodeSelector }}"
    resources: "{{ spec.controller.resources or modest }}"
    env:
      NODE_NAME: {field: spec.nodeName}
      NODE_IP: {field: status.hostIP}
      REMOTE: "{{ central.relay or central.sb }}"
      PROBE_INTERVAL: "{{ spec.remoteProbeIntervalMs | string }}"
      DATAPATH: "{{ datapath }}"
      ENCAP_TYPE: "{{ spec.encapType }}"
      BRIDGE_MAPPINGS: >-
        {% for mapping in spec.bridgeMappings %}{{ mapping.physicalNetwork }}:{{ mapping.bridge }}{{
        '' if loop.last else ',' }}{% endfor %}
      CMS_OPTIONS: "{{ 'enable-chassis-as-gw' if item == 'ovn-gateway' else '' }}"
    mounts:
      extends: sockets
      tls: {path: /etc/ovn/tls, secret: {secretName: "{{ central.clientSecret }}", defaultMode: 0440}}
    podSpec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      affinity:
        when: spec.gateway and item == 'ovn-controller'
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - forEach: spec.gateway.nodeSelector | items
                matchExpressions: [{key: "{{ item[0] }}", operator: NotIn, values: ["{{ item[1] }}"]}]
      containers:
        - name: ovn-controller
          securityContext: {runAsUser: 0, runAsNonRoot: false, capabilities: {add: [NET_ADMIN, NET_RAW]}}
          # With `--restart`, the flows and the chassis's row in the database are kept.
          lifecycle: {preStop: {exec: {command: [ovn-appctl, -t, /run/ovn/ovn-controller.ctl, exit, --restart]}}}

maintenance:
  none: A chassis keeps no state of its own.
