"""Give this node's libvirt the keys with which instances log in to Ceph, and then run the arguments as a command.

Each key is in a file `/etc/ceph/<the ID of its secret>.secret`.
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


if __name__ == "__main__":
    connection = connect()
    for file in Path("/etc/ceph").glob("*.secret"):
        connection.secretDefineXML(SECRET.format(file.stem)).setValue(base64.b64decode(file.read_text()))
    connection.close()
    os.execvp(sys.argv[1], sys.argv[1:])
