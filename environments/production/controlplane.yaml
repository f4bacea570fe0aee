# A cloud on Ceph, with three replicas of each API, a Galera cluster, and routes on a shared Gateway.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  name: cloud
  namespace: openstack
spec:
  openStackRelease: "2026.1"
  region: eu-1
  infrastructure:
    database: {storageClassName: fast-local}
    messaging: {storageClassName: fast-local}
  sizing:
    profile: Standard
    database:
      resources:
        requests: {cpu: "1", memory: 4Gi}
        limits: {memory: 4Gi}
    keystone:
      api:
        autoscaling: {maxReplicas: 8, targetCPUUtilization: 70}
        resources:
          requests: {cpu: 500m}
  services:
    keystone:
      gateway:
        parentRef: &gateway {name: public, namespace: gateways}
        hostname: identity.cloud.example.com
      rotationInterval: 24h
      extraConfig:
        security_compliance: {lockout_failure_attempts: "6", lockout_duration: "900"}
    glance:
      gateway:
        parentRef: *gateway
        hostname: image.cloud.example.com
      backends:
        - {name: ceph, type: RBD, isDefault: true, ceph: {name: main}}
      policyOverrides:
        rules:
          communitize_image: role:admin
    placement:
      gateway:
        parentRef: *gateway
        hostname: placement.cloud.example.com
    barbican:
      gateway:
        parentRef: *gateway
        hostname: key-manager.cloud.example.com
      secretStore:
        dedicated: {}
        storage: {storageClassName: fast-local}
    horizon:
      gateway:
        parentRef: *gateway
        hostname: dashboard.cloud.example.com
      extraConfig:
        SESSION_TIMEOUT: 3600
    neutron:
      gateway:
        parentRef: *gateway
        hostname: network.cloud.example.com
      ovn:
        centralRef: {name: ovn}
      physicalNetworks:
        - {name: public, flat: true}
        - {name: datacenter, vlanRanges: [{from: 100, to: 199}]}
      providerNetworks:
        - {name: public, physicalNetwork: public, external: true}
        - {name: office, physicalNetwork: datacenter, vlan: 100, shared: true}
      distributedFloatingIPs: true
      dnsServers: [192.0.2.53]
      ovnDBSync: {}
    nova:
      gateway:
        parentRef: *gateway
        hostname: compute.cloud.example.com
      consoleProxy:
        gateway:
          parentRef: *gateway
          hostname: console.cloud.example.com
    cinder:
      gateway:
        parentRef: *gateway
        hostname: volume.cloud.example.com
      backends:
        - {name: ceph, type: RBD, ceph: {name: main}}
      backupBackend: {name: ceph, type: RBD, ceph: {name: main}}
    designate:
      gateway:
        parentRef: *gateway
        hostname: dns.cloud.example.com
      # Nobody publishes this image. Build it with `forgec service containerfile designate`.
      image: {repository: registry.example.com/openstack/designate, tag: "2026.1"}
      nameServers: [ns1.example.com]
      powerDNS:
        - {address: 192.0.2.54, apiURL: "https://ns1.example.com:8081", apiKeySecretRef: {name: powerdns}}
      transferAddress: 192.0.2.55
