"""Flux's source- and kustomize-controller, and the git repository that they follow."""

from collections.abc import Sequence

from . import node
from .api import Api, is_true
from .layout import PYTHON, STATE, tool
from .net import Connection
from .objects import make
from .process import run, wait_for

REPOSITORY = STATE / "repo"
GIT_PORT = 8418
HEALTH_PORT = 9442


def start(api: Api, flags: Sequence[str]) -> None:
    run(["git", "init", "-q", "-b", "main", REPOSITORY])
    for key, value in {"user.name": "testbed", "user.email": "testbed@example.com", "commit.gpgSign": "false"}.items():
        run(["git", "-C", REPOSITORY, "config", key, value])
    run(["git", "-C", REPOSITORY, "commit", "-q", "--allow-empty", "-m", "Start"])
    node.start_daemon("git", [PYTHON, "-m", "testbed.gitserve", REPOSITORY, str(GIT_PORT)])

    (STATE / "artifacts").mkdir()
    storage = [
        f"--storage-path={STATE}/artifacts",
        "--storage-addr=127.0.0.1:9090",
        "--storage-adv-addr=127.0.0.1:9090",
    ]
    node.start_daemon(
        "source-controller", [tool("source-controller"), *storage, "--metrics-addr=0", "--health-addr=127.0.0.1:9441"]
    )
    _start_kustomize_controller(flags)

    spec = {"url": f"http://127.0.0.1:{GIT_PORT}/repo", "ref": {"branch": "main"}, "interval": "2s"}
    api.apply(make("v1", "Namespace", "flux-system"))
    api.apply(make("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "flux-system", spec=spec))
    wait_for(lambda: is_true(api.get("GitRepository", "flux-system", "flux-system")), 90, "Flux to read the repository")


def restart(flags: Sequence[str]) -> None:
    node.stop_daemon("kustomize-controller")
    _start_kustomize_controller(flags)


def _start_kustomize_controller(flags: Sequence[str]) -> None:
    own = ["--metrics-addr=0", f"--health-addr=127.0.0.1:{HEALTH_PORT}"]
    node.start_daemon("kustomize-controller", [tool("kustomize-controller"), *own, *flags])
    health = Connection("127.0.0.1", HEALTH_PORT)
    wait_for(lambda: health.exchange("GET", "/readyz", None, {}), 60, f"kustomize-controller with flags {list(flags)}")
