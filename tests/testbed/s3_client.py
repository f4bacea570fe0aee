"""Just enough of the S3 protocol: path-style requests over HTTP, with signature version 4."""

import hashlib
import hmac
import time
from urllib.parse import quote
from xml.etree import ElementTree

from .net import Connection

REGION = "us-east-1"


class S3Client:
    def __init__(self, endpoint: str, access_key: str, secret_key: str, address: str = "") -> None:
        """The endpoint is `host:port`."""
        self._endpoint, self._address = endpoint, address
        self.access_key, self.secret_key = access_key, secret_key

    def create_bucket(self, bucket: str) -> None:
        self.request("PUT", f"/{bucket}")

    def put(self, bucket: str, key: str, content: bytes) -> None:
        self.request("PUT", f"/{bucket}/{key}", content)

    def get(self, bucket: str, key: str) -> bytes:
        return self.request("GET", f"/{bucket}/{key}")

    def keys(self, bucket: str) -> list[str]:
        """The first thousand."""
        listing = ElementTree.fromstring(self.request("GET", f"/{bucket}"))
        return [key.text or "" for key in listing.iterfind("{*}Contents/{*}Key")]

    def request(self, method: str, path: str, body: bytes = b"") -> bytes:
        path, digest = quote(path), hashlib.sha256(body).hexdigest()
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {"host": self._endpoint, "x-amz-content-sha256": digest, "x-amz-date": now}
        names, scope = ";".join(headers), f"{now[:8]}/{REGION}/s3/aws4_request"
        canonical = "\n".join([method, path, "", *(f"{k}:{v}" for k, v in headers.items()), "", names, digest])
        statement = "\n".join(["AWS4-HMAC-SHA256", now, scope, hashlib.sha256(canonical.encode()).hexdigest()])
        signature = f"AWS4{self.secret_key}".encode()
        for part in (*scope.split("/"), statement):
            signature = hmac.digest(signature, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.access_key}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
        )
        host, _, port = self._endpoint.partition(":")
        return Connection(host, int(port or 80), address=self._address).exchange(method, path, body, headers)[0]
