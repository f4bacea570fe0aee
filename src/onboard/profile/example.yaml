# The smallest plane that runs @NAME@. `forgec service check` renders it for each release.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "@OLDEST_SUPPORTED@"
  # infrastructure: {messaging: {}}
  services:
    keystone: {}
    @NAME@: {}
