"""Vault's HTTP API, and its configuration file."""

import json
import ssl
from pathlib import Path

from .api import Object
from .net import Connection
from .process import wait_for

PORT = 8200


def server_config(folder: Path, address: str, certificate: Path, key: Path, client_ca: Path | None = None) -> str:
    listener: Object = {"address": f"{address}:{PORT}", "tls_cert_file": str(certificate), "tls_key_file": str(key)}
    if client_ca:
        listener |= {"tls_client_ca_file": str(client_ca), "tls_require_and_verify_client_cert": True}
    storage = {"file": {"path": str(folder / "data")}}
    return json.dumps({"disable_mlock": True, "storage": storage, "listener": {"tcp": listener}})


class VaultClient:
    """Acts as root. The root token and the unseal key lie in the server's folder."""

    def __init__(self, folder: Path, host: str, address: str, tls: ssl.SSLContext) -> None:
        self._keys = folder / "keys.json"
        self._host, self._address, self._tls = host, address, tls

    @property
    def root_token(self) -> str:
        return str(json.loads(self._keys.read_text())["root_token"])

    def request(self, method: str, path: str, body: Object | None = None) -> Object:
        """For example `request("GET", "kv-v2/data/some/path")`. A refusal is an HttpError."""
        headers = {"X-Vault-Token": self.root_token} if self._keys.exists() else {}
        connection = Connection(self._host, PORT, tls=self._tls, address=self._address)
        content, _ = connection.exchange(method, f"/v1/{path}", json.dumps(body).encode() if body else None, headers)
        return dict(json.loads(content or "{}"))

    def seal(self) -> None:
        self.request("PUT", "sys/seal")

    def unseal(self) -> None:
        """Wait for the server, initialise it if it is new, and unseal it."""
        if not wait_for(lambda: self.request("GET", "sys/seal-status"), 60, self._host)["initialized"]:
            keys = self.request("PUT", "sys/init", {"secret_shares": 1, "secret_threshold": 1})
            self._keys.write_text(json.dumps(keys))
        self.request("PUT", "sys/unseal", {"key": json.loads(self._keys.read_text())["keys"][0]})
        wait_for(lambda: self.request("GET", "sys/mounts"), 30, f"{self._host} to serve", interval=0.1)
