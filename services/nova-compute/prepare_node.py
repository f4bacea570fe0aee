"""prepare_node.py DRIVER COMMAND...: make what nova-compute expects in its state directory, and run the command."""

import os
import sys
import uuid
from pathlib import Path

STATE = Path("/var/lib/nova")

if __name__ == "__main__":
    driver, *command = sys.argv[1:]
    (STATE / "instances").mkdir(exist_ok=True)
    # A fake node has no disk, and Nova refuses to start a known host whose ID has changed.
    if driver == "fake":
        (STATE / "compute_id").write_text(str(uuid.uuid5(uuid.NAMESPACE_DNS, os.environ["OS_DEFAULT__HOST"])))
    os.execvp(command[0], command)
