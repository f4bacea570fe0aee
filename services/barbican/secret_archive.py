"""Save the secrets of Barbican's own OpenBao to the encrypted file FORGEC_ARCHIVE, or restore them from that file."""

import base64
import hashlib
import json
import os
import ssl
import sys
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

import steps

# This folder marks the restores that have run. It cannot clash with Barbican's entries, which are named by UUIDs.
RESTORES = "forgec-restores/"
TLS = ssl.create_default_context(cafile="/etc/secret-store-ca/ca.crt")


class Store:
    def __init__(self) -> None:
        self.token = ""
        login = {"role_id": "barbican", "secret_id": os.environ["SECRET_ID"]}
        self.token = self._call("POST", "auth/approle/login", login)["auth"]["client_token"]

    def names(self, folder: str = "") -> Iterator[str]:
        for name in self._read("LIST", f"barbican/metadata/{folder}").get("keys", []):
            yield from self.names(folder + name) if name.endswith("/") else [folder + name]

    def get(self, name: str) -> Any:
        """Return the secret's data, or None if the secret was deleted."""
        return self._read("GET", f"barbican/data/{name}").get("data")

    def put(self, name: str, data: Any) -> None:
        self._call("POST", f"barbican/data/{name}", {"data": data})

    def _read(self, method: str, path: str) -> dict[str, Any]:
        try:
            return dict(self._call(method, path)["data"])
        except urllib.error.HTTPError as error:
            # A missing mount also returns 404, but its answer includes an error.
            if error.code == 404 and not json.load(error).get("errors"):
                return {}
            raise

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        url = f"{os.environ['STORE_URL']}/v1/{path}"
        request = urllib.request.Request(url, data, {"X-Vault-Token": self.token}, method=method)
        with urllib.request.urlopen(request, timeout=30, context=TLS) as response:
            return json.load(response)


def main(action: str) -> int:
    key = hashlib.sha256(b"archive " + os.environ["ARCHIVE_KEY"].encode()).digest()
    store, file, cipher = Store(), Path(os.environ["FORGEC_ARCHIVE"]), Fernet(base64.urlsafe_b64encode(key))
    if action == "save":
        secrets = {name: data for name in store.names() if not name.startswith(RESTORES) and (data := store.get(name))}
        file.write_bytes(cipher.encrypt(json.dumps(secrets).encode()))
        print(f"Saved {len(secrets)} secrets.")
        return 0

    marker = RESTORES + os.environ["FORGEC_RESTORE"]
    if store.get(marker):
        print("This restore has run before.")
        return 0
    try:
        secrets = json.loads(cipher.decrypt(file.read_bytes()))
    except InvalidToken:
        steps.report("KeysLost", "the archive is encrypted under another unseal key; restore the plane's OpenBao first")
        return steps.FINAL
    for name, data in secrets.items():
        if store.get(name) != data:
            store.put(name, data)
    store.put(marker, {"secrets": len(secrets)})
    print(f"Restored {len(secrets)} secrets.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
