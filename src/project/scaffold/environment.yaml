# yaml-language-server: $schema=../../forgec.schema.json
# Settings that the ControlPlane has no place for. These are the defaults, so this file is optional.
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  flux:
    namespace: flux-system
    sourceRef: {kind: GitRepository, name: flux-system}
    # path: clouds    # if this project is not at the top of its repository
  openBao:
    address: https://openbao.shared-services.svc:8200
