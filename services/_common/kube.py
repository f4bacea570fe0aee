"""The few calls that Jobs make to the Kubernetes API, in their own namespace."""

import json
import ssl
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

Object = dict[str, Any]

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def token() -> str:
    return (ACCOUNT / "token").read_text()


def get(resource: str, name: str, api: str = "api/v1") -> Object:
    return _call("GET", api, f"{resource}/{name}")


def select(resource: str, labels: str) -> list[Object]:
    return list(_call("GET", "api/v1", f"{resource}?labelSelector={urllib.parse.quote(labels)}")["items"])


def put(resource: str, body: Object) -> Object:
    return _call("PUT", "api/v1", f"{resource}/{body['metadata']['name']}?fieldManager=forgec-job", body)


def patch(resource: str, name: str, body: Object, api: str = "api/v1") -> Object:
    return _call("PATCH", api, f"{resource}/{name}?fieldManager=forgec-job", body)


def _call(method: str, api: str, path: str, body: Object | None = None) -> Object:
    namespace = (ACCOUNT / "namespace").read_text()
    request = urllib.request.Request(
        f"https://kubernetes.default.svc/{api}/namespaces/{namespace}/{path}",
        method=method,
        data=None if body is None else json.dumps(body).encode(),
        headers={
            "Authorization": f"Bearer {token()}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        },
    )
    context = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
    with urllib.request.urlopen(request, timeout=30, context=context) as response:
        return dict(json.load(response))
