# yaml-language-server: $schema=../../forgec.schema.json
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  # Neither can change once the output is committed.
  name: controlplane
  namespace: openstack
spec:
  openStackRelease: "2026.1"
  sizing:
    profile: Minimal # Standard runs three of everything
  services:
    keystone:
      gateway:
        parentRef: {name: openstack-gw}
        hostname: keystone.example.com
    horizon:
      gateway:
        parentRef: {name: openstack-gw}
        hostname: horizon.example.com
    placement: {}
