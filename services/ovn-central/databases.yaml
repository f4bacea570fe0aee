# The two Raft clusters. Kubernetes keeps the claims of a deleted StatefulSet, so pruning it loses no data.
manifests:
  - forEach: databases
    object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ item.name }}-server"}
      spec:
        extends: exports.clientCertificate
        secretName: "{{ item.name }}-server"
        commonName: ovn-{{ item.key }}
        usages: [digital signature, server auth, client auth]
        dnsNames: ["{{ item.name }}.{{ namespace }}.svc.cluster.local", "*.{{ item.name }}.{{ namespace }}.svc.cluster.local"]

  # Members must find each other before any of them is ready.
  - forEach: databases
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: "{{ item.name }}"}
      spec:
        clusterIP: None
        publishNotReadyAddresses: true
        selector: &labels
          app.kubernetes.io/name: ovn-central
          app.kubernetes.io/instance: "{{ name }}"
          app.kubernetes.io/component: "{{ item.key }}"
        ports:
          - {name: client, port: "{{ item.port }}", protocol: TCP}
          - {name: raft, port: "{{ item.raft }}", protocol: TCP}

  # A client has to reach the leader, so each member has an address that stays the same when its pod is replaced.
  - forEach: members
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: "{{ item.of.name }}-{{ item.number }}"}
      spec:
        type: "{{ 'NodePort' if item.of.spec.externallyReachable else 'ClusterIP' }}"
        selector: {statefulset.kubernetes.io/pod-name: "{{ item.of.name }}-{{ item.number }}"}
        ports:
          - port: "{{ item.of.port }}"
            protocol: TCP
            nodePort: >-
              {{ (item.of.spec.nodePortBase or item.of.nodePort) + item.number if item.of.spec.externallyReachable else none }}

  - forEach: databases
    stage: serve
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: "{{ item.name }}"}
      spec: {maxUnavailable: 1, selector: {matchLabels: *labels}}

  - forEach: databases
    stage: serve
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: "{{ item.name }}"}
      spec:
        serviceName: "{{ item.name }}"
        replicas: "{{ item.spec.replicas }}"
        # The pods must start in parallel, because after an outage no member is ready until a majority is running.
        podManagementPolicy: Parallel
        selector: {matchLabels: *labels}
        volumeClaimTemplates:
          - apiVersion: v1
            kind: PersistentVolumeClaim
            metadata: {name: db}
            spec:
              accessModes: [ReadWriteOnce]
              storageClassName: "{{ item.spec.storage.storageClassName }}"
              resources: {requests: {storage: "{{ item.spec.storage.size }}"}}
        template:
          metadata: {labels: *labels}
          spec:
            automountServiceAccountToken: false
            enableServiceLinks: false
            nodeSelector: "{{ plane.placement.nodeSelector or none }}"
            tolerations: "{{ plane.placement.tolerations or none }}"
            priorityClassName: "{{ plane.placement.priorityClassName or none }}"
            terminationGracePeriodSeconds: 300
            securityContext:
              runAsUser: 42424
              runAsGroup: 42424
              fsGroup: 42424
              runAsNonRoot: true
              seccompProfile: {type: RuntimeDefault}
            topologySpreadConstraints:
              - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: *labels}}
            containers:
              - name: ovsdb
                image: "{{ image }}"
                imagePullPolicy: "{{ imagePullPolicy }}"
                command: [bash, /opt/pod/database.sh, run]
                env:
                  - {name: DB, value: "{{ item.key }}"}
                  - {name: DOMAIN, value: "{{ item.name }}.{{ namespace }}.svc.cluster.local"}
                  - {name: MEMBERS, value: "{{ item.spec.replicas | string }}"}
                  - {name: PORT, value: "{{ item.port | string }}"}
                  - {name: ELECTION_TIMER, value: "{{ item.spec.electionTimerMs | string }}"}
                  - {name: INACTIVITY_PROBE, value: "{{ item.spec.inactivityProbeMs | string }}"}
                ports:
                  - {name: client, containerPort: "{{ item.port }}", protocol: TCP}
                  - {name: raft, containerPort: "{{ item.raft }}", protocol: TCP}
                readinessProbe: {exec: {command: [bash, /opt/pod/database.sh, ready]}, periodSeconds: 10, timeoutSeconds: 8}
                lifecycle:
                  preStop: {exec: {command: [ovs-appctl, -t, "/var/run/ovn/ovn{{ item.key }}_db.ctl", exit]}}
                # There is no limit by default, because memory use grows with the number of ports.
                resources: "{{ item.spec.resources or {'requests': {'cpu': '50m', 'memory': '128Mi'} } }}"
                securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
                volumeMounts:
                  - {name: db, mountPath: /var/lib/ovn}
                  - {name: run, mountPath: /var/run/ovn}
                  - {name: log, mountPath: /var/log/ovn}
                  - {name: tmp, mountPath: /tmp}
                  - {name: tls, mountPath: /etc/ovn/tls, readOnly: true}
                  - {name: config, mountPath: /opt/pod, readOnly: true}
              - when: monitoring
                name: exporter
                image: "{{ spec.exporterImage }}"
                command: [/app/openstack-network-exporter]
                env: [{name: OPENSTACK_NETWORK_EXPORTER_YAML, value: /opt/pod/exporter.yaml}]
                ports: [{name: metrics, containerPort: 1981, protocol: TCP}]
                resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 128Mi}}
                securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
                volumeMounts:
                  - {name: run, mountPath: /run/ovn}
                  - {name: config, mountPath: /opt/pod, readOnly: true}
            volumes:
              - {name: run, emptyDir: {}}
              - {name: log, emptyDir: {}}
              - {name: tmp, emptyDir: {}}
              - {name: tls, secret: {secretName: "{{ item.name }}-server", defaultMode: 0440}}
              - {name: config, configMap: {name: "{{ name }}-config"}}
