"""What is kept of a cluster after it has gone."""

import contextlib
import shutil
import subprocess
from pathlib import Path

from . import node
from .layout import LOGS, STATE

DUMPS = {
    "events.txt": "get events -A --sort-by=.lastTimestamp",
    "overview.txt": "get gitrepositories,kustomizations,pods,jobs,deployments,externalsecrets,pushsecrets -A -o wide",
    "flux.yaml": "get gitrepositories,kustomizations -A -o yaml",
    "pods.yaml": "get pods -A -o yaml",
}


def link_pod_logs() -> None:
    """The kubelet deletes a pod's logs with the pod. A hard link keeps them."""
    source = STATE / "varlog/pods"
    with contextlib.suppress(FileNotFoundError):
        for log in source.glob("*/*/*.log"):
            kept = LOGS / "pods" / "_".join(log.relative_to(source).parts)
            if not kept.exists():
                kept.parent.mkdir(exist_ok=True)
                with contextlib.suppress(FileExistsError):
                    kept.hardlink_to(log)


def dump() -> None:
    """Write the cluster's events and status next to its logs. A cluster that does not answer leaves the error there."""
    for name, arguments in DUMPS.items():
        try:
            done = node.execute(["kubectl", *arguments.split()], check=False, timeout=15)
            (LOGS / name).write_text(done.stdout + done.stderr)
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            (LOGS / name).write_text(f"{error}\n")


def keep(target: Path) -> None:
    """Copy the logs into the folder."""
    if LOGS.exists():
        link_pod_logs()
        shutil.copytree(LOGS, target, dirs_exist_ok=True)
