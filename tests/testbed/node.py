"""The node, and running programs in it. It has namespaces of its own, no link to the machine and no route out."""

import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from . import cgroups, node_config, pki
from .layout import CACHE, KUBECONFIG, LOGS, NETNS, NODE_IP, PACKAGE, PATH, STATE
from .net import INSIDE
from .process import Argv, run, wait_for

UNSHARE_PID = STATE / "unshare.pid"
RUNTIME = STATE / "runtime"
NETWORK = f"""\
link set lo up
link add node0 type bridge
addr add {NODE_IP}/32 dev node0
link set node0 up
route add 10.96.0.0/16 dev node0 src {NODE_IP}
"""
ENVIRONMENT = {
    "PATH": PATH,
    "HOME": str(STATE / "home"),
    "LANG": "C.UTF-8",
    "GOGC": "200",  # the node is shorter of CPU than of memory
    "KUBECONFIG": str(KUBECONFIG),
    "PYTHONPATH": str(PACKAGE.parent),
    "FORGEC_TESTBED": str(CACHE),
    INSIDE: "1",
}
TRUST = dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "OS_CACERT"), str(pki.CA))


def start(*, kubelet: bool) -> None:
    STATE.mkdir(mode=0o700)
    runtime = "kubelet" if kubelet else "processes"
    RUNTIME.write_text(runtime)
    for folder in ("pki", "log", "lib", "varlog", "cni", "home", "pids", "volumes"):
        (STATE / folder).mkdir()
    node_config.write()
    run(["ip", "netns", "add", NETNS])
    run(["ip", "-n", NETNS, "-batch", "-"], stdin=NETWORK)
    in_network = ["ip", "netns", "exec", NETNS]
    run([*in_network, "sysctl", "-qw", "net.ipv4.ip_forward=1", "net.bridge.bridge-nf-call-iptables=1"])

    joins = [folder / "cgroup.procs" for folder in cgroups.create()]
    script = 'while [ "$1" != -- ]; do echo $$ > "$1"; shift; done; shift; exec "$@"'
    unshare = ["unshare", "--cgroup", "--pid", "--fork", "--mount-proc", "--uts", "--ipc", "--kill-child"]
    node: Argv = ["tini", "--", PACKAGE / "node.sh", STATE, NETNS, NODE_IP, runtime]
    with (LOGS / "node.log").open("w") as log:
        subprocess.run(
            ["setsid", "-f", "sh", "-ec", script, "sh", UNSHARE_PID, *joins, "--", *in_network, *unshare, *node],
            env=ENVIRONMENT,
            cwd=STATE,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            check=True,
        )
    wait_for(init_pid, 20, "the node's first process", interval=0.1)


def stop() -> None:
    """End the node's PID 1, which takes every process and mount with it; then remove its cgroups and network."""
    if pid := init_pid():
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not Path(f"/proc/{pid}").exists(), 90, "the node to end", interval=0.2)
    cgroups.remove()
    if Path("/run/netns", NETNS).exists():
        if not STATE.exists() and run(["ip", "netns", "pids", NETNS]).stdout:
            raise RuntimeError(f"the network namespace {NETNS} is in use, and not by a cluster of {CACHE}")
        run(["ip", "netns", "delete", NETNS])


def has_kubelet() -> bool:
    return RUNTIME.read_text() == "kubelet"


def init_pid() -> int | None:
    """The node's PID 1 as the machine numbers it, if the node runs. A recorded number may have been reused since."""
    try:
        outer = int(UNSHARE_PID.read_text())
        pid = int(Path(f"/proc/{outer}/task/{outer}/children").read_text())
        is_ours = os.path.samefile(f"/proc/{pid}/ns/net", f"/run/netns/{NETNS}")
        return pid if is_ours and str(STATE) in Path(f"/proc/{pid}/cmdline").read_text() else None
    except (OSError, ValueError):
        return None


def execute(
    argv: Argv, env: Mapping[str, str] | None = None, *, stdin: str = "", check: bool = True, timeout: float = 300
) -> subprocess.CompletedProcess[str]:
    """Run a program of the machine in the node's network and DNS view, trusting the test CA. A timeout is exit 124."""
    return run(_bounded(argv, timeout), env=_environment(env), stdin=stdin, check=check, timeout=timeout + 15)


def spawn(argv: Argv, env: Mapping[str, str] | None = None, *, timeout: float = 900) -> subprocess.Popen[str]:
    """As execute, in the background, with both outputs in one pipe. `terminate()` reaches the program as SIGTERM."""
    pipe = subprocess.PIPE
    command = _bounded(argv, timeout)
    return subprocess.Popen(
        command, env=_environment(env), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    )


def start_daemon(name: str, argv: Argv) -> None:
    """Start a process that lives until stop_daemon or the node's end. It logs to NAME.log."""
    script = 'echo $$ > "$1"; log=$2; shift 2; exec "$@" >> "$log" 2>&1 < /dev/null'
    files = [STATE / "pids" / name, LOGS / f"{name}.log"]
    run(enter(["setsid", "-f", "sh", "-c", script, "sh", *files, *argv], STATE), env=ENVIRONMENT)


def stop_daemon(name: str) -> None:
    """SIGTERM, and SIGKILL three seconds later."""
    record = STATE / "pids" / name
    pid = int(record.read_text())  # in the node's numbering
    script = 'kill "$1"; timeout 3 tail --pid "$1" -s 0.1 -f /dev/null || kill -KILL "$1"'
    run(enter(["sh", "-c", script, "sh", str(pid)], STATE), env=ENVIRONMENT)
    record.unlink(missing_ok=True)


def enter(argv: Argv, folder: Path) -> list[str]:
    pid = init_pid()
    if pid is None:
        raise RuntimeError("the cluster is not up")
    return ["nsenter", "-t", str(pid), "-m", "-n", "-p", "-u", "-i", "env", "-C", str(folder), *map(str, argv)]


def _bounded(argv: Argv, seconds: float) -> list[str]:
    # nsenter passes no signal on, so its death is turned into one.
    return enter(["setpriv", "--pdeathsig", "TERM", "timeout", "-k", "5", f"{seconds:g}", *argv], Path.cwd())


def _environment(extra: Mapping[str, str] | None) -> dict[str, str]:
    return {**ENVIRONMENT, **TRUST, **(extra or {})}
