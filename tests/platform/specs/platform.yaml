# Every part of the platform, from a mirror that needs a login.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud, namespace: openstack}
spec:
  openStackRelease: "2026.1"
  infrastructure:
    messaging: {}
  sizing:
    keystone:
      api:
        verticalAutoscaling: {updateMode: "Off"}
  services:
    keystone:
      gateway: {parentRef: {name: public, namespace: gateways, sectionName: identity}, hostname: identity.example.com}
    barbican:
      secretStore: {dedicated: {}}
    heat:
      gateway: {parentRef: {name: public, namespace: gateways}, hostname: heat.example.com}
      image: {repository: registry.example.com/heat, tag: "2026.1"}
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  platform: {}
  monitoring: {}
  images:
    mirror: mirror.example.com:5000/cloud
    pullSecrets: [{name: mirror}]
    servers: {messaging: "rabbitmq:4.2", secretStore: "openbao/openbao:2.6.2", secretStoreInit: "ghcr.io/dc-tec/openbao-init:0.4.2"}
