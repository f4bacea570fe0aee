apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
---
apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: KeystoneIdentityBackend
metadata: {name: directory}
spec:
  keystoneRef: {name: cloud-keystone}
  type: LDAP
  domain: {name: staff}
  ldap:
    url: ldaps://ldap.example.com
    suffix: dc=example,dc=com
    bindCredentialsSecretRef: {name: ldap-bind}
    users: {treeDN: "ou=people,dc=example,dc=com", nameAttribute: uid}
