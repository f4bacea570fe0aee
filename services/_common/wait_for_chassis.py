"""Wait until this node's Open vSwitch has a chassis name, and then run the arguments as a command."""

import json
import os
import socket
import sys
import time

SOCKET = "/run/openvswitch/db.sock"
SELECT = {"op": "select", "table": "Open_vSwitch", "where": [], "columns": ["external_ids"]}


def has_name() -> bool:
    with socket.socket(socket.AF_UNIX) as server:
        server.settimeout(5)
        server.connect(SOCKET)
        server.sendall(json.dumps({"id": 0, "method": "transact", "params": ["Open_vSwitch", SELECT]}).encode())
        rows = json.loads(server.recv(1 << 20))["result"][0]["rows"]
    return any("system-id" in dict(row["external_ids"][1]) for row in rows)


def wait() -> None:
    while True:
        try:
            if has_name():
                return
            print("Waiting for the OVNChassis to name this node.", flush=True)
        except (OSError, ValueError) as error:
            print(f"Waiting for the OVNChassis on this node: {error}", flush=True)
        time.sleep(2)


if __name__ == "__main__":
    wait()
    os.execvp(sys.argv[1], sys.argv[1:])
