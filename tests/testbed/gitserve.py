"""`python -m testbed.gitserve REPOSITORY PORT`: serve one repository, read-only, over git's smart HTTP protocol."""

import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def upload_pack(*flags: str, request: bytes = b"") -> bytes:
    command = ["git", "upload-pack", "--stateless-rpc", *flags, sys.argv[1]]
    return subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply("advertisement", b"001e# service=git-upload-pack\n0000" + upload_pack("--advertise-refs"))

    def do_POST(self) -> None:
        self.reply("result", upload_pack(request=self.rfile.read(int(self.headers["Content-Length"]))))

    def reply(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
