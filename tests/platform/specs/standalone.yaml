# A Keystone alone, which is given every password and so reads nothing from OpenBao through External Secrets.
apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: Keystone
metadata: {name: login, namespace: standalone}
spec:
  image: {repository: ghcr.io/c5c3/keystone, tag: "2026.1"}
  database: {clusterRef: {name: sql}, database: keystone, secretRef: {name: login-database}}
  cache: {clusterRef: {name: cache}}
  bootstrap: {adminPasswordSecretRef: {name: login-admin}}
