# Services in namespaces of their own and on another cluster, with TLS, a mirror and NetworkPolicies.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: far, namespace: placed}
spec:
  openStackRelease: "2026.1"
  regionDescription: The first region
  korc:
    serviceRegistrations: {allowedNamespaces: [placed-tenant]}
  infrastructure:
    messaging: {}
    database:
      tls:
        mode: verify-full
        caBundleSecretRef: {name: database-ca}
        clientCertSecretRef: {name: far-keystone-db-client}
  services:
    keystone:
      namespace: {name: placed-identity}
      gateway:
        parentRef: {name: public, namespace: gateways}
        hostname: identity.example.com
    glance:
      namespace: {name: placed-images, lifecycle: External}
      targetClusterRef: {name: edge}
      publicEndpoint: https://images.example.com
      backends:
        - name: main
          type: S3
          isDefault: true
          s3: {endpoint: "https://s3.example.com:9000", bucket: images, credentialsSecretRef: {name: bucket}}
      importFiltering:
        disallowedHosts: [intranet.example.com]
      importPlugins:
        decompression: {}
        conversion: {outputFormat: qcow2}
        injectMetadata:
          properties: {origin: imported}
      staging: {sizeLimit: 50Gi}
      imageCache: {sizeLimit: 20Gi}
      quotas: {imageSizeTotal: 100Gi}
    barbican:
      dedicatedBackingServices:
        database: {replicas: 1}
        cache: {replicas: 1}
      secretStore:
        external:
          url: https://vault.example.com:8200
          credentialsSecretRef: {name: approle}
          caBundleSecretRef: {name: vault-ca}
    cinder:
      namespace: {name: placed-volumes}
      backends:
        - name: pool
          type: RBD
          rbd: {pool: volumes, user: cinder, monitors: [ceph.example.com], networks: [10.9.0.0/16], keySecretRef: {name: ceph}}
      backupBackend:
        name: archive
        type: RBD
        rbd: {pool: backups, user: backup, monitors: [ceph.example.com], networks: [10.8.0.0/16], keySecretRef: {name: ceph}}
    horizon:
      publicEndpoint: https://dashboard.example.com
      dedicatedBackingServices:
        cache: {replicas: 1}
      session: {backend: Cache}
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  targetClusters:
    edge: {openBaoAddress: "https://bao.example.com"}
  networkPolicies:
    ingress:
      - ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}
  images:
    mirror: mirror.example.com/cloud
    pullSecrets: [{name: mirror}]
    digests:
      ghcr.io/c5c3/keystone:2026.1: sha256:1111111111111111111111111111111111111111111111111111111111111111
    servers:
      database: mariadb:11.4.5
      databaseAgent: ghcr.io/mariadb-operator/mariadb-operator:0.38.1
      cache: memcached:1.6
      messaging: rabbitmq:4.1-management
---
apiVersion: c5c3.io/v1alpha1
kind: KeystoneService
metadata: {name: billing, namespace: placed-tenant}
spec:
  controlPlaneRef: {name: far, namespace: placed}
  catalog:
    serviceType: rating
    endpoints: [{interface: public, url: "https://billing.example.com"}]
  account:
    project: {name: billing, create: true}
    roles: [reader]
