"""Add to a service's rows in Keystone what K-ORC cannot set, once K-ORC has created them.

Endpoints get the plane's region. Users are exempted from the rules for people's passwords: otherwise anyone could lock
a service out with a few wrong logins, and its password would expire.
"""

import argparse
import json
import ssl
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

EXEMPTIONS = (
    "ignore_change_password_upon_first_use",
    "ignore_lockout_failure_attempts",
    "ignore_password_expiry",
    "ignore_user_inactivity",
)
RETRY_SECONDS = 5

Row = dict[str, Any]


@dataclass(frozen=True)
class RegistrationCommand:
    """`RegistrationCommand` in src/model/scripts/mod.rs writes this command line."""

    auth_url: str
    # This directory holds the file `password`, and optionally the file `cacert`.
    login_directory: Path
    admin: str
    project: str
    domain: str
    region: str
    # Each entry has the form INTERFACE=URL.
    endpoint: list[str]
    user: list[str]
    # These are the domains of the users, in the same order as `user`.
    user_domain: list[str]

    @classmethod
    def parse(cls, arguments: list[str]) -> "RegistrationCommand":
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--login-directory", type=Path, required=True)
        for name in ("auth-url", "admin", "project", "domain", "region"):
            parser.add_argument(f"--{name}", required=True)
        for name in ("endpoint", "user", "user-domain"):
            parser.add_argument(f"--{name}", action="append", default=[])
        return cls(**vars(parser.parse_args(arguments)))


class NotYetError(Exception):
    """K-ORC has not yet created a row that this script needs."""


class Keystone:
    """A client of Keystone's API that is logged in as the administrator."""

    def __init__(self, command: RegistrationCommand) -> None:
        self.url = command.auth_url.rstrip("/").removesuffix("/v3") + "/v3"
        ca_file = command.login_directory / "cacert"
        self.tls = ssl.create_default_context(cafile=ca_file if ca_file.exists() else None)
        self.token = ""
        domain = {"name": command.domain}
        password = (command.login_directory / "password").read_bytes().decode()
        user = {"name": command.admin, "domain": domain, "password": password}
        identity = {"methods": ["password"], "password": {"user": user}}
        scope = {"project": {"name": command.project, "domain": domain}}
        with self.send("POST", "auth/tokens?nocatalog", {"auth": {"identity": identity, "scope": scope}}) as response:
            self.token = response.headers["X-Subject-Token"]

    def send(self, method: str, path: str, body: Row | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "X-Auth-Token": self.token}
        request = urllib.request.Request(f"{self.url}/{path}", data, headers, method=method)
        return urllib.request.urlopen(request, timeout=30, context=self.tls)

    def write(self, method: str, path: str, body: Row) -> None:
        self.send(method, path, body).close()

    def rows(self, collection: str, **filters: str) -> list[Row]:
        with self.send("GET", f"{collection}?{urlencode(filters)}") as response:
            return list(json.load(response)[collection])

    def only(self, collection: str, **filters: str) -> Row:
        if found := self.rows(collection, **filters):
            return found[0]
        raise NotYetError(f"K-ORC to create {filters['name']} among the {collection}")


def exempt(keystone: Keystone, domain: str, name: str) -> None:
    user = keystone.only("users", name=name, domain_id=keystone.only("domains", name=domain)["id"])
    if not all(user.get("options", {}).get(option) for option in EXEMPTIONS):
        keystone.write("PATCH", f"users/{user['id']}", {"user": {"options": dict.fromkeys(EXEMPTIONS, True)}})
        print(f"The user {name} cannot be locked out.")


def set_region(keystone: Keystone, interface: str, url: str, region: str) -> None:
    """Set the region of each matching endpoint that has none.

    An existing region is never replaced, because an external Keystone may serve other planes too.
    """
    endpoints = [row for row in keystone.rows("endpoints", interface=interface) if row["url"] == url]
    if not endpoints:
        raise NotYetError(f"K-ORC to create the {interface} endpoint {url}")
    for endpoint in endpoints:
        if endpoint["region_id"]:
            continue
        if region not in {row["id"] for row in keystone.rows("regions")}:
            keystone.write("PUT", f"regions/{quote(region, safe='')}", {"region": {}})
        keystone.write("PATCH", f"endpoints/{endpoint['id']}", {"endpoint": {"region_id": region}})
        print(f"The {interface} endpoint {url} is in {region}.")


def main() -> None:
    command = RegistrationCommand.parse(sys.argv[1:])
    keystone = None
    while True:
        try:
            keystone = keystone or Keystone(command)
            for endpoint in command.endpoint:
                interface, _, url = endpoint.partition("=")
                set_region(keystone, interface, url, command.region)
            for domain, name in zip(command.user_domain, command.user, strict=True):
                exempt(keystone, domain, name)
            return
        except NotYetError as missing:
            print(f"Waiting for {missing}.", flush=True)
        except OSError as error:
            # The password may have changed, or the token expired, so the next try logs in again.
            print(f"Waiting for Keystone at {command.auth_url}: {error}", flush=True)
            keystone = None
        time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    main()
