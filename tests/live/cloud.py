"""The plane as its users see it: through the Gateway, with the real client or plain HTTP."""

import json
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from testbed import Object

from .docs import TYPIST
from .plane import NAMESPACE, Plane

PROBE = [sys.executable, "-I", str(Path(__file__).with_name("probe.py"))]


def url(service: str, path: str) -> str:
    return f"https://{service}.cloud.test:8443{path}"


def call(method: str, target: str, token: str = "", body: object = None, **headers: str) -> Object:
    headers = {
        "X-Auth-Token": token,
        "Accept": "application/json",
        **{k.replace("_", "-"): v for k, v in headers.items()},
    }
    if body is not None:
        headers.setdefault("Content-Type", "application/json")
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    return {"method": method, "url": target, "headers": headers, "body": text}


class Cloud:
    def __init__(self, plane: Plane) -> None:
        self.plane, self.cluster = plane, plane.cluster

    @property
    def clouds_yaml(self) -> str:
        return self.cluster.secret("k-orc-clouds-yaml", NAMESPACE)["public-clouds.yaml"]

    @property
    def password(self) -> str:
        return str(yaml.safe_load(self.clouds_yaml)["clouds"]["admin"]["auth"]["password"])

    def openstack(self, *arguments: str | Path, check: bool = True, typed: str = "") -> Any:
        """The real client, with the `clouds.yaml` that the README tells users to fetch. It is asked for `typed`."""
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as clouds:
            clouds.write(self.clouds_yaml)
            clouds.flush()
            env = {"OS_CLIENT_CONFIG_FILE": clouds.name, "OS_CLOUD": "admin", "OS_CACERT": str(self.cluster.ca_file)}
            program = [*TYPIST, "openstack"] if typed else ["openstack"]
            done = self.cluster.run([*program, *arguments], {**env, "TYPED": typed}, check=check)
        return (json.loads(done.stdout) if "json" in arguments else done.stdout) if check else done

    def send(self, request: Object) -> Object:
        return dict(json.loads(self.cluster.run([*PROBE, "once"], stdin=json.dumps(request)).stdout))

    def json(self, method: str, target: str, token: str, body: object = None, **headers: str) -> Any:
        answer = self.send(call(method, target, token, body, **headers))
        assert 200 <= answer["status"] < 300, answer
        return json.loads(answer["text"] or "null")

    def login(self) -> Object:
        """The request for an administrator's token."""
        admin = {"name": "admin", "domain": {"id": "default"}}
        return token_request({**admin, "password": self.password}, scope={"project": admin})

    def log_in_as(self, user: str, domain: Object, password: str) -> Object:
        """Keystone's answer to a request for an unscoped token."""
        return self.send(token_request({"name": user, "domain": domain, "password": password}))

    def token(self) -> str:
        answer = self.send(self.login())
        assert answer["status"] == 201, answer
        return str(answer["headers"]["X-Subject-Token"])

    def validate(self, token: str) -> Any:
        return self.json("GET", url("keystone", "/v3/auth/tokens"), token, X_Subject_Token=token)["token"]

    def endpoint(self, service_type: str) -> str:
        """The public URL in the administrator's catalog."""
        (row,) = [service for service in self.validate(self.token())["catalog"] if service["type"] == service_type]
        return str(next(endpoint["url"] for endpoint in row["endpoints"] if endpoint["interface"] == "public"))

    def store_credential(self, blob: str) -> str:
        token = self.token()
        body = {"credential": {"blob": blob, "type": "cert", "user_id": self.validate(token)["user"]["id"]}}
        return str(self.json("POST", url("keystone", "/v3/credentials"), token, body)["credential"]["id"])

    def credential(self, credential: str) -> str:
        return str(
            self.json("GET", url("keystone", f"/v3/credentials/{credential}"), self.token())["credential"]["blob"]
        )

    @contextmanager
    def under_load(self, scripts: dict[str, list[Object]], pause: float, at_least: int = 1000) -> Iterator[Object]:
        """Runs the scripts for as long as the block does, and then fills in the result."""
        result: Object = {}
        client = self.cluster.spawn([*PROBE, "loop"], timeout=2600)
        assert client.stdin is not None
        client.stdin.write(json.dumps({"scripts": scripts, "pause": pause, "at_least": at_least}) + "\n")
        client.stdin.flush()
        try:
            yield result
        finally:
            os.kill(leaf_process(client.pid), signal.SIGTERM)
            output = client.communicate(timeout=300)[0]
        result.update(json.loads(output))
        assert result["outlasted"], "the client loop reached its bounds before the change had landed"


def token_request(user: Object, **rest: Object) -> Object:
    identity = {"methods": ["password"], "password": {"user": user}}
    return call("POST", url("keystone", "/v3/auth/tokens"), body={"auth": {"identity": identity, **rest}})


def leaf_process(pid: int) -> int:
    """The program at the end of the wrappers that entered the node. They would not wait for its answer."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return leaf_process(int(children[0])) if children else pid
