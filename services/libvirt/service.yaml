apiVersion: forgec.dev/v1alpha1
summary: Runs libvirtd on the nodes of a compute pool, with certificates for live migration.
requires: [nova]
document: {apiVersion: compute.forgec.dev/v1alpha1, kind: Libvirt, suffix: -libvirt}
systemPackages: [libvirt-daemon, libvirt-daemon-driver-qemu, libvirt-clients, qemu-system-x86, qemu-block-extra,
                 qemu-utils, ovmf, dmidecode, iproute2, openssl]

rules:
  - field: poolRef.name
    when: ('NovaCompute/' ~ spec.poolRef.name) not in documents
    error: there is no NovaCompute named `{{ spec.poolRef.name }}`
    help: add that document to the environment, or name one that it has
  - field: poolRef.name
    when: pool.driver == 'fake'
    error: this pool has the fake driver, which does not use libvirt
    help: remove this document, or the pool's `driver`
  - forEach: documents | items | map('last') | selectattr('kind', 'eq', kind) | selectattr('name', 'lt', name)
    field: poolRef.name
    when: item.spec.poolRef.name == spec.poolRef.name
    error: "`{{ item.documentName }}` already runs libvirtd for this pool"
    help: remove one of the two
  - field: ""
    when: services.nova.namespace != namespace
    error: Nova issues the certificates in its own namespace, `{{ services.nova.namespace }}`, where these pods cannot read them
    help: run Nova in the plane's namespace, or run libvirtd on the nodes yourself

values:
  pool: "{{ documents['NovaCompute/' ~ spec.poolRef.name].spec }}"
  # Instances outlive the pod, so all that they and libvirtd keep is on the node.
  hostPaths:
    - {name: run, path: /run/libvirt, source: /run/libvirt}
    - {name: lib, path: /var/lib/libvirt, source: /var/lib/libvirt}
    - {name: etc, path: /etc/libvirt, source: /var/lib/libvirt/etc}
    - {name: log, path: /var/log/libvirt, source: /var/log/libvirt}
    - {name: nova, path: /var/lib/nova, source: /var/lib/nova}
    - {name: dev, path: /dev, source: /dev}
    - {name: cgroup, path: /sys/fs/cgroup, source: /sys/fs/cgroup}
  node: [{name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]

config:
  /opt/pod/libvirtd.sh: "{{ script('libvirtd.sh') }}"

workloads:
  libvirtd:
    container: libvirtd
    command: [bash, /opt/pod/libvirtd.sh, run]
    started: [virsh, --connect=qemu:///system, version, --daemon]
    nodes: {nodeSelector: "{{ pool.nodeSelector }}", tolerations: "{{ pool.tolerations }}"}
    resources: "{{ spec.resources or {'requests': {'cpu': '50m', 'memory': '256Mi'} } }}"
    env: {NODE_NAME: {field: spec.nodeName}, NODE_IP: {field: status.hostIP}, VNC_TLS: "{{ '1' if tls.used else '0' }}"}
    mounts:
      "{{ item.name }}": {forEach: hostPaths, path: "{{ item.path }}", hostPath: {path: "{{ item.source }}", type: DirectoryOrCreate}}
    podSpec:
      hostNetwork: true
      # In a PID namespace of the pod's own, the instances would end with libvirtd.
      hostPID: true
      volumes: [{name: ca, secret: {secretName: "{{ services.nova.exports.libvirtCA }}", defaultMode: 0440}}]
      initContainers:
        # Only this container sees the key of the CA.
        - name: certificate
          image: "{{ image }}"
          imagePullPolicy: "{{ imagePullPolicy }}"
          command: [bash, /opt/pod/libvirtd.sh, issue]
          env: "{{ node }}"
          resources: {requests: {cpu: 15m, memory: 32Mi}}
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /opt/pod, readOnly: true}
            - {name: ca, mountPath: /etc/libvirt-ca, readOnly: true}
            - {name: run, mountPath: /run/libvirt}
      containers:
        - name: libvirtd
          securityContext: {$patch: replace, privileged: true, runAsUser: 0, runAsNonRoot: false}
          # Nova mounts NFS exports below this directory.
          volumeMounts: [{name: nova, mountPath: /var/lib/nova, mountPropagation: HostToContainer}]

maintenance:
  none: libvirt deletes an instance's files along with the instance.
