# Servers that exist already, and every Secret and ConfigMap that a user can bring.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: adopted, namespace: legacy}
spec:
  openStackRelease: "2026.2"
  infrastructure:
    database: {host: db.example.com, port: 3307, secretRef: {name: db-login}}
    cache: {servers: ["cache-1.example.com:11211", "cache-2.example.com:11211"]}
  korc:
    adminCredential:
      passwordSecretRef: {name: administrator, key: pass.word}
  globalPolicyOverrides:
    configMapRef: {name: house-rules}
    rules: {default: "role:admin"}
  sizing:
    placement:
      api:
        autoscaling:
          minReplicas: 1
          maxReplicas: 4
          targetMemoryUtilization: 80
          behavior:
            scaleDown: {selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
  services:
    keystone:
      fernet: {rotationSchedule: "@daily"}
      trustFlush: {schedule: "5/20 1-4 ? jan-jun Mon,fri"}
    placement: {}
    horizon:
      secretKeyRef: {name: django}
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  monitoring: {}
  openBao: {kvMount: teams/cloud, authMount: legacy-cluster}
  upgrade:
    holdBeforeContract: true
    services:
      keystone: {adopt: "2026.1", rerun: 2}
