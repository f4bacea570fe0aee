"""Stand-in for mariadb-operator's Backup: a real dump, uploaded to S3. A schedule is accepted and never runs."""

import gzip
import posixpath
import subprocess
from collections import Counter

from .. import sql
from ..api import Api, Object, is_true
from ..layout import tool
from ..s3_client import S3Client
from .base import Waiting, is_deleted, now, state
from .mariadb import MariaDBClient

BACKOFF_LIMIT = 5


class BackupStandIn(MariaDBClient):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._failures: Counter[str] = Counter()

    def poll(self) -> None:
        self.each(self.api.items("Backup.k8s.mariadb.com", cached=True), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        if is_deleted(obj) or is_true(obj, "Complete"):
            return
        if "schedule" in obj["spec"]:
            self.report(obj, state("Complete", False, "CronJobScheduled", "Scheduled"))
            return
        try:
            self._back_up(obj)
        except Waiting as error:
            # The operator calls this wait a failure, but only a Job's end turns the condition True.
            self.report(obj, state("Complete", False, "Failed", error))
        except (OSError, RuntimeError, subprocess.TimeoutExpired) as error:
            self._failures[obj["metadata"]["uid"]] += 1
            gave_up = self._failures[obj["metadata"]["uid"]] > obj["spec"].get("backoffLimit", BACKOFF_LIMIT)
            # As with the operator, Complete turns True on failure too.
            self.report(obj, state("Complete", gave_up, "JobFailed" if gave_up else "JobRunning", error))
        else:
            self.report(obj, state("Complete", True, "JobComplete", "Success"))

    def _back_up(self, obj: Object) -> None:
        spec, s3 = obj["spec"], obj["spec"]["storage"].get("s3")
        if not s3 or s3.get("tls", {}).get("enabled") or spec.get("compression", "none") not in ("none", "gzip"):
            raise NotImplementedError("the stand-in knows only plain and gzip backups to S3 without TLS")
        mariadb = self.ready_server_of(obj)
        self.admit(obj, spec)
        keys = [self.selected(obj, s3[name]) for name in ("accessKeyIdSecretKeyRef", "secretAccessKeySecretKeyRef")]
        scope = ["--databases", *spec["databases"]] if spec.get("databases") else ["--all-databases"]
        # The operator's Job puts the password on a shell's command line without quotes.
        password = f"--password={sql.root_password(self.api, mariadb)}".split()
        login = ["--no-defaults", f"--host={sql.address(self.api, mariadb)}", "--user=root", *password]
        dump = subprocess.run(
            [
                tool("mariadb-dump"),
                *login,
                "--single-transaction",
                "--events",
                "--routines",
                *scope,
                *spec.get("args", []),
            ],
            capture_output=True,
            timeout=300,
        )
        if dump.returncode != 0:
            raise RuntimeError(dump.stderr.decode(errors="replace"))
        key = posixpath.join(s3.get("prefix", "").strip("/"), f"backup.{now()}.sql")
        key, content = (
            (f"{key}.gz", gzip.compress(dump.stdout)) if spec.get("compression") == "gzip" else (key, dump.stdout)
        )
        S3Client(s3["endpoint"], *keys).put(s3["bucket"], key, content)
