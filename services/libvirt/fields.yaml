required: [poolRef, image]
properties:
  poolRef:
    description: The `NovaCompute` document on whose nodes libvirtd runs. Those nodes must not run a libvirtd of their own.
    x-shape: NameRef
    x-guarded: the instances on the old pool's nodes could no longer be managed
  resources:
    description: >-
      The resource requests and limits of the pods. The instances do not count towards them. By default, a pod requests
      `50m` of CPU and `256Mi` of memory, and has no limits.
    x-shape: Resources
    x-safe: true
