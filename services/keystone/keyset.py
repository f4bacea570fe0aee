"""A set of Keystone keys, and the rules that a rotated set must meet.

Keys are numbered. The key with the highest number is the primary key, which encrypts. Key 0 is the staged key, which
becomes the next primary key. All keys decrypt.
"""

import base64
import hashlib
import os
import re
from pathlib import Path

KeySet = dict[str, str]

MANAGE = ["keystone-manage", "--config-dir=/etc/keystone/keystone.conf.d"]


class KeysError(Exception):
    """Continuing could lose data, so nothing was changed."""


def generate() -> KeySet:
    return {str(number): base64.urlsafe_b64encode(os.urandom(32)).decode() for number in range(3)}


def primary(keys: KeySet) -> str:
    return keys[max(keys, key=int)]


def fingerprint(key: str) -> str:
    """Return the hash that Keystone stores as `key_hash` with each credential."""
    return hashlib.sha1(key.encode(), usedforsecurity=False).hexdigest()


def with_secondary(keys: KeySet, extra: list[str]) -> KeySet:
    """Add keys that only decrypt. They are numbered after the staged key 0 and before all other keys."""
    ordered = [keys["0"], *extra, *(keys[name] for name in sorted(keys, key=int)[1:])]
    return {str(number): key for number, key in enumerate(ordered)}


def validate(keys: KeySet) -> None:
    if len(keys) < 2 or "0" not in keys or not all(re.fullmatch(r"0|[1-9][0-9]*", name) for name in keys):
        raise KeysError("a key set needs key 0 and at least one more, all named by numbers")
    if not all(re.fullmatch(r"[A-Za-z0-9_-]{43}=", key) for key in keys.values()):
        raise KeysError("a key is not 32 bytes in URL-safe base64")
    if len(set(keys.values())) != len(keys):
        raise KeysError("two keys are equal")


def validate_rotation(old: KeySet, new: KeySet) -> None:
    """Require that `new` is one rotation after `old`, so that pods with either set can read each other's data."""
    validate(new)
    if primary(new) != old["0"]:
        raise KeysError("the new primary key is not the old staged key")
    if primary(old) not in new.values():
        raise KeysError("the old primary key is gone")
    if set(new.values()) - set(old.values()) != {new["0"]}:
        raise KeysError("the staged key is not the one new key")


def read(folder: Path) -> KeySet:
    return {path.name: path.read_text() for path in folder.iterdir()}


def write(folder: Path, keys: KeySet) -> None:
    for path in folder.iterdir():
        path.unlink()
    for name, key in keys.items():
        (folder / name).write_text(key)
