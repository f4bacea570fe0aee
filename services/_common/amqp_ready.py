"""Succeed once this pod holds a connection to the message broker, so that a rollout never leaves a queue unserved."""

import os
import re
import sys
from pathlib import Path

ESTABLISHED = "01"


def connected_ports() -> set[int]:
    tables = [path for path in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {int(row[2].rpartition(":")[2], 16) for row in rows if row[3] == ESTABLISHED}


if __name__ == "__main__":
    ports = re.findall(r":([0-9]+)(?=[,/]|$)", os.environ["OS_DEFAULT__TRANSPORT_URL"])
    sys.exit(0 if connected_ports() & set(map(int, ports)) else "no connection to the message broker yet")
