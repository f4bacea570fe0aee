# A cloud on one node.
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
  infrastructure:
    messaging: {}
  services:
    keystone:
      gateway: {parentRef: &gateway {name: openstack-gw}, hostname: keystone.example.com}
    horizon:
      gateway: {parentRef: *gateway, hostname: horizon.example.com}
    placement:
      gateway: {parentRef: *gateway, hostname: placement.example.com}
    glance:
      gateway: {parentRef: *gateway, hostname: glance.example.com}
      backends:
        - name: images
          type: S3
          isDefault: true
          s3: {endpoint: "https://s3.example.com", bucket: images, credentialsSecretRef: {name: image-bucket}}
    neutron:
      gateway: {parentRef: *gateway, hostname: neutron.example.com}
      ovn:
        centralRef: {name: ovn}
    nova:
      gateway: {parentRef: *gateway, hostname: nova.example.com}
      consoleProxy:
        gateway: {parentRef: *gateway, hostname: console.example.com}
