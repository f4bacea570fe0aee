"""One pod's life: its containers in order, their restarts, its status, and its end."""

import logging
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from ..api import Api, NotFound, Object
from ..layout import NODE_IP, STATE
from ..net import HttpError
from . import environment, host
from .container import Container, now
from .network import Network, namespace_of
from .volumes import Sources, Volumes

TICK_SECONDS = 0.5
FIRST_BACK_OFF_SECONDS, LONGEST_BACK_OFF_SECONDS = 10, 300


class Pod:
    def __init__(self, api: Api, obj: Object, sources: Sources, network: Network) -> None:
        self._api, self._sources, self._network = api, sources, network
        self._obj = {"apiVersion": "v1", "kind": "Pod", **obj}
        self._folder = STATE / "pods" / obj["metadata"]["uid"]
        self._inits: list[Container] = []
        self._mains: list[Container] = []
        self._deadline: float | None = None
        self._deleted = threading.Event()
        self._restart_at: dict[str, float] = {}
        self._start_time = now()
        self._reported: Object = {}
        self._transitions: dict[tuple[str, bool], str] = {}

    def set_labels(self, labels: dict[str, str]) -> None:
        """A volume of the downward API shows them at its next update."""
        self._obj["metadata"] = self._obj["metadata"] | {"labels": labels}

    def delete(self, grace_seconds: int) -> None:
        self._deadline = self._deadline or time.monotonic() + grace_seconds
        self._deleted.set()
        if grace_seconds == 0:
            for container in self._mains + self._inits:
                container.kill()

    def run(self) -> None:
        try:
            node = self._api.get("Node", self._obj["spec"]["nodeName"])
            uses_host_network = self._obj["spec"].get("hostNetwork")
            if uses_host_network:
                self._place = host.in_network_of(node)
            else:
                address = self._network.attach(self._obj)
                self._place = host.Place(host.node_address(node), address, namespace_of(address))
            self._serve()
            self._stop_containers()
            if not uses_host_network:
                self._network.detach(self._place.pod_address)
            self._report(has_ended=True)
            self._deleted.wait()
            self._remove()
        except Exception:
            logging.exception("the pod %s failed", self._obj["metadata"]["name"])

    def _serve(self) -> None:
        """Keep the containers going until the pod is deleted or its work is over."""
        spec = self._obj["spec"]
        self._write_host_files()
        volumes = Volumes(self._obj, self._place, self._folder / "volumes", self._sources)
        self._inits, self._mains = (
            [Container(each, self._obj, self._place, self._folder) for each in spec.get(group, [])]
            for group in ("initContainers", "containers")
        )
        while not self._deleted.is_set() and not self._is_over():
            try:
                volumes.update()
                problem = None
            except LookupError as error:
                # A running container keeps the files that it has.
                problem = error
            for container in self._due():
                self._start(container, volumes, problem)
            self._report(has_ended=False)
            self._deleted.wait(TICK_SECONDS)

    def _start(self, container: Container, volumes: Volumes, problem: LookupError | None) -> None:
        try:
            if problem and container.restarts < 0:
                raise problem
            container.start(volumes, self._sources)
            self._restart_at.pop(container.spec["name"], None)
        except LookupError as error:
            if "waiting" in container.state:
                container.state = {"waiting": {"reason": "CreateContainerConfigError", "message": repr(error)}}

    def _due(self) -> list[Container]:
        """The containers to start now. An init container holds back all that follow it."""
        for container in self._inits:
            if not _has_done_its_part(container):
                return [container] if self._wants_start(container) else []
        return [container for container in self._mains if self._wants_start(container)]

    def _wants_start(self, container: Container) -> bool:
        if container.exit_code is None:
            return not container.is_running
        if not self._restarts(container):
            return False
        back_off = min(FIRST_BACK_OFF_SECONDS * (2**container.restarts - 1), LONGEST_BACK_OFF_SECONDS)
        return time.monotonic() >= self._restart_at.setdefault(container.spec["name"], time.monotonic() + back_off)

    def _restarts(self, container: Container) -> bool:
        policy = container.spec.get("restartPolicy", self._obj["spec"]["restartPolicy"])
        return bool(policy == "Always" or (policy == "OnFailure" and container.exit_code != 0))

    def _is_over(self) -> bool:
        def has_ended(container: Container) -> bool:
            return container.exit_code is not None and not self._restarts(container)

        init_failed = any(has_ended(container) and container.exit_code for container in self._inits)
        return init_failed or all(map(has_ended, self._mains))

    def _stop_containers(self) -> None:
        deadline = self._deadline or time.monotonic() + self._obj["spec"]["terminationGracePeriodSeconds"]
        with ThreadPoolExecutor() as threads:
            list(threads.map(lambda container: container.stop(deadline), self._mains))
        for container in reversed(self._inits):
            container.stop(deadline)

    def _write_host_files(self) -> None:
        namespace, name = self._obj["metadata"]["namespace"], environment.hostname(self._obj)
        subdomain = self._obj["spec"].get("subdomain")
        names = f"{name}.{subdomain}.{namespace}.svc.cluster.local {name}" if subdomain else name
        search = f"{namespace}.svc.cluster.local svc.cluster.local cluster.local"
        (self._folder / "etc").mkdir(parents=True)
        (self._folder / "etc/hosts").write_text(f"127.0.0.1 localhost\n{self._place.pod_address} {names}\n")
        (self._folder / "etc/resolv.conf").write_text(f"nameserver {NODE_IP}\nsearch {search}\noptions ndots:5\n")

    def _report(self, *, has_ended: bool) -> None:
        is_initialized = all(map(_has_done_its_part, self._inits))
        sidecars = [init for init in self._inits if init.spec.get("restartPolicy") == "Always"]
        is_ready = not has_ended and all(container.is_ready for container in self._mains + sidecars)
        if has_ended:
            phase = "Succeeded" if all(container.exit_code == 0 for container in self._mains) else "Failed"
        else:
            phase = "Running" if all(container.restarts >= 0 for container in self._mains) else "Pending"
        conditions = {"Initialized": is_initialized, "ContainersReady": is_ready, "Ready": is_ready}
        status = {
            "phase": phase,
            "startTime": self._start_time,
            "hostIP": self._place.node_address,
            "podIP": self._place.pod_address,
            "podIPs": [{"ip": self._place.pod_address}],
            "conditions": [self._condition(name, holds) for name, holds in conditions.items()],
            "initContainerStatuses": list(map(_status, self._inits)),
            "containerStatuses": list(map(_status, self._mains)),
        }
        while status != self._reported:
            try:
                self._api.patch_strategically(self._obj, {"metadata": self._identity(), "status": status}, "status")
            except (NotFound, HttpError) as error:
                logging.warning("the status of %s was refused: %s", self._obj["metadata"]["name"], error)
            except OSError:
                time.sleep(1)
                continue
            self._reported = status

    def _condition(self, name: str, holds: bool) -> Object:
        self._transitions.pop((name, not holds), None)
        since = self._transitions.setdefault((name, holds), now())
        return {"type": name, "status": str(holds), "lastTransitionTime": since}

    def _identity(self) -> Object:
        """Keeps a request from reaching a later pod of the same name."""
        return {"uid": self._obj["metadata"]["uid"]}

    def _remove(self) -> None:
        shutil.rmtree(self._folder)
        try:
            self._api.delete(self._obj, {"gracePeriodSeconds": 0, "preconditions": self._identity()})
        except NotFound:
            pass
        except HttpError as error:
            if error.status != 409:
                raise


def _has_done_its_part(init: Container) -> bool:
    is_sidecar = init.spec.get("restartPolicy") == "Always"
    return init.is_started if is_sidecar else init.exit_code == 0


def _status(container: Container) -> Object:
    return {
        "name": container.spec["name"],
        "image": container.spec["image"],
        "imageID": "",
        "state": container.state,
        "started": container.is_started,
        "ready": container.is_ready,
        "restartCount": max(container.restarts, 0),
    }
