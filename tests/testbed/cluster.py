"""The cluster as a test sees it."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from . import crds, evidence, flux, gateway, images, node, operators, pki, process, s3, sql, vault
from .api import Api, Object, is_true
from .layout import CACHE, LOGS, NODE_IP, NODE_NAME, PYTHON, SHARED_NAMESPACE, STATE, tool
from .objects import expose, make, secret
from .pods import enter, store
from .pods.network import namespace_of

LAST_LOGS = CACHE / "last-logs"
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PROGRAMS = (
    "containerd runc tini iptables conntrack etcd kube-apiserver kubelet kubectl coredns source-controller "
    "kustomize-controller external-secrets vault traefik weed mariadb-dump nft rabbitmq-server openstack"
)


class Cluster:
    """`with Cluster() as cluster:` starts one, and removes it whatever happens. A machine runs one at a time."""

    repo = flux.REPOSITORY
    ca_file = pki.CA
    run = staticmethod(node.execute)
    spawn = staticmethod(node.spawn)
    wait_for = staticmethod(process.wait_for)

    def __init__(self, flux_flags: Sequence[str] = (), *, kubelet: bool = True, logs: Path | None = None) -> None:
        """Without a kubelet, containers run as plain processes.

        Logs are copied to `logs` at the end; by default they replace the cache's `last-logs`.
        """
        self._flux_flags, self._kubelet, self._logs = flux_flags, kubelet, logs
        self._cleanup = ExitStack()
        self.s3 = s3.S3()

    @classmethod
    def attach(cls) -> Self:
        """The cluster that is already up. Do not use `with` on it."""
        if node.init_pid() is None:
            raise RuntimeError("no cluster is up: run `python -m testbed up`")
        return cls()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(exclusive())
            cleanup.enter_context(_handling_signals(signal.default_int_handler))
            cleanup.callback(self.down)
            self.up()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def up(self) -> None:
        """Remove what an earlier run left, and start everything."""
        if os.geteuid() != 0:
            raise RuntimeError("the test bed needs root")
        for program in PROGRAMS.split():
            tool(program)
        crds.third_party_folder()
        pause = images.pause_image()
        self.down()

        node.start(kubelet=self._kubelet)
        operators.choose()
        self.wait_for(lambda: is_true(self.get("Node", NODE_NAME)), 180, "the node")
        self.wait_for(lambda: self.get("ServiceAccount", "default", "default"), 60, "the controller manager")
        self.import_image(pause)
        self.api.apply(make("v1", "Namespace", SHARED_NAMESPACE))
        expose(self.api, "s3", SHARED_NAMESPACE, NODE_IP, [s3.PORT])
        with ThreadPoolExecutor(1) as background:  # the S3 server idles through a leader election first
            s3_started = background.submit(self.s3.start)
            crds.install(self.api)
            node.start_daemon("standins", [PYTHON, "-m", "testbed.standins"])
            operators.start(self)
            node.start_daemon("eso", [tool("external-secrets"), "--metrics-addr=0"])
            vault.start(self.api)
            flux.start(self.api, self._flux_flags)
            gateway.start(self.api)
            s3_started.result()

    def down(self) -> None:
        """Keep the logs and remove everything else. Harmless when nothing is up."""
        with _handling_signals(signal.SIG_IGN):
            try:
                if node.init_pid():
                    evidence.dump()
            finally:
                node.stop()
            if LOGS.exists():
                if self._logs is None:
                    shutil.rmtree(LAST_LOGS, ignore_errors=True)
                evidence.keep(self._logs or LAST_LOGS)
                print(f"testbed: logs are in {self._logs or LAST_LOGS}", file=sys.stderr)
            process.run(["rm", "-rf", "--one-file-system", STATE])
            for name in ("api", "vault"):
                self.__dict__.pop(name, None)

    def save_logs(self, folder: Path) -> None:
        """Copy the logs so far, with the present events and status: for the moment a test fails."""
        evidence.dump()
        evidence.keep(folder)

    @cached_property
    def api(self) -> Api:
        return Api()

    @cached_property
    def vault(self) -> vault.Vault:
        return vault.Vault()

    def kubectl(self, *arguments: str, stdin: str = "", check: bool = True, timeout: float = 300) -> str:
        """Its standard output. For the exit code or the errors, use `run(["kubectl", …], check=False)`."""
        return self.run(["kubectl", *arguments], stdin=stdin, check=check, timeout=timeout).stdout

    def get(self, kind: str, name: str, namespace: str | None = None) -> Object:
        return self.api.get(kind, name, namespace)

    def find(self, kind: str, name: str, namespace: str | None = None) -> Object | None:
        return self.api.find(kind, name, namespace)

    def items(self, kind: str, namespace: str | None = None, labels: str = "") -> list[Object]:
        return self.api.items(kind, namespace, labels)

    def secret(self, name: str, namespace: str) -> dict[str, str]:
        return {key: value.decode(errors="surrogateescape") for key, value in self.api.secret(name, namespace).items()}

    def apply(self, *manifests: Object | str) -> None:
        """Server-side apply of objects, or of YAML text."""
        for manifest in manifests:
            if isinstance(manifest, str):
                self.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=f"---\n{manifest}")
            else:
                self.api.apply(manifest)

    def add_cluster_issuer(self, name: str) -> None:
        """Create a ClusterIssuer that signs with the test CA, as the owner of a cluster would have one."""
        pair = {"tls.crt": pki.CA.read_bytes(), "tls.key": pki.CA.with_suffix(".key").read_bytes()}
        issuer = make("cert-manager.io/v1", "ClusterIssuer", name, spec={"ca": {"secretName": name}})
        self.apply(make("v1", "Namespace", "cert-manager"), secret(name, "cert-manager", pair), issuer)
        self.wait_for(lambda: is_true(self.get("ClusterIssuer.cert-manager.io", name)), 30, f"the issuer {name}")

    def commit(self, message: str) -> str:
        """Commit everything in `repo`, and return the commit's hash."""
        git = ["git", "-C", str(self.repo)]
        process.run([*git, "add", "--all"])
        process.run([*git, "commit", "-q", "--allow-empty", "-m", message])
        return process.run([*git, "rev-parse", "HEAD"]).stdout.strip()

    def restart_api_server(self) -> None:
        node.stop_daemon("kube-apiserver")
        self.wait_for(lambda: self.kubectl("get", "--raw", "/readyz", check=False) == "ok", 120, "the API server")
        self.__dict__.pop("api", None)

    def restart_flux(self, flags: Sequence[str] = ()) -> None:
        """Restart kustomize-controller with these flags."""
        flux.restart(flags)

    def load_image(self, service: str, release: str) -> None:
        """Make ghcr.io/c5c3/SERVICE:RELEASE available to pods, building it first if need be."""
        self.import_image(images.service_image(service, release))

    def load_reference(self, reference: str) -> None:
        """The same for an image that a manifest names, if the test bed has a recipe for it."""
        if archive := images.for_reference(reference):
            self.import_image(archive)

    def import_image(self, archive: Path) -> None:
        """Import an archive from `images`, unless it is what its tag already holds."""
        record = STATE / "imported" / archive.name.partition("@")[0]
        if not record.exists() or record.read_text() != archive.name:
            if node.has_kubelet():
                self.run(["ctr", "--namespace=k8s.io", "images", "import", archive], timeout=600)
            else:
                store.add(archive)
            record.parent.mkdir(exist_ok=True)
            record.write_text(archive.name)

    def run_beside(self, pod: Object, argv: process.Argv, *, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Run a program of the machine in a pod's network. This needs a cluster without a kubelet."""
        network = namespace_of(pod["status"]["podIP"])
        return self.run(["nsenter", f"--net={network}", *argv], stdin=stdin, check=False)

    def exec(self, pod: Object, container: str, *argv: str, timeout: float = 120) -> str:
        """Run a program in a container, and return what it printed. This needs a cluster without a kubelet."""
        return self.run(enter.command(enter.container_folder(pod, container), list(argv), timeout)).stdout

    def sql(self, query: str, *, database: str | None = None, server: str | None = None) -> list[tuple[Any, ...]]:
        """Run statements as root and return the last one's rows. With several servers, name one as `NAMESPACE/NAME`."""
        return sql.query(self.api, sql.find_server(self.api, server), query, database)


@contextmanager
def exclusive() -> Iterator[None]:
    """Fail if a live process owns the cluster. Without an owner, a cluster is a left-over and may be removed."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "cluster.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RuntimeError("another process is running the test bed") from None
        yield


@contextmanager
def _handling_signals(handler: Any) -> Iterator[None]:
    previous = {number: signal.signal(number, handler) for number in SIGNALS}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)
