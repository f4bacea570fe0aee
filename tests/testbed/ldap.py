"""OpenLDAP, for the scenarios that ask for it."""

import base64
import shutil
from collections.abc import Mapping
from pathlib import Path

from . import node
from .api import Api
from .layout import CACHE, NODE_IP, SHARED_NAMESPACE, VOLUMES
from .objects import expose
from .process import run

PORT = 3389
URL = f"ldap://ldap.{SHARED_NAMESPACE}.svc:{PORT}"
SUFFIX = "dc=cloud,dc=test"
PEOPLE, READER = f"ou=people,{SUFFIX}", f"cn=reader,{SUFFIX}"
# All that oslo.config could misread.
READER_PASSWORD = '"a$b #c"'
UNPACKED = CACHE / "slapd"
SLAPD = ["env", f"LD_LIBRARY_PATH={UNPACKED}/usr/lib/x86_64-linux-gnu", f"{UNPACKED}/usr/sbin/slapd"]


def start(api: Api, passwords: Mapping[str, str]) -> None:
    """Serve a directory of these users, which only a client that has logged in can read."""
    config = prepare(VOLUMES / "ldap", passwords)
    node.start_daemon("ldap", [*SLAPD, "-d", "stats", "-f", config, "-h", f"ldap://{NODE_IP}:{PORT}"])
    expose(api, "ldap", SHARED_NAMESPACE, NODE_IP, [PORT])


def prepare(folder: Path, passwords: Mapping[str, str]) -> Path:
    """Fill a new directory in `folder`, and return its config file."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    lines = [f"include {UNPACKED}/etc/ldap/schema/{name}.schema" for name in ("core", "cosine", "inetorgperson")]
    lines += [f"modulepath {UNPACKED}/usr/lib/ldap", "moduleload back_mdb", "database mdb", f"suffix {SUFFIX}"]
    lines += [f"directory {folder}", "access to * by users read by anonymous auth", ""]
    config = folder / "slapd.conf"
    config.write_text("\n".join(lines))

    entries = [f"dn: {SUFFIX}\nobjectClass: domain\n", f"dn: {PEOPLE}\nobjectClass: organizationalUnit\n"]
    entries.append(_person(READER, "reader", READER_PASSWORD))
    entries += [_person(f"cn={name},{PEOPLE}", name, password) for name, password in passwords.items()]
    run([*SLAPD, "-T", "add", "-f", config], stdin="\n".join(entries))
    return config


def _person(dn: str, name: str, password: str) -> str:
    encoded = base64.b64encode(password.encode()).decode()
    return f"dn: {dn}\nobjectClass: inetOrgPerson\nsn: {name}\nuid: {name}\nuserPassword:: {encoded}\n"
