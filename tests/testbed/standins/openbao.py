"""Stand-in for openbao-operator: one real Vault server per OpenBaoCluster, on a folder that is never deleted.

Vault has no static seal. The stand-in unseals the server with a key of its own, but only while the Secret holds the key
that the data was first stored under.
"""

import hashlib
import json
import ssl
from pathlib import Path

from .. import operators, pki
from ..api import Api, Object, is_true
from ..layout import VOLUMES
from ..objects import make, owned
from ..vault_client import PORT, VaultClient, server_config
from .base import StandIn, Waiting, host_of, key_of, state
from .servers import Servers

METHODS = {"read": "GET", "list": "LIST", "delete": "DELETE", "create": "POST", "update": "POST"}
KUBERNETES_CONFIG = "auth/kubernetes/config"


class OpenBaoStandIn(StandIn):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._servers = Servers(api, PORT)

    def poll(self) -> None:
        self.each(self._servers.retain(self.api.items("OpenBaoCluster", cached=True)), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        try:
            if not (self._servers.runs(obj) and is_true(obj, "Available")):
                self._start(obj, VOLUMES / "openbao" / key_of(obj))
        except (Waiting, OSError) as error:
            self.report(obj, state("Available", False, "NotReady", error, observed=obj))
        else:
            self.report(obj, state("Available", True, "AllReplicasReady", "unsealed", observed=obj))

    def _start(self, obj: Object, folder: Path) -> None:
        name, namespace = obj["metadata"]["name"], obj["metadata"]["namespace"]
        self.api.apply(owned(make("v1", "ServiceAccount", f"{name}-serviceaccount", namespace), obj))
        folder.mkdir(parents=True, exist_ok=True)
        self._check_unseal_key(obj, folder / "unseal-key.sha256")
        if (folder / "failure").exists():
            raise Waiting((folder / "failure").read_text())

        address = self._servers.address(obj)
        if not self._servers.runs(obj):
            for part in ("tls.crt", "tls.key"):
                (folder / part).write_bytes(self.secret_value(obj, f"{name}-tls-server", part))
            (folder / "config.json").write_text(server_config(folder, address, folder / "tls.crt", folder / "tls.key"))
            self._servers.start(obj, [operators.secret_server(), "server", "-config", folder / "config.json"])
        vault = VaultClient(folder, host_of(obj), address, ssl.create_default_context(cafile=pki.CA))
        vault.unseal()

        record = folder / "requests.json"
        if record.exists():  # a new pod would bring a new token, and nothing else
            requests = [each for each in json.loads(record.read_text()) if each["path"] == KUBERNETES_CONFIG]
        else:
            self_init = obj["spec"].get("selfInit", {})
            requests = self_init.get("requests", []) if self_init.get("enabled") else []
            record.write_text(json.dumps(requests))
        for request in requests:
            try:
                vault.request(METHODS[request["operation"]], request["path"], self._body(obj, request))
            except (OSError, KeyError) as error:
                if not request.get("allowFailure"):  # self-initialisation never runs a second time
                    (folder / "failure").write_text(f"request {request['name']} failed: {error!r}")
                    raise Waiting((folder / "failure").read_text()) from error

    def _check_unseal_key(self, obj: Object, record: Path) -> None:
        name = f"{obj['metadata']['name']}-unseal-key"
        digest = hashlib.sha256(self.secret_value(obj, name, "key")).hexdigest()
        owners = self.api.get("Secret", name, obj["metadata"]["namespace"])["metadata"].get("ownerReferences", [])
        if not any(owner.get("controller") and owner["uid"] == obj["metadata"]["uid"] for owner in owners):
            raise Waiting(f"Secret {name} is not controlled by this OpenBaoCluster")
        if not record.exists():
            record.write_text(digest)
        elif record.read_text() != digest:
            raise Waiting(f"sealed: the data was stored under another key than the one in Secret {name}")

    def _body(self, obj: Object, request: Object) -> Object:
        body: Object = {}
        for field in ("data", "secretEngine", "authMethod", "policy"):
            body |= request.get(field, {})
        if request["path"] == KUBERNETES_CONFIG:  # what a pod reads from its service account's mount
            token = self.api.token(f"{obj['metadata']['name']}-serviceaccount", obj["metadata"]["namespace"])
            body |= {
                "kubernetes_ca_cert": pki.CA.read_text(),
                "token_reviewer_jwt": token,
                "disable_local_ca_jwt": True,
            }
        return body
