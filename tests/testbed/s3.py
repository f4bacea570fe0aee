"""SeaweedFS as the S3 server."""

import json

from . import node
from .layout import NODE_IP, SHARED_NAMESPACE, VOLUMES, tool
from .process import wait_for
from .s3_client import S3Client

PORT = 8333
ENDPOINT = f"s3.{SHARED_NAMESPACE}.svc:{PORT}"
FOLDER = VOLUMES / "s3"
PROBE_BUCKET = "testbed-probe"


class S3(S3Client):
    url = f"http://{ENDPOINT}"

    def __init__(self) -> None:
        super().__init__(ENDPOINT, "testbed-access-key", "testbed-secret-key", address=NODE_IP)

    def start(self) -> None:
        """Start the server, with the data it had before, and wait until it takes writes."""
        FOLDER.mkdir(exist_ok=True)
        credentials = [{"accessKey": self.access_key, "secretKey": self.secret_key}]
        identity = {"name": "testbed", "credentials": credentials, "actions": ["Admin", "Read", "List", "Write"]}
        (FOLDER / "identities.json").write_text(json.dumps({"identities": [identity]}))
        flags = [
            f"-dir={FOLDER}",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.electionTimeout=1s",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=200",
            "-volume.port=9340",
            "-volume.preStopSeconds=0",
            "-s3",
            "-s3.port.iceberg=0",
            "-s3.localSocket=/run/s3.sock",
            "-filer.localSocket=/run/filer.sock",
            f"-s3.ip.bind={NODE_IP}",
            f"-s3.port={PORT}",
            f"-s3.config={FOLDER}/identities.json",
        ]
        node.start_daemon("s3", [tool("weed"), "server", *flags])
        wait_for(self._takes_writes, 120, "the S3 server")

    def stop(self) -> None:
        node.stop_daemon("s3")

    def _takes_writes(self) -> bool:
        if f"<Name>{PROBE_BUCKET}</Name>".encode() not in self.request("GET", "/"):
            self.create_bucket(PROBE_BUCKET)
        self.put(PROBE_BUCKET, "probe", bytes(4096))
        return True
