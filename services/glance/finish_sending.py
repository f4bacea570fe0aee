"""Keep a stopping uWSGI worker alive until its last response has left the pod.

uWSGI kills its HTTP router once the workers have ended. A slow download would then lose the megabytes that the router
still buffers.
"""

import atexit
import time
from pathlib import Path

PORT = 9292


def is_sending() -> bool:
    sockets = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    # The columns are the local address, the remote one, the state, and the bytes to send and to read, all in hex.
    return any(
        local.endswith(f":{PORT:04X}") and state == "01" and int(queues.split(":")[0], 16) > 0
        for _, local, _, state, queues, *_ in sockets
    )


@atexit.register
def finish_sending() -> None:
    time.sleep(1)
    while is_sending():
        time.sleep(1)
