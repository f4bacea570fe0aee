"""Give this node's libvirt the keys with which instances log in to Ceph, and then run the arguments as a command.

Each key is in a file `/etc/ceph/<the ID of its secret>.secret`. A child process passes on the keys that change later.
"""

import base64
import os
import sys
import time
from pathlib import Path

import libvirt

SECRET = "<secret ephemeral='no' private='yes'><uuid>{0}</uuid><usage type='ceph'><name>{0}</name></usage></secret>"


def connect() -> "libvirt.virConnect":
    while True:
        try:
            return libvirt.open("qemu:///system")
        except libvirt.libvirtError as error:
            print(f"Waiting for libvirtd on this node: {error}", flush=True)
            time.sleep(2)


def read_keys() -> dict[str, str]:
    return {file.stem: file.read_text() for file in Path("/etc/ceph").glob("*.secret")}


def define(keys: dict[str, str]) -> None:
    with connect() as connection:
        for secret_id, key in keys.items():
            connection.secretDefineXML(SECRET.format(secret_id)).setValue(base64.b64decode(key))


def follow_changes(defined: dict[str, str]) -> None:
    while True:
        time.sleep(5)
        try:
            if (keys := read_keys()) != defined:
                define(keys)
                defined = keys
        except (libvirt.libvirtError, OSError) as error:
            print(f"Could not give libvirt the changed keys, and will try again: {error}", flush=True)


if __name__ == "__main__":
    define(first_keys := read_keys())
    if os.fork() == 0:
        follow_changes(first_keys)
    os.execvp(sys.argv[1], sys.argv[1:])
