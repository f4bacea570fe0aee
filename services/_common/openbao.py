"""Read and write OpenBao's key-value store as the pod's ServiceAccount."""

import functools
import json
import os
import ssl
import time
import urllib.error
import urllib.request
from typing import Any

import kube

TLS = "/etc/openbao-tls"
# A standby node answers reads itself, and can be a moment behind the active node. So it may not know a new entry or
# token yet.
CATCH_UP_SECONDS = 10


class OpenBaoError(Exception):
    """OpenBao gave no clear answer. This error does not tell whether an entry exists."""


def read(path: str) -> dict[str, str] | None:
    """Return the entry at `path`. Return None only if it is certain that the entry has never existed."""
    token, deadline = _login(), time.monotonic() + CATCH_UP_SECONDS
    status, answer = _call("GET", _data(path), token=token)
    while status == 403 and time.monotonic() < deadline:
        time.sleep(0.5)
        status, answer = _call("GET", _data(path), token=token)
    if status == 200:
        return dict(answer["data"]["data"])
    # A deleted version and a missing mount also return 404, but their answers include metadata or an error.
    if status == 404 and answer.get("errors") == []:
        return None
    if status == 404 and answer.get("data"):
        raise OpenBaoError(f"{path} was deleted; bring it back with `bao kv undelete` or `bao kv rollback`")
    raise OpenBaoError(f"reading {path}: status {status}: {answer.get('errors')}")


def shows(path: str, data: dict[str, str]) -> bool:
    """Return whether a read of `path` returns `data`, which was just written, within CATCH_UP_SECONDS."""
    deadline = time.monotonic() + CATCH_UP_SECONDS
    while read(path) != data:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.5)
    return True


def write(path: str, data: dict[str, str]) -> None:
    _post(_data(path), {"data": data}, token=_login())


def create(path: str, data: dict[str, str]) -> None:
    """Write `path` only if it has no version yet."""
    _post(_data(path), {"data": data, "options": {"cas": 0}}, token=_login())


def _data(path: str) -> str:
    return f"{os.environ['BAO_KV_MOUNT']}/data/{path}"


def _login() -> str:
    login = {"role": os.environ["BAO_ROLE"], "jwt": kube.token()}
    return str(_post(f"auth/{os.environ['BAO_AUTH_MOUNT']}/login", login)["auth"]["client_token"])


def _post(path: str, body: dict[str, Any], token: str = "") -> dict[str, Any]:
    status, answer = _call("POST", path, body, token)
    if status != 200:
        raise OpenBaoError(f"writing {path}: status {status}: {answer.get('errors')}")
    return answer


def _call(method: str, path: str, body: dict[str, Any] | None = None, token: str = "") -> tuple[int, dict[str, Any]]:
    url = f"{os.environ['BAO_ADDR']}/v1/{path}"
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"X-Vault-Token": token}, method=method)
    try:
        try:
            response = urllib.request.urlopen(request, timeout=10, context=_tls())
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.load(response)
    except (OSError, ValueError) as error:
        raise OpenBaoError(f"{url}: {error}") from error


@functools.cache
def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=f"{TLS}/ca.crt")
    context.load_cert_chain(f"{TLS}/tls.crt", f"{TLS}/tls.key")
    return context
