"""prepare_node.py DRIVER COMMAND...: create what nova-compute expects in its state directory, and run the command."""

import os
import sys
import uuid
from pathlib import Path

STATE = Path("/var/lib/nova")

if __name__ == "__main__":
    driver, *command = sys.argv[1:]
    (STATE / "instances").mkdir(exist_ok=True)
    # Nova refuses to start a known host whose ID has changed. A fake node has no disk to keep its ID on, so the ID is
    # derived from the host name.
    if driver == "fake":
        (STATE / "compute_id").write_text(str(uuid.uuid5(uuid.NAMESPACE_DNS, os.environ["OS_DEFAULT__HOST"])))
    os.execvp(command[0], command)
