"""A stand-in for Glance and Neutron: one image, and no networks. With the real ones Nova's group would be too large."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

ADDRESS, PORT = "10.99.0.1", 9999
URL = f"http://{ADDRESS}:{PORT}"
IMAGE = "11111111-1111-4111-8111-111111111111"

FIELDS = {"id": IMAGE, "name": "empty", "status": "active", "disk_format": "raw", "container_format": "bare", "size": 1}
VERSIONS = [{"id": "v2.0", "status": "CURRENT", "links": [{"rel": "self", "href": f"{URL}/v2/"}]}]
ANSWERS = {
    "/": {"versions": VERSIONS},
    "/v2/schemas/image": {"name": "image", "properties": {name: {} for name in FIELDS}, "additionalProperties": {}},
    f"/v2/images/{IMAGE}": FIELDS,
    **{f"/v2.0/{name}": {name: []} for name in ("ports", "networks", "extensions", "floatingips")},
    "/v2.0/security-groups": {"security_groups": []},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        answer = ANSWERS.get(urlsplit(self.path).path.removesuffix(".json"))
        body = json.dumps(answer).encode()
        self.send_response(404 if answer is None else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer((ADDRESS, PORT), Handler).serve_forever()
