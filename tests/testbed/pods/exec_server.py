"""The kubelet's endpoint for `kubectl exec`, which operators use too. It takes no standard input and no terminal.

The API server upgrades its request to SPDY/3, and opens one stream for the exit status and one for each output.
"""

import json
import ssl
import struct
import subprocess
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from .. import pki
from ..api import Api, Object
from ..layout import NODE_IP, PKI
from . import enter

KUBELET_PORT = 10250
LONGEST_SECONDS = 300
# A control frame starts with a marker bit, SPDY's version and its type. A data frame starts with its stream's number.
SYN_STREAM, SYN_REPLY = 0x80030001, 0x80030002
LAST_FRAME = 1
MOST_FRAME_BYTES = 1 << 16


def serve() -> None:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pki.CA)
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(PKI / "api.crt", PKI / "api.key")
    server = ThreadingHTTPServer((NODE_IP, KUBELET_PORT), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        url = urlsplit(self.path)
        query = parse_qs(url.query, keep_blank_values=True)
        if not url.path.startswith("/exec/") or "input" in query or "tty" in query:
            self.send_error(501, "The pod runner only runs commands, without input")
            return
        namespace, pod, container = url.path.split("/")[2:]
        folder = enter.container_folder(Api().get("Pod", pod, namespace), container)

        self._upgrade()
        # The streams' names are in compressed headers, but clients always open the streams in this order.
        names = ["status", *(name for name in ("output", "error") if name in query)]
        streams = {name: self._accept_stream() for name in names}
        result = subprocess.run(enter.command(folder, query["command"], LONGEST_SECONDS), capture_output=True)
        content = {
            "output": result.stdout,
            "error": result.stderr,
            "status": json.dumps(_status(result.returncode)).encode(),
        }
        for name, stream in reversed(streams.items()):
            self._send_all(stream, content[name])
        # The client closes the connection once it has read everything.
        self.rfile.read()

    def _upgrade(self) -> None:
        self.send_response(101)
        self.send_header("Connection", "Upgrade")
        self.send_header("Upgrade", "SPDY/3.1")
        self.send_header("X-Stream-Protocol-Version", "v4.channel.k8s.io")
        self.end_headers()
        self.close_connection = True
        self._compressor = zlib.compressobj()

    def _accept_stream(self) -> int:
        while True:
            kind, flags_and_length = struct.unpack(">II", self.rfile.read(8))
            payload = self.rfile.read(flags_and_length & 0xFFFFFF)
            if kind == SYN_STREAM:
                stream = payload[:4]
                no_headers = self._compressor.compress(bytes(4)) + self._compressor.flush(zlib.Z_SYNC_FLUSH)
                self._send_frame(SYN_REPLY, stream + no_headers)
                return int.from_bytes(stream)

    def _send_all(self, stream: int, data: bytes) -> None:
        for start in range(0, len(data), MOST_FRAME_BYTES):
            self._send_frame(stream, data[start : start + MOST_FRAME_BYTES])
        self._send_frame(stream, b"", LAST_FRAME)

    def _send_frame(self, kind: int, payload: bytes, flags: int = 0) -> None:
        self.wfile.write(struct.pack(">II", kind, flags << 24 | len(payload)) + payload)


def _status(exit_code: int) -> Object:
    if exit_code == 0:
        return {"status": "Success"}
    cause = {"reason": "ExitCode", "message": str(exit_code)}
    return {"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": [cause]}}
