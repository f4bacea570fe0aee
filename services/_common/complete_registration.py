"""Add to a service's rows in Keystone what K-ORC cannot set, once K-ORC has created them.

Endpoints get the plane's region. Users are exempted from the rules for people's passwords: otherwise anyone could lock
a service out with a few wrong logins, and its password would expire.
"""

import argparse
import json
import ssl
import time
import urllib.request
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


class NotYetError(Exception):
    """K-ORC has not created a row."""


class Keystone:
    """The API, as the administrator."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.url = args.auth_url.rstrip("/").removesuffix("/v3") + "/v3"
        authority = args.login_directory / "cacert"
        self.tls = ssl.create_default_context(cafile=authority if authority.exists() else None)
        self.token = ""
        domain = {"name": args.domain}
        password = (args.login_directory / "password").read_bytes().decode()
        user = {"name": args.admin, "domain": domain, "password": password}
        identity = {"methods": ["password"], "password": {"user": user}}
        scope = {"project": {"name": args.project, "domain": domain}}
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
    """An endpoint that has a region keeps it: a Keystone of the user's may serve other planes too."""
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
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("auth-url", "admin", "project", "domain", "region"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--login-directory", type=Path, required=True, help="holds `password`, and perhaps `cacert`")
    parser.add_argument("--endpoint", action="append", default=[], help="INTERFACE=URL")
    parser.add_argument("--user", action="append", default=[])
    parser.add_argument("--user-domain", action="append", default=[], help="one for each user")
    args = parser.parse_args()
    keystone = None
    while True:
        try:
            keystone = keystone or Keystone(args)
            for endpoint in args.endpoint:
                interface, _, url = endpoint.partition("=")
                set_region(keystone, interface, url, args.region)
            for domain, name in zip(args.user_domain, args.user, strict=True):
                exempt(keystone, domain, name)
            return
        except NotYetError as missing:
            print(f"Waiting for {missing}.", flush=True)
        except OSError as error:
            # The password may have changed, or the token expired, so the next try logs in again.
            print(f"Waiting for Keystone at {args.auth_url}: {error}", flush=True)
            keystone = None
        time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    main()
