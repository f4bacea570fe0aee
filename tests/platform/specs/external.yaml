# Someone else's Keystone, and an account in it.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: theirs, namespace: external}
spec:
  openStackRelease: "2026.1"
  secretStoreRef: {name: company-store}
  korc:
    adminCredential: {domainName: operators, passwordSecretRef: {name: their-admin}}
  services:
    keystone:
      mode: External
      external:
        authURL: https://identity.example.com/v3
        caBundleSecretRef: {name: their-ca}
        catalog: {identityServiceName: keystone}
---
apiVersion: c5c3.io/v1alpha1
kind: KeystoneService
metadata: {name: monitor}
spec:
  controlPlaneRef: {name: theirs}
  account:
    project: {name: monitoring}
    roles: [reader]
