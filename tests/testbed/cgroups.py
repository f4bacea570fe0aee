"""The node's cgroups: a child of the caller's own in each v1 hierarchy, so that the caller's limits still apply."""

from functools import partial
from pathlib import Path

from .layout import NETNS, STATE
from .process import wait_for

RECORD = STATE / "cgroups"  # a line per hierarchy: name, mount options, folder; node.sh reads it too
# Far above what any scenario uses. They keep a runaway cluster from taking the machine with it.
LIMITS = {"memory.limit_in_bytes": 18 << 30, "pids.max": 8192}


def create() -> list[Path]:
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    hierarchies = {controllers: path for _, controllers, path in lines if controllers}
    if not hierarchies:
        raise RuntimeError("the test bed needs cgroup v1, and this machine has only v2")
    folders = []
    for controllers, path in hierarchies.items():
        name = controllers.removeprefix("name=")
        folder = Path("/sys/fs/cgroup", name, path.lstrip("/"), NETNS)
        with RECORD.open("a") as record:
            print(name, name if name == controllers else f"none,{controllers}", folder, file=record)
        folder.mkdir(exist_ok=True)
        if name == "cpuset":
            for setting in ("cpuset.cpus", "cpuset.mems"):
                (folder / setting).write_text((folder.parent / setting).read_text())
        for setting, value in LIMITS.items():
            if setting.partition(".")[0] in name.split(","):
                (folder / setting).write_text(str(value))
        folders.append(folder)
    return folders


def remove() -> None:
    for line in RECORD.read_text().splitlines() if RECORD.exists() else []:
        folder = Path(line.split(" ", 2)[2])
        wait_for(partial(_remove_tree, folder), 60, f"{folder} to empty", interval=0.2)


def _remove_tree(folder: Path) -> bool:
    if folder.exists():
        for child in folder.iterdir():
            if child.is_dir():
                _remove_tree(child)
        folder.rmdir()
    return True
