"""A small Kubernetes client: far cheaper to poll with than kubectl."""

import base64
import contextlib
import http.client
import json
import ssl
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from .layout import API_PORT, KUBECONFIG, NODE_IP, PKI
from .net import Connection, HttpError

Object = dict[str, Any]
DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
THROTTLED_TRIES = 20
WATCH_SECONDS = 1800


class NotFound(LookupError):
    """The object does not exist."""


@dataclass(frozen=True)
class _Resource:
    group: str
    version: str
    plural: str
    kind: str
    namespaced: bool

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}".lstrip("/")


class Api:
    """A kind is spelled as for kubectl: `Deployment`, `jobs`, or with its group, `User.k8s.mariadb.com`."""

    def __init__(self) -> None:
        self._bearer = "Bearer " + json.loads(KUBECONFIG.read_text())["users"][0]["user"]["token"]
        self._tls = ssl.create_default_context(cafile=PKI / "ca.crt")
        self._connection = Connection(NODE_IP, API_PORT, tls=self._tls)
        self._lock = threading.Lock()
        self._resources: dict[str, _Resource] = {}

    def get(self, kind: str, name: str, namespace: str | None = None) -> Object:
        return self.request("GET", self._path(kind, namespace, name))

    def find(self, kind: str, name: str, namespace: str | None = None) -> Object | None:
        try:
            return self.get(kind, name, namespace)
        except NotFound:
            return None

    def items(self, kind: str, namespace: str | None = None, labels: str = "", *, cached: bool = False) -> list[Object]:
        query = urlencode({"labelSelector": labels, "resourceVersion": "0" if cached else ""})
        resource = self._resource(kind)
        found = self.request("GET", f"{self._path(kind, namespace)}?{query}")["items"]
        return [{"apiVersion": resource.api_version, "kind": resource.kind, **item} for item in found]

    def snapshot(self, kind: str) -> tuple[list[Object], str]:
        """All objects of a kind, and the version from which to `watch` them."""
        found = self.request("GET", self._path(kind, None))
        return found["items"], found["metadata"]["resourceVersion"]

    def watch(self, kind: str, version: str) -> Iterator[tuple[str, Object]]:
        """Each change after `version`, as its type and the object. It ends when the server ends it."""
        connection = Connection(NODE_IP, API_PORT, tls=self._tls, timeout=WATCH_SECONDS + 30)
        query = urlencode({"watch": "true", "resourceVersion": version, "timeoutSeconds": WATCH_SECONDS})
        with contextlib.closing(connection), contextlib.suppress(http.client.HTTPException):
            connection.request("GET", f"{self._path(kind, None)}?{query}", None, {"Authorization": self._bearer})
            for line in connection.getresponse():
                event = json.loads(line)
                if event.get("type", "ERROR") == "ERROR":
                    raise HttpError(410, f"watching {kind}: {event}")
                yield event["type"], event["object"]

    def apply(self, obj: Object) -> Object:
        path = f"{self._path_of(obj)}?fieldManager=testbed&force=true"
        return self.request("PATCH", path, obj, "application/apply-patch+yaml")

    def patch(self, obj: Object, changes: Object, subresource: str = "") -> Object:
        path = f"{self._path_of(obj)}/{subresource}".rstrip("/")
        return self.request("PATCH", path, changes, "application/merge-patch+json")

    def patch_strategically(self, obj: Object, changes: Object, subresource: str) -> Object:
        """As `patch`, but lists such as a pod's conditions are merged by their keys."""
        path = f"{self._path_of(obj)}/{subresource}"
        return self.request("PATCH", path, changes, "application/strategic-merge-patch+json")

    def delete(self, obj: Object, options: Object | None = None) -> None:
        self.request("DELETE", self._path_of(obj), options)

    def secret(self, name: str, namespace: str) -> dict[str, bytes]:
        data = self.get("Secret", name, namespace).get("data", {})
        return {key: base64.b64decode(value) for key, value in data.items()}

    def token(self, service_account: str, namespace: str) -> str:
        path = f"{self._path('ServiceAccount', namespace, service_account)}/token"
        return str(self.request("POST", path, {"spec": {"expirationSeconds": 7 * 86400}})["status"]["token"])

    def request(
        self,
        method: str,
        path: str,
        body: Object | None = None,
        content_type: str = "application/json",
        accept: str = "application/json",
    ) -> Object:
        headers = {"Authorization": self._bearer, "Content-Type": content_type, "Accept": accept}
        data = None if body is None else json.dumps(body).encode()
        for _ in range(THROTTLED_TRIES):
            try:
                return dict(json.loads(self._exchange(method, path, data, headers)))
            except HttpError as error:
                if error.status == 404:
                    raise NotFound(f"{path.partition('?')[0]} does not exist") from None
                if error.status != 429:  # the first list of each kind is told to come back
                    raise
            time.sleep(0.5)
        raise HttpError(429, f"{method} {path}")

    def _exchange(self, method: str, path: str, data: bytes | None, headers: dict[str, str]) -> bytes:
        with self._lock:
            try:
                return self._connection.exchange(method, path, data, headers, keep=True)[0]
            except (ConnectionError, ssl.SSLEOFError):  # the server closes idle connections
                return self._connection.exchange(method, path, data, headers, keep=True)[0]

    def _path_of(self, obj: Object) -> str:
        group, metadata = obj["apiVersion"].rpartition("/")[0], obj["metadata"]
        return self._path(f"{obj['kind']}.{group}", metadata.get("namespace"), metadata["name"])

    def _path(self, kind: str, namespace: str | None, name: str = "") -> str:
        resource = self._resource(kind)
        if resource.namespaced and name and not namespace:
            raise ValueError(f"{kind} {name} needs a namespace")
        scope = f"/namespaces/{namespace}" if resource.namespaced and namespace else ""
        return f"/{'apis' if resource.group else 'api'}/{resource.api_version}{scope}/{resource.plural}/{name}".rstrip(
            "/"
        )

    def _resource(self, kind: str) -> _Resource:
        if kind not in self._resources:
            name, _, group = kind.lower().partition(".")
            named = [each for each in self._discover() if name in (each.plural, each.kind.lower())]
            matches = [each for each in named if each.group == group] or ([] if group else named)
            if len(matches) != 1:
                raise ValueError(f"{kind} is not one known kind; groups that have it: {[each.group for each in named]}")
            self._resources[kind] = matches[0]
        return self._resources[kind]

    def _discover(self) -> list[_Resource]:
        found: dict[tuple[str, str], _Resource] = {}
        for root in ("/api", "/apis"):
            for group in self.request("GET", root, accept=DISCOVERY)["items"]:
                name = group["metadata"].get("name", "")
                for version in group["versions"]:  # the preferred one comes first
                    for each in version.get("resources", []):
                        kind, namespaced = each["responseKind"]["kind"], each["scope"] == "Namespaced"
                        resource = _Resource(name, version["version"], each["resource"], kind, namespaced)
                        found.setdefault((name, resource.plural), resource)
        return list(found.values())


def condition(obj: Object, name: str) -> Object:
    """The object's condition of that type; empty if it has none."""
    return next((each for each in obj.get("status", {}).get("conditions") or [] if each["type"] == name), {})


def is_true(obj: Object, name: str = "Ready") -> bool:
    return condition(obj, name).get("status") == "True"
