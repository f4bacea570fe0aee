"""Stand-in for memcached-operator, which forgec 0.1.0 needed: a Deployment behind one headless Service."""

from .. import extras
from ..api import Object
from ..objects import make, owned
from .base import RESTRICTED, StandIn, is_deleted, pod_security, state

PORT = 11211


class MemcachedStandIn(StandIn):
    def poll(self) -> None:
        self.each([obj for obj in self.api.items("Memcached", cached=True) if not is_deleted(obj)], self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        name, namespace, replicas = obj["metadata"]["name"], obj["metadata"]["namespace"], obj["spec"]["replicas"]
        labels = {
            "app.kubernetes.io/name": "memcached",
            "app.kubernetes.io/instance": name,
            "app.kubernetes.io/managed-by": "memcached-operator",
        }
        container = {
            "name": "memcached",
            "image": extras.DEFAULT_MEMCACHED,
            "readinessProbe": {"tcpSocket": {"port": PORT}, "periodSeconds": 2},
            "securityContext": RESTRICTED,
        }
        pod = {
            "metadata": {"labels": labels},
            "spec": {"containers": [container], "securityContext": pod_security(11211)},
        }
        workload = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": pod}
        service = {"clusterIP": "None", "selector": labels, "ports": [{"port": PORT}]}
        self.api.apply(owned(make("v1", "Service", name, namespace, spec=service), obj))
        deployment = self.api.apply(owned(make("apps/v1", "Deployment", name, namespace, spec=workload), obj))

        is_ready = deployment.get("status", {}).get("readyReplicas") == replicas
        reason = "MemcachedReady" if is_ready else "MemcachedNotReady"
        conditions = [state(kind, is_ready, reason, observed=obj) for kind in ("Ready", "Available")]
        self.report(obj, *conditions, observedGeneration=obj["metadata"]["generation"])
