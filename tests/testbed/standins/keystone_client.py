"""The identity API as K-ORC reaches it: a password login at auth_url, then the endpoint that the catalog names."""

import json
import ssl
from urllib.parse import urlencode, urlsplit

from ..api import Object
from ..net import Connection, HttpError
from .base import Waiting


class KeystoneClient:
    def __init__(self, cloud: Object, ca: str | None) -> None:
        self._cloud = cloud
        self._tls = ssl.create_default_context(cadata=ca)
        self._token = self._endpoint = ""

    def log_in(self) -> None:
        if self._token:
            return
        auth = self._cloud["auth"]
        user = {"name": auth["username"], "password": auth["password"], "domain": _domain(auth, "user")}
        project = {"name": auth["project_name"], "domain": _domain(auth, "project")}
        body = {
            "auth": {"identity": {"methods": ["password"], "password": {"user": user}}, "scope": {"project": project}}
        }
        answer, token = self._send("POST", f"{_v3(auth['auth_url'])}/auth/tokens", body)
        self._endpoint = _v3(self._identity_url(answer["token"]["catalog"]))
        self._token = token

    def request(self, method: str, path: str, body: Object | None = None) -> Object:
        self.log_in()
        try:
            return self._send(method, f"{self._endpoint}/{path}", body)[0]
        except HttpError as error:
            if error.status != 401:
                raise
        self._token = ""
        self.log_in()
        return self._send(method, f"{self._endpoint}/{path}", body)[0]

    def search(self, collection: str, filters: Object) -> list[Object]:
        """Keystone ignores filters that it does not know, such as an endpoint's URL, so they are applied here too."""
        rows = self.request("GET", f"{collection}?{urlencode(filters)}")[collection]
        return [row for row in rows if all(row.get(name) == value for name, value in filters.items())]

    def _identity_url(self, catalog: list[Object]) -> str:
        # K-ORC reads `endpoint_type`, and not its newer name `interface`.
        interface = self._cloud.get("endpoint_type", "public").removesuffix("URL")
        region = self._cloud.get("region_name")
        for service in catalog:
            for endpoint in service["endpoints"] if service["type"] == "identity" else []:
                if endpoint["interface"] == interface and region in (None, endpoint.get("region_id")):
                    return str(endpoint["url"])
        raise Waiting(f"the catalog has no {interface} identity endpoint in region {region}")

    def _send(self, method: str, url: str, body: Object | None) -> tuple[Object, str]:
        parts = urlsplit(url)
        tls = self._tls if parts.scheme == "https" else None
        connection = Connection(parts.hostname or "", parts.port or (443 if tls else 80), tls=tls)
        headers = {"Content-Type": "application/json", **({"X-Auth-Token": self._token} if self._token else {})}
        path = f"{parts.path}?{parts.query}".rstrip("?")
        content, answered = connection.exchange(method, path, json.dumps(body).encode() if body else None, headers)
        return json.loads(content or "{}"), answered.get("X-Subject-Token", "")


def _domain(auth: Object, of: str) -> Object:
    if f"{of}_domain_id" in auth:
        return {"id": auth[f"{of}_domain_id"]}
    return {"name": auth.get(f"{of}_domain_name") or auth["domain_name"]}


def _v3(url: str) -> str:
    return url.rstrip("/").removesuffix("/v3") + "/v3"
