# Settings that the ControlPlane has no place for. Each has a default.
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  flux:
    namespace: flux-system
    sourceRef: {kind: GitRepository, name: flux-system}
    # path: clouds    # this project's folder in its repository, unless that is the top
  platform:
    leaveOut: [] # the parts that the cluster already has, such as cert-manager
    openBaoReplicas: 1
