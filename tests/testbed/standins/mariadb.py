"""Stand-in for mariadb-operator's MariaDB: a StatefulSet, with Galera if it is asked for, and its Services.

The data is in folders of the node that outlast the namespace, so that a test can lose the cluster and keep them.
"""

import os
import secrets
import tempfile
from pathlib import Path

from .. import pki, sql
from ..api import Object, is_true
from ..layout import VOLUMES
from ..objects import make, owned, secret
from . import mariadb_pods
from .base import StandIn, Waiting, is_deleted, key_of, state
from .storage import RESERVED_CLASS

ROLE_LABEL = "k8s.mariadb.com/role"


class MariaDBClient(StandIn):
    """What the stand-ins for mariadb-operator's kinds share."""

    def server_of(self, obj: Object) -> Object | None:
        reference = obj["spec"]["mariaDbRef"]
        return self.api.find(sql.KIND, reference["name"], reference.get("namespace") or obj["metadata"]["namespace"])

    def ready_server_of(self, obj: Object) -> Object:
        mariadb = self.server_of(obj)
        if not mariadb or not is_true(mariadb):
            raise Waiting(f"waiting for MariaDB {obj['spec']['mariaDbRef']['name']}")
        return mariadb

    def admit(self, obj: Object, *parts: Object) -> None:
        """Ask the API server if it would take the operator's pod for `obj`, with a container for each part of it."""
        containers = [
            {"name": f"part-{number}", "image": "unused", "securityContext": part.get("securityContext")}
            for number, part in enumerate(parts)
        ]
        security = obj["spec"].get("podSecurityContext", mariadb_pods.DEFAULT_SECURITY)
        pod = make("v1", "Pod", "trial", spec={"containers": containers, "securityContext": security})
        self.api.request("POST", f"/api/v1/namespaces/{obj['metadata']['namespace']}/pods?dryRun=All", pod)


class MariaDBStandIn(MariaDBClient):
    def poll(self) -> None:
        self.each([obj for obj in self.api.items(sql.KIND, cached=True) if not is_deleted(obj)], self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        name, namespace = obj["metadata"]["name"], obj["metadata"]["namespace"]
        self._generate_secrets(obj)
        for member in range(obj["spec"]["replicas"]):
            self.ensure(_volume(obj, member), obj)
        if galera := obj["spec"].get("galera"):
            self.admit(obj, galera.get("agent", {}), galera.get("initContainer", {}))
        primary = self._choose_primary(obj)
        for made in [mariadb_pods.config(obj), mariadb_pods.stateful_set(obj), *mariadb_pods.services(obj, primary)]:
            self.ensure(owned(made, obj), obj)

        if obj["spec"].get("metrics", {}).get("enabled"):
            self.ensure(owned(mariadb_pods.exporter(obj), obj), obj)

        members = self.api.get("StatefulSet", name, namespace)
        status = members["status"]
        is_current = status.get("observedGeneration") == members["metadata"]["generation"]
        replicas, updated = obj["spec"]["replicas"], status.get("updatedReplicas", 0)
        # The operator reports a server as ready while its update waits for the first pod to be deleted.
        is_pending = updated == 0 and mariadb_pods.updates_on_delete(obj)
        is_ready = is_current and status.get("readyReplicas") == replicas and (updated == replicas or is_pending)
        reason = "StatefulSetReady" if is_ready else "StatefulSetNotReady"
        self.report(obj, state("Ready", is_ready, reason), currentPrimaryPodIndex=primary)

    def _choose_primary(self, obj: Object) -> int:
        """The primary stays until it is no longer ready, and then the first ready member takes over."""
        current: int = obj.get("status", {}).get("currentPrimaryPodIndex", 0)
        labels = ",".join(f"{key}={value}" for key, value in mariadb_pods.labels(obj).items())
        pods = self.api.items("Pod", obj["metadata"]["namespace"], labels, cached=True)
        ready = [
            int(pod["metadata"]["name"].rpartition("-")[2]) for pod in pods if is_true(pod) and not is_deleted(pod)
        ]
        primary = current if current in ready else min(ready, default=current)
        for pod in filter(is_true, pods):
            role = "primary" if pod["metadata"]["name"].endswith(f"-{primary}") else "replica"
            if pod["metadata"]["labels"].get(ROLE_LABEL) != role:
                self.api.patch(pod, {"metadata": {"labels": {ROLE_LABEL: role}}})
        return primary

    def _generate_secrets(self, obj: Object) -> None:
        selector, name, namespace = sql.root_selector(obj), obj["metadata"]["name"], obj["metadata"]["namespace"]
        if selector.get("generate") and not self.api.find("Secret", selector["name"], namespace):
            self.api.apply(secret(selector["name"], namespace, {selector["key"]: secrets.token_hex(16).encode()}))
        if not mariadb_pods.has_tls(obj):
            return
        # The test CA signs the server's certificate, whichever issuer the object names.
        if not self.api.find("Secret", f"{name}-server-cert", namespace):
            services = [name, f"{name}-primary", f"*.{name}-internal"]
            hosts = [f"DNS:{service}.{namespace}.svc" for service in services] + [f"DNS:{name}-client"]
            with tempfile.TemporaryDirectory() as folder:
                certificate, key = pki.issue(Path(folder, "tls"), "/CN=mariadb", hosts, ["serverAuth", "clientAuth"])
                data = {"tls.crt": certificate.read_bytes(), "tls.key": key.read_bytes(), "ca.crt": pki.CA.read_bytes()}
            self.api.apply(owned(secret(f"{name}-server-cert", namespace, data), obj))
        if self.api.find("Secret", mariadb_pods.certificate(obj), namespace):
            bundle = pki.CA.read_bytes() + self.secret_value(obj, mariadb_pods.certificate(obj), "ca.crt")
            self.ensure(owned(secret(f"{name}-ca-bundle", namespace, {"ca.crt": bundle}), obj), obj)


def _volume(obj: Object, member: int) -> Object:
    """A volume that is reserved for the member's claim."""
    folder = VOLUMES / "mariadb" / key_of(obj) / str(member)
    folder.mkdir(parents=True, exist_ok=True)
    os.chown(folder, mariadb_pods.USER, mariadb_pods.USER)
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "1Gi"},
        "claimRef": {"namespace": obj["metadata"]["namespace"], "name": f"storage-{obj['metadata']['name']}-{member}"},
        "hostPath": {"path": str(folder)},
        "storageClassName": RESERVED_CLASS,
    }
    return make("v1", "PersistentVolume", f"mariadb-{obj['metadata']['uid']}-{member}", spec=spec)
