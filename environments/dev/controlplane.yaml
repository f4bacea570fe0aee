# The smallest useful plane: one Keystone, reachable inside the cluster.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  name: dev
  namespace: openstack-dev
spec:
  openStackRelease: "2026.2"
  sizing:
    profile: Minimal
  services:
    keystone: {}
