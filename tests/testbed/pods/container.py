"""One container's process: starting it, probing it and stopping it."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

from ..api import Object
from ..layout import LOGS
from . import enter, environment, store
from .host import Place
from .volumes import Sources, Volumes

LAUNCHER = Path(__file__).with_name("launch.py")
MOST_RUNNABLE, LONGEST_WAIT_SECONDS = 6, 10
_starting = threading.Lock()


class Container:
    """`state` and the flags are what the pod's status reports."""

    def __init__(self, spec: Object, pod: Object, place: Place, folder: Path) -> None:
        self.spec, self._pod, self._place, self._address = spec, pod, place, place.pod_address
        self._folder = folder / "containers" / spec["name"]
        self._host_files = folder / "etc"
        self._process: subprocess.Popen[bytes] | None = None
        self.state: Object = {"waiting": {"reason": "ContainerCreating"}}
        self.is_started = self.is_ready = False
        self.restarts = -1

    @property
    def is_running(self) -> bool:
        return "running" in self.state

    @property
    def exit_code(self) -> int | None:
        code: int | None = self.state.get("terminated", {}).get("exitCode")
        return code

    def start(self, volumes: Volumes, sources: Sources) -> None:
        """A LookupError means that an image, a Secret or a key is not there yet."""
        plan = self._make_plan(volumes, sources)
        (self._folder / "plan.json").write_text(json.dumps(plan))
        (self._folder / "pid").unlink(missing_ok=True)
        namespaces = ["--mount", "--uts", "--ipc", "--fork", "--kill-child"]
        if not self._pod["spec"].get("hostPID"):
            namespaces.append("--pid")
        argv = ["nice", "nsenter", f"--net={self._place.network}", "unshare", *namespaces]
        argv += ["python3", "-I", "-S", str(LAUNCHER), str(self._folder / "plan.json")]
        metadata = self._pod["metadata"]
        log = LOGS / "pods" / f"{metadata['namespace']}_{metadata['name']}_{self.spec['name']}.log"
        log.parent.mkdir(exist_ok=True)
        _wait_for_a_core()
        with log.open("a") as output:
            self._process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        self.restarts += 1
        self.state = {"running": {"startedAt": now()}}
        threading.Thread(target=self._watch, args=[self._process], daemon=True).start()

    def stop(self, deadline: float) -> None:
        """Run the preStop hook and send SIGTERM. At the deadline, or at `kill`, the process is killed."""
        if not self.is_running:
            return
        hook = self.spec.get("lifecycle", {}).get("preStop", {})
        if "sleep" in hook:
            self._wait(min(deadline, time.monotonic() + hook["sleep"]["seconds"]))
        elif hook:
            self._succeeds(hook, max(1, deadline - time.monotonic()))
        self._signal(signal.SIGTERM)
        self._wait(deadline)
        self.kill()
        self._wait(time.monotonic() + 30)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _wait(self, deadline: float) -> None:
        while self.is_running and time.monotonic() < deadline:
            time.sleep(0.1)

    def _make_plan(self, volumes: Volumes, sources: Sources) -> Object:
        image = store.find(self.spec["image"])
        values = environment.variables(self.spec, image, self._pod, self._place, sources)
        security = self._pod["spec"].get("securityContext", {}) | self.spec.get("securityContext", {})
        if "runAsUser" not in security or (security.get("privileged") and not self._pod["spec"].get("hostNetwork")):
            raise NotImplementedError("the pod runner needs runAsUser, and is privileged only on a hypervisor")
        (self._folder / "scratch").mkdir(parents=True, exist_ok=True)
        message = self._folder / "termination-log"
        message.write_text("")
        message.chmod(0o666)
        mounts = [(message, self.spec["terminationMessagePath"], False)]
        mounts += [(file, f"/etc/{file.name}", True) for file in self._host_files.iterdir()]
        for mount in self.spec.get("volumeMounts", []):
            # Of the node's /dev, a container gets only the terminals. If it is privileged, it has a few more devices.
            if mount["mountPath"] == "/dev":
                mounts.append((volumes.paths[mount["name"]] / "pts", "/dev/pts", False))
                continue
            source = (volumes.paths[mount["name"]] / mount.get("subPath", "")).resolve()
            if not source.exists():
                source.mkdir(parents=True)
                source.chmod(0o2777)
            mounts.append((source, mount["mountPath"], mount.get("readOnly", False)))
        return {
            "scratch": str(self._folder / "scratch"),
            "layers": image.layers,
            "mounts": [{"source": str(source), "target": target, "readOnly": flag} for source, target, flag in mounts],
            "privileged": security.get("privileged", False),
            "readOnlyRoot": security.get("readOnlyRootFilesystem", False),
            "hostname": environment.hostname(self._pod),
            "user": security["runAsUser"],
            "group": security.get("runAsGroup", 0),
            "groups": [security["fsGroup"]] if "fsGroup" in security else [],
            "environment": values,
            "command": environment.command(self.spec, image, values),
        }

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        threading.Thread(target=self._probe, args=[process], daemon=True).start()
        code = process.wait()
        code = 128 - code if code < 0 else code
        ending = {"exitCode": code, "reason": "Error" if code else "Completed", "finishedAt": now()}
        message = (self._folder / "termination-log").read_text()[-4096:]
        self.is_started = self.is_ready = False
        self.state = {"terminated": self.state["running"] | ending | {"message": message}}

    def _probe(self, process: "subprocess.Popen[bytes]") -> None:
        """Run the startup probe until it succeeds, and then the other two, for as long as this process lives."""
        began = time.monotonic()
        probes = {name: self.spec.get(f"{name}Probe", {}) for name in ("startup", "readiness", "liveness")}
        due = {name: began + probe.get("initialDelaySeconds", 0) for name, probe in probes.items() if probe}
        failures = dict.fromkeys(due, 0)
        while process.poll() is None:
            self.is_started = "startup" not in due
            self.is_ready = self.is_ready or (self.is_started and "readiness" not in due)
            for name in [name for name in due if self.is_started or name == "startup"]:
                probe = probes[name]
                if time.monotonic() < due[name]:
                    continue
                due[name] = time.monotonic() + probe["periodSeconds"]
                failures[name] = 0 if self._succeeds(probe, probe["timeoutSeconds"]) else failures[name] + 1
                has_failed = failures[name] >= probe["failureThreshold"]
                if name == "readiness":
                    self.is_ready = not has_failed and (self.is_ready or not failures[name]) and self.is_running
                elif has_failed:
                    self.stop(time.monotonic() + self._grace(probe))
                elif name == "startup" and not failures[name]:
                    del due[name]
            time.sleep(0.5)

    def _grace(self, probe: Object) -> int:
        return int(probe.get("terminationGracePeriodSeconds", self._pod["spec"]["terminationGracePeriodSeconds"]))

    def _succeeds(self, action: Object, timeout: float) -> bool:
        try:
            if "exec" in action:
                return self._execute(action["exec"]["command"], timeout) == 0
            if "tcpSocket" in action:
                socket.create_connection((self._address, self._port(action["tcpSocket"])), timeout).close()
                return True
            get = action["httpGet"]
            headers = {"User-Agent": "kube-probe/1.34"}
            headers |= {header["name"]: header["value"] for header in get.get("httpHeaders", [])}
            with contextlib.closing(http.client.HTTPConnection(self._address, self._port(get), timeout)) as connection:
                connection.request("GET", get["path"], headers=headers)
                response = connection.getresponse()
                response.read()
                return 200 <= response.status < 400
        except (OSError, http.client.HTTPException, subprocess.TimeoutExpired):
            return False

    def _port(self, action: Object) -> int:
        for port in self.spec.get("ports", []):
            if port.get("name") == action["port"]:
                return int(port["containerPort"])
        return int(action["port"])

    def _execute(self, command: list[str], timeout: float) -> int:
        argv = enter.command(self._folder, command, timeout)
        return subprocess.run(argv, capture_output=True, timeout=timeout + 5).returncode

    def _pid(self) -> int:
        """The container's first process. `unshare` is its parent, and passes no signal on."""
        assert self._process is not None
        children = Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text().split()
        if not children:
            raise ProcessLookupError(f"the container {self.spec['name']} has no process")
        return int(children[0])

    def _signal(self, number: signal.Signals) -> None:
        if self.is_running:
            with contextlib.suppress(OSError):
                os.kill(self._pid(), number)


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _wait_for_a_core() -> None:
    """Start containers one after another while the machine is busy. All at once, they would starve those that serve."""
    with _starting:
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while _runnable() > MOST_RUNNABLE and time.monotonic() < deadline:
            time.sleep(0.2)
        time.sleep(0.2)


def _runnable() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
