"""Backing servers: children of the stand-ins' process, each on an address of its own, behind a Service."""

import ipaddress
import subprocess
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..api import Api, Object
from ..layout import LOGS
from ..net import connect
from ..objects import expose
from ..process import Argv, run
from .base import host_of, is_deleted, key_of

_free_addresses = iter(ipaddress.ip_network("10.99.1.0/24").hosts())
_allocating = threading.Lock()


@dataclass
class _Running:
    process: subprocess.Popen[bytes]
    uid: str


class Servers:
    """The servers of one kind, one per object."""

    def __init__(self, api: Api, *ports: int) -> None:
        self._api, self._ports = api, ports
        self._addresses: dict[str, str] = {}
        self._running: dict[str, _Running] = {}

    def address(self, obj: Object) -> str:
        if key_of(obj) not in self._addresses:
            with _allocating:
                address = str(next(_free_addresses))
            run(["ip", "address", "replace", f"{address}/32", "dev", "node0"])
            self._addresses[key_of(obj)] = address
        return self._addresses[key_of(obj)]

    def runs(self, obj: Object) -> bool:
        server = self._running.get(key_of(obj))
        return server is not None and server.process.poll() is None

    def answers(self, obj: Object) -> bool:
        """Whether a connection through the object's Service is accepted."""
        try:
            connect(host_of(obj), self._ports[0], 2).close()
        except OSError:
            return False
        return True

    def start(self, obj: Object, argv: Argv, labels: Mapping[str, str] | None = None) -> None:
        """`labels` are those of the pod that the operator would run."""
        self.stop(key_of(obj))
        name, namespace = obj["metadata"]["name"], obj["metadata"]["namespace"]
        expose(self._api, name, namespace, self.address(obj), self._ports, owner=obj, labels=labels)
        with (LOGS / f"{obj['kind'].lower()}-{namespace}-{name}.log").open("a") as log:
            process = subprocess.Popen(argv, stdout=log, stderr=log)
        self._running[key_of(obj)] = _Running(process, obj["metadata"]["uid"])

    def stop(self, key: str) -> None:
        if server := self._running.pop(key, None):
            server.process.terminate()
            try:
                server.process.wait(30)
            except subprocess.TimeoutExpired:
                server.process.kill()
                server.process.wait()

    def retain(self, objects: Iterable[Object]) -> list[Object]:
        """Stop the servers whose object has gone, and return the objects that are not on their way out."""
        alive = {obj["metadata"]["uid"]: obj for obj in objects if not is_deleted(obj)}
        for key in [key for key, server in self._running.items() if server.uid not in alive]:
            self.stop(key)
        return list(alive.values())
