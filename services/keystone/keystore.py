"""Access the three copies of a key set: its Secret, its backup in OpenBao, and a Job's working copy."""

import base64
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import keyset
import kube
import openbao
from keyset import KeysError, KeySet

ROTATED_AT = "cobaltcore.c5c3.io/rotation-completed-at"
ROTATED_BY = "forgec.dev/rotated-by"
REJECTED = "forgec.dev/rejected"


@dataclass
class Published:
    """One version of the Secret that the pods mount, or of its staging Secret."""

    secret: dict[str, Any]

    @property
    def keys(self) -> KeySet:
        return {name: base64.b64decode(key).decode() for name, key in self.secret.get("data", {}).items()}

    @property
    def rotated_by(self) -> str | None:
        return self._annotations.get(ROTATED_BY)

    @property
    def rejection(self) -> str | None:
        return self._annotations.get(REJECTED)

    @property
    def seconds_since_rotation(self) -> float:
        rotated_at = self._annotations.get(ROTATED_AT)
        return (datetime.now(UTC) - datetime.fromisoformat(rotated_at)).total_seconds() if rotated_at else float("inf")

    @property
    def _annotations(self) -> dict[str, str]:
        return dict(self.secret["metadata"].get("annotations", {}))

    def replace(self, keys: KeySet, rotated_by: str | None = None) -> None:
        """Publish `keys`. This fails if the Secret has changed since it was read."""
        annotations = self._annotations
        if rotated_by:
            annotations |= {ROTATED_BY: rotated_by, ROTATED_AT: f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        data = {name: base64.b64encode(key.encode()).decode() for name, key in keys.items()}
        metadata = self.secret["metadata"] | {"annotations": annotations}
        self.secret = kube.put("secrets", self.secret | {"metadata": metadata, "data": data})


@dataclass
class KeyStore:
    kind: str
    instance: str
    backups: str
    # If this is true, a rotation writes only a staging Secret, and the upgrade-runner publishes the keys from there.
    staged: bool = False

    @property
    def folder(self) -> Path:
        return Path(f"/etc/keystone/{self.kind}-keys")

    @property
    def backup_path(self) -> str:
        return f"{self.backups}/{self.kind}-keys"

    def published(self) -> Published:
        return Published(kube.get("secrets", f"{self.instance}-{self.kind}-keys"))

    def publish(self, published: Published, keys: KeySet, job: str) -> Published:
        """Publish the rotated `keys`, and wait until the pods' Secret holds them."""
        if not self.staged:
            published.replace(keys, rotated_by=job)
            return published
        self._staging().replace(keys, rotated_by=job)
        while (staging := self._staging()).rotated_by == job:
            print("Waiting for the upgrade-runner to publish the keys.")
            time.sleep(2)
        if (published := self.published()).rotated_by != job:
            raise KeysError(staging.rejection or "another rotation came first")
        return published

    def backup(self) -> KeySet | None:
        return openbao.read(self.backup_path)

    def create_backup(self, keys: KeySet) -> None:
        """Store the first key set. This fails if a backup has ever existed."""
        openbao.create(self.backup_path, keys)

    def back_up(self, keys: KeySet) -> None:
        """Write `keys` to OpenBao, and wait until a read returns them."""
        if self.kind == "credential":
            for key in keys.values():
                _store(self._archive_path(keyset.fingerprint(key)), {"key": key})
        _store(self.backup_path, keys)

    def archived(self, fingerprint: str) -> str:
        path = self._archive_path(fingerprint)
        entry = openbao.read(path)
        if entry is None:
            raise KeysError(f"stored credentials need a key that is neither in the Secret nor in OpenBao at {path}")
        return entry["key"]

    def _staging(self) -> Published:
        return Published(kube.get("secrets", f"{self.instance}-{self.kind}-keys-rotation"))

    def _archive_path(self, fingerprint: str) -> str:
        # OpenBao keeps ten versions of a path, but last year's database backup needs last year's key.
        return f"{self.backups}/credential-key/{fingerprint}"


def _store(path: str, data: dict[str, str]) -> None:
    if openbao.read(path) != data:
        openbao.write(path, data)
        if not openbao.shows(path, data):
            raise KeysError(f"OpenBao does not return what was written to {path}")
