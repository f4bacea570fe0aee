"""Stand-in for the RabbitMQ cluster operator: one real node, whatever the number of replicas."""

import secrets
from pathlib import Path

from .. import rabbitmq
from ..api import Api, Object, is_true
from ..layout import VOLUMES
from ..objects import owned, secret
from .base import StandIn, host_of, state
from .servers import Servers

# In every password, so that a transport URL works only if it is percent-encoded. There is no `/`: oslo.messaging
# decodes the URL and hands it to kombu with that one character bare, so no spelling of it connects.
AWKWARD = "@:+$ %?#"


class RabbitmqStandIn(StandIn):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._servers = Servers(api, rabbitmq.PORT, rabbitmq.TLS_PORT, rabbitmq.MANAGEMENT_PORT, rabbitmq.METRICS_PORT)
        self._has_tls: dict[str, bool] = {}

    def poll(self) -> None:
        self.each(self._servers.retain(self.api.items("RabbitmqCluster", cached=True)), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        uid, has_tls = obj["metadata"]["uid"], bool(obj["spec"].get("tls", {}).get("secretName"))
        folder = VOLUMES / "rabbitmq" / uid  # the queues go with the object
        if has_tls and not self._write_certificate(obj, folder):
            return
        # The operator restarts a node whose config changes.
        if not self._servers.runs(obj) or self._has_tls[uid] != has_tls:
            self._has_tls[uid] = has_tls
            command = rabbitmq.prepare(folder, self._servers.address(obj), *self._default_user(obj), has_tls=has_tls)
            labels = {"app.kubernetes.io/name": obj["metadata"]["name"], "app.kubernetes.io/component": "rabbitmq"}
            self._servers.start(obj, command, labels)
            ready = False
        else:
            ready = is_true(obj, "AllReplicasReady") or self._servers.answers(obj)
        self.report(
            obj,
            state("AllReplicasReady", ready, "AllPodsAreReady" if ready else "NotAllPodsReady"),
            state("ReconcileSuccess", True, "Success"),
            observedGeneration=obj["metadata"]["generation"],
        )

    def _write_certificate(self, obj: Object, folder: Path) -> bool:
        """Keep the files up to date, as the kubelet would. Return whether they exist yet."""
        name, namespace = obj["spec"]["tls"]["secretName"], obj["metadata"]["namespace"]
        if not self.api.find("Secret", name, namespace):
            return False
        folder.mkdir(parents=True, exist_ok=True)
        for entry, content in self.api.secret(name, namespace).items():
            if not (folder / entry).exists() or (folder / entry).read_bytes() != content:
                (folder / entry).write_bytes(content)
        return True

    def _default_user(self, obj: Object) -> tuple[str, str]:
        """The name and password in the object's Secret, which is made if it is missing."""
        name, namespace = f"{obj['metadata']['name']}-default-user", obj["metadata"]["namespace"]
        data = {
            "username": f"default_user_{secrets.token_hex(8)}".encode(),
            "password": f"{secrets.token_hex(8)}{AWKWARD}{secrets.token_hex(8)}".encode(),
            "host": host_of(obj).encode(),
            "port": str(rabbitmq.PORT).encode(),
        }
        if self.api.find("Secret", name, namespace):
            data |= self.api.secret(name, namespace)
        self.api.apply(owned(secret(name, namespace, data), obj))
        return data["username"].decode(), data["password"].decode()
