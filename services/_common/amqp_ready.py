"""Succeed once this pod holds a connection to the message broker, so that a rollout never leaves a queue unserved."""

import os
import re
import sys
import time
from pathlib import Path

ESTABLISHED = "01"
# A worker that fails right after connecting is forked again for good, and its pod never restarts.
LASTING_SECONDS = 3


def connections(ports: set[int]) -> set[str]:
    """The local address of each connection to one of these ports."""
    tables = [path for path in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {row[1] for row in rows if row[3] == ESTABLISHED and int(row[2].rpartition(":")[2], 16) in ports}


def has_lasting_connection(url: str) -> bool:
    ports = set(map(int, re.findall(r":([0-9]+)(?=[,/]|$)", url)))
    if first := connections(ports):
        time.sleep(LASTING_SECONDS)
    return bool(first & connections(ports))


if __name__ == "__main__":
    is_ready = has_lasting_connection(os.environ["OS_DEFAULT__TRANSPORT_URL"])
    sys.exit(0 if is_ready else "no lasting connection to the message broker yet")
