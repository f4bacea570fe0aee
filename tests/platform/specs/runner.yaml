# The runner with all that it can do, over two namespaces.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: watched, namespace: watched}
spec:
  openStackRelease: "2026.1"
  infrastructure:
    database: {credentialsMode: Dynamic}
  services:
    keystone: {passwordRotation: {enabled: true}}
    horizon: {}
    placement: {namespace: {name: watched-placement}}
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  runner: {image: {repository: registry.example.com/upgrade-runner, tag: "0.1.0"}}
  monitoring: {}
  networkPolicies: {}
