"""A stand-in for Glance, Neutron and Placement: one image, no network and no host. Nova's group has to stay small."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

ADDRESS, PORT = "10.99.0.1", 9999
URL = f"http://{ADDRESS}:{PORT}"
URLS = {"glance": URL, "neutron": URL, "placement": f"{URL}/placement"}
IMAGE = "11111111-1111-4111-8111-111111111111"

FIELDS = {"id": IMAGE, "name": "empty", "status": "active", "disk_format": "raw", "container_format": "bare", "size": 1}
VERSIONS = [{"id": "v2.0", "status": "CURRENT", "links": [{"rel": "self", "href": f"{URL}/v2/"}]}]
PLACEMENT = {"id": "v1.0", "status": "CURRENT", "min_version": "1.0", "max_version": "1.39"}
PLACEMENT["links"] = [{"rel": "self", "href": ""}]
ANSWERS = {
    "/": {"versions": VERSIONS},
    "/placement": {"versions": [PLACEMENT]},
    "/placement/allocation_candidates": {"allocation_requests": [], "provider_summaries": {}},
    "/placement/resource_providers": {"resource_providers": []},
    "/v2/schemas/image": {"name": "image", "properties": {name: {} for name in FIELDS}, "additionalProperties": {}},
    f"/v2/images/{IMAGE}": FIELDS,
    **{f"/v2.0/{name}": {name: []} for name in ("ports", "networks", "extensions", "floatingips")},
    "/v2.0/security-groups": {"security_groups": []},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = urlsplit(self.path).path.removesuffix(".json").rstrip("/") or "/"
        answer = {"allocations": {}} if path.startswith("/placement/allocations/") else ANSWERS.get(path)
        body = json.dumps(answer).encode()
        self.send_response(404 if answer is None else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_DELETE(self) -> None:
        self.send_response(204 if self.path.startswith("/placement/allocations/") else 404)
        self.end_headers()


if __name__ == "__main__":
    ThreadingHTTPServer((ADDRESS, PORT), Handler).serve_forever()
