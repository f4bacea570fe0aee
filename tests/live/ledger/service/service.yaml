apiVersion: forgec.dev/v1alpha1
summary: A test service whose releases, unlike OpenStack's two, cannot use each other's schemas.
releases:
  "2026.1": {package: ledger==1.0.0}
  "2026.2": {package: ledger==2.0.0}
  "2027.1": {package: ledger==3.0.0}
databases:
  - {name: ledger, section: database}
config:
  /etc/ledger/ledger.conf:
    ledger: {motto: first}
workloads:
  api: {wsgi: "ledger:application", port: 8000, health: /health}
schema:
  beforeRollout: [{run: [python3, -m, ledger, sync]}]
  phases:
    expand: [{run: [python3, -m, ledger, expand]}]
    migrate: [{run: [python3, -m, ledger, migrate]}]
    contract: [{run: [python3, -m, ledger, contract]}]
maintenance:
  tasks:
    audit:
      schedule: "0 0 1 1 *"
      deadline: 120
      steps: [{run: [python3, -m, ledger, audit]}]
