"""Read and write the service's backups in the S3 bucket.

Not every image has an S3 client library, so this module signs the requests itself.
"""

import hashlib
import hmac
import os
import re
import shutil
import urllib.error
import urllib.request
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

from guard import RefusalError
from steps import StepFailedError

TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def backups(kind: str) -> list[tuple[str, str]]:
    """Return the time and the key of each of the service's files named `KIND.TIME…`, oldest first."""
    found, query = [], {"list-type": "2", "prefix": os.environ["BUCKET_FOLDER"] + "/"}
    while True:
        with _send("GET", "", query) as response:
            page = ElementTree.parse(response)
        for key in (element.text or "" for element in page.iterfind(".//{*}Key")):
            if name := re.match(rf"{kind}\.({TIME})", key.rpartition("/")[2]):
                found.append((name[1], key))
        if not (token := page.findtext("{*}NextContinuationToken")):
            return sorted(found)
        query["continuation-token"] = token


def download(kind: str, source: str, target: Path) -> str:
    """Download a backup to `target`, and return its key.

    `source` is a key or a time. A time selects the newest backup that was made at or before it.
    """
    key = _newest(kind, source) if re.fullmatch(TIME, source) else source
    print(f"Downloading {key}.")
    with _send("GET", key) as response, target.open("wb") as file:
        shutil.copyfileobj(response, file)
    return key


def upload(file: Path, key: str) -> None:
    _send("PUT", key, body=file.read_bytes()).close()


def delete(key: str) -> None:
    _send("DELETE", key).close()


def _newest(kind: str, time: str) -> str:
    if time > stamp(datetime.now(UTC)):
        raise RefusalError("BackupNotFound", f"{time} is still to come; give spec.restore a time in the past, in UTC")
    keys = [key for created_at, key in backups(kind) if created_at <= time]
    if not keys:
        folder = os.environ["BUCKET_FOLDER"]
        raise RefusalError("BackupNotFound", f"{folder}/ has no {kind} from {time} or before; correct spec.restore")
    return keys[-1]


def _send(method: str, key: str, query: dict[str, str] | None = None, body: bytes | None = None) -> Any:
    bucket = urlsplit(os.environ["BUCKET_URL"])
    path = quote(f"{bucket.path}/{key}" if key else bucket.path)
    parameters = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted((query or {}).items()))
    headers = _signed_headers(method, bucket.netloc, path, parameters, body or b"")
    url = bucket._replace(path=path, query=parameters).geturl()
    try:
        return urllib.request.urlopen(urllib.request.Request(url, body, headers, method=method), timeout=120)
    except urllib.error.HTTPError as error:
        if error.code == 404 and method == "GET":
            raise RefusalError("BackupNotFound", f"there is nothing at {url}; correct spec.restore") from None
        reason = error.read(400).decode(errors="replace").replace("\n", " ")
        raise StepFailedError("BucketFailed", f"{method} {url}: status {error.code}: {reason}") from None
    except OSError as error:
        raise StepFailedError("BucketFailed", f"{method} {url}: {error}") from None


def _signed_headers(method: str, host: str, path: str, parameters: str, body: bytes) -> dict[str, str]:
    """Return the headers of a request, signed with AWS Signature Version 4."""
    now, digest = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}", hashlib.sha256(body).hexdigest()
    headers = {"host": host, "x-amz-content-sha256": digest, "x-amz-date": now}
    names, lines = ";".join(headers), [f"{name}:{value}" for name, value in headers.items()]
    canonical_request = "\n".join([method, path, parameters, *lines, "", names, digest])
    scope = [now[:8], os.environ["BUCKET_REGION"], "s3", "aws4_request"]
    string_to_sign = "\n".join(
        ["AWS4-HMAC-SHA256", now, "/".join(scope), hashlib.sha256(canonical_request.encode()).hexdigest()]
    )
    signature = f"AWS4{os.environ['BUCKET_KEY']}".encode()
    for part in [*scope, string_to_sign]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    credential = "/".join([os.environ["BUCKET_KEY_ID"], *scope])
    authorization = f"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={names}, Signature={signature.hex()}"
    return headers | {"authorization": authorization, "content-type": "application/octet-stream"}
