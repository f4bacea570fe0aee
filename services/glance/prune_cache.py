"""prune_cache.py DIRECTORY BYTES SECONDS: prune and clean the image cache every SECONDS, and sooner when it is full.

This script never exits on an error, because a sidecar that keeps crashing would take the API pod out of service.
"""

import contextlib
import signal
import subprocess
import sys
import time
from pathlib import Path

POLL_SECONDS = 30


def used(directory: Path) -> int:
    total = 0
    for path in directory.rglob("*"):
        with contextlib.suppress(OSError):  # Glance may have removed the file since it was listed.
            total += path.stat().st_size
    return total


def maintain() -> None:
    for program in ("glance-cache-pruner", "glance-cache-cleaner"):
        try:
            subprocess.run([program, "--config-dir=/etc/glance"], check=True, timeout=900)
        except (OSError, subprocess.SubprocessError) as error:
            print(f"{program}: {error}", file=sys.stderr, flush=True)


def main(directory: Path, limit: int, interval: float) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    last_run = time.monotonic()
    while True:
        time.sleep(POLL_SECONDS)
        if time.monotonic() - last_run >= interval or used(directory) > limit:
            maintain()
            last_run = time.monotonic()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
