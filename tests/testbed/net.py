"""Connections into the node's network namespace. Nothing here ever connects from the machine's own network."""

import ctypes
import http.client
import os
import socket
import ssl
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from .layout import NETNS

INSIDE = "FORGEC_TESTBED_INSIDE"  # set for every process that runs in the node
CLONE_NEWNET = 0x40000000


class HttpError(OSError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.status = status


def connect(host: str, port: int, timeout: float) -> socket.socket:
    """Open a TCP connection in the node. Outside it there is no DNS for its names, so the host must be an address."""
    if INSIDE in os.environ:
        return socket.create_connection((host, port), timeout)
    socket.inet_aton(host)
    with ThreadPoolExecutor(1) as thread:  # a namespace belongs to a thread, and a socket stays where it was made
        return thread.submit(_connect_from_namespace, host, port, timeout).result()


def _connect_from_namespace(host: str, port: int, timeout: float) -> socket.socket:
    with open(f"/run/netns/{NETNS}") as namespace:
        if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), "cannot enter the node's network namespace")
    return socket.create_connection((host, port), timeout)


class Connection(http.client.HTTPConnection):
    """HTTP or HTTPS to a server in the node. `address` stands in for DNS."""

    def __init__(
        self, host: str, port: int, *, tls: ssl.SSLContext | None = None, address: str = "", timeout: float = 30
    ) -> None:
        super().__init__(host, port, timeout)
        self._tls, self._address, self._seconds = tls, address or host, timeout

    def connect(self) -> None:
        plain = connect(self._address, self.port, self._seconds)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sock = self._tls.wrap_socket(plain, server_hostname=self.host) if self._tls else plain

    def exchange(
        self, method: str, path: str, body: bytes | None, headers: Mapping[str, str], *, keep: bool = False
    ) -> tuple[bytes, http.client.HTTPMessage]:
        """One request. Every failure is an OSError; a status from 400 up is an HttpError."""
        try:
            self.request(method, path, body, headers)
            response = self.getresponse()
            content = response.read()
        except BaseException as error:
            self.close()
            if isinstance(error, http.client.HTTPException):
                raise ConnectionError(f"{method} {path}: {error!r}") from error
            raise
        if not keep:
            self.close()
        if response.status >= 400:
            raise HttpError(response.status, f"{method} {path}: {content[:600].decode(errors='replace').strip()}")
        return content, response.headers
