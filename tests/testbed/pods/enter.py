"""Runs a further program in a running container, as a probe or `kubectl exec` does."""

import json
from pathlib import Path

from ..api import Object
from ..layout import STATE


def container_folder(pod: Object, container: str) -> Path:
    return STATE / "pods" / str(pod["metadata"]["uid"]) / "containers" / container


def command(folder: Path, program: list[str], timeout: float) -> list[str]:
    """The command that does so. Run it in the node."""
    plan = json.loads((folder / "plan.json").read_text())
    enter = ["/usr/bin/nsenter", "-t", (folder / "pid").read_text(), "-m", "-n", "-p", "-u", "-i", "--root", "--wd"]
    variables = [f"{name}={value}" for name, value in plan["environment"].items()]
    groups = ",".join(map(str, [plan["group"], *plan["groups"]]))
    user = ["setpriv", f"--reuid={plan['user']}", f"--regid={plan['group']}", f"--groups={groups}"]
    return ["env", "-i", *variables, *enter, "timeout", "-s", "KILL", f"{timeout:g}", *user, *program]
