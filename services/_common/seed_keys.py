"""Offer OpenBao a value for each key that stored data is encrypted under, unless the data has a key that is lost.

This Job writes each value into a Secret, from which a PushSecret copies it to OpenBao if OpenBao has none.
"""

import argparse
import base64
import hashlib
import math
import secrets
import string
import sys
import urllib.error
from dataclasses import dataclass

import pymysql

import kube
import notes
import steps
from database import Database
from notes import Kind
from status import Status

SEED_SUFFIX = "-seed"


@dataclass(frozen=True)
class SeedCommand:
    """`SeedCommand` in src/model/scripts/mod.rs writes this command line."""

    instance: str
    # This schema holds the fingerprints of the keys.
    database: Database
    # Each key has one item in each of these lists: its Secret, its entry in that Secret, and its length.
    secret: list[str]
    entry: list[str]
    length: list[int]

    @classmethod
    def parse(cls, arguments: list[str]) -> "SeedCommand":
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--instance", required=True)
        parser.add_argument("--database", type=Database.parse, required=True)
        parser.add_argument("--secret", action="append", default=[])
        parser.add_argument("--entry", action="append", default=[])
        parser.add_argument("--length", type=int, action="append", default=[])
        return cls(**vars(parser.parse_args(arguments)))


def read_entry(secret: str, entry: str) -> bytes | None:
    try:
        data = kube.get("secrets", secret).get("data", {})
    except urllib.error.HTTPError as error:
        if error.code != 404:
            raise
        return None
    return base64.b64decode(data[entry]) if entry in data else None


def new_key(length: int) -> bytes:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length)).encode()


def seed(command: SeedCommand) -> list[str]:
    """Write each seed that is safe to write, and return the Secrets whose key is missing or wrong."""
    fingerprints, lost = notes.read(command.database, Kind.KEY), []
    for secret, entry, length in zip(command.secret, command.entry, command.length, strict=True):
        key = read_entry(secret, entry) or read_entry(secret + SEED_SUFFIX, "password") or new_key(length)
        if secret in fingerprints and fingerprints[secret] != hashlib.sha256(key).hexdigest():
            lost.append(secret)
        else:
            kube.patch("secrets", secret + SEED_SUFFIX, {"data": {"password": base64.b64encode(key).decode()}})
    return lost


def main() -> int:
    command = SeedCommand.parse(sys.argv[1:])
    status, runner = Status(command.instance, rerun=0), steps.Runner(math.inf)
    try:
        while True:
            try:
                if not (lost := seed(command)):
                    return 0
                # On a new cluster, this is also true until External Secrets has read the key from OpenBao.
                message = f"the data is encrypted under a key that OpenBao has not put into the Secret {lost[0]}"
                status.publish(None, "KeysLost", f"{message}; restore the OpenBao that belongs to this database")
                runner.wait(f"the key of the Secret {lost[0]}")
            except (pymysql.OperationalError, OSError) as error:
                runner.wait(f"the database or the API server: {error}")
    except steps.StepFailedError as failure:
        steps.report(failure.reason, str(failure))
        return 1


if __name__ == "__main__":
    sys.exit(main())
