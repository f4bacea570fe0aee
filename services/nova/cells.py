"""Manage Nova's two cells, cell0 and cell1.

`ensure NOVA-MANAGE...` creates the cell mappings that are missing.

`in-cell0 COMMAND...` runs a command on cell0's schema.
"""

import os
import subprocess
import sys
from urllib.parse import urlsplit

from database import Database

CELL = "OS_DATABASE__CONNECTION"
# Each Nova process fills in these placeholders from its own config. So the cell mappings hold no password, and stay
# valid when a password changes.
SERVER = "{scheme}://{username}:{password}@{hostname}:{port}"


def ensure(manage: list[str]) -> None:
    schema = Database.from_environment(CELL).name
    cell0 = f"--database_connection={SERVER}/{schema}_cell0?{{query}}"
    subprocess.run([*manage, "cell_v2", "map_cell0", cell0], check=True)
    # create_cell compares expanded URLs with templates, so it never finds a duplicate. Without this check, it would add
    # a cell on every run.
    api = Database.from_environment("OS_API_DATABASE__CONNECTION")
    cells = api.query("SELECT name, database_connection FROM cell_mappings")
    if not any(name == "cell1" or url.partition("?")[0].endswith(f"/{schema}") for name, url in cells):
        urls = [f"--database_connection={SERVER}/{schema}?{{query}}", f"--transport-url={SERVER}/{{path}}?{{query}}"]
        subprocess.run([*manage, "cell_v2", "create_cell", "--name=cell1", *urls], check=True)


def in_cell0(command: list[str]) -> None:
    url = urlsplit(os.environ[CELL])
    os.environ[CELL] = url._replace(path=f"{url.path}_cell0").geturl()
    os.execvp(command[0], command)


if __name__ == "__main__":
    {"ensure": ensure, "in-cell0": in_cell0}[sys.argv[1]](sys.argv[2:])
