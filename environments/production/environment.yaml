apiVersion: forgec.dev/v1alpha1
kind: Environment
metadata:
  name: production
spec:
  backup:
    s3:
      endpoint: https://s3.example.com
      bucket: database-backups
      credentialsSecretRef: {name: backup-bucket}
  monitoring:
    labels: {release: prometheus}
    runbookURL: https://git.example.com/cloud/blob/main/out/production/RUNBOOKS.md
  logs: {json: true, audit: true}
  patches:
    - target: {kind: Deployment, name: cloud-keystone}
      patch: |
        - {op: add, path: /spec/template/spec/priorityClassName, value: system-cluster-critical}
