# The eight core services, with images on S3, volumes on NFS, and hypervisors that run their own libvirtd.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  name: cloud
  namespace: openstack
spec:
  openStackRelease: "2026.1"
  region: eu-1
  infrastructure:
    messaging: {}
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
        - name: main
          type: S3
          isDefault: true
          s3:
            endpoint: https://s3.example.com
            bucket: images
            credentialsSecretRef: {name: image-bucket}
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
        - name: filer
          type: NFS
          nfs: {server: nfs.example.com, path: /volumes}
      backupBackend:
        name: archive
        type: NFS
        nfs: {server: nfs.example.com, path: /backups}
