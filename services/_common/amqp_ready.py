"""Succeed once this pod has a lasting connection to the message broker.

A rollout waits for this check, so it never leaves a queue without a consumer.
"""

import os
import re
import sys
import time
from pathlib import Path

ESTABLISHED = "01"
# The connection must last this long. A worker that fails right after connecting is forked again and again, and its pod
# never restarts.
LASTING_SECONDS = 3


def connections(ports: set[int]) -> set[str]:
    """Return the local address of each established connection to one of these ports."""
    tables = [path for path in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {row[1] for row in rows if row[3] == ESTABLISHED and int(row[2].rpartition(":")[2], 16) in ports}


def has_lasting_connection(url: str) -> bool:
    ports = set(map(int, re.findall(r":([0-9]+)(?=[,/]|$)", url)))
    if earlier := connections(ports):
        time.sleep(LASTING_SECONDS)
    return bool(earlier & connections(ports))


if __name__ == "__main__":
    is_ready = has_lasting_connection(os.environ["OS_DEFAULT__TRANSPORT_URL"])
    sys.exit(0 if is_ready else "no lasting connection to the message broker yet")
