"""A control plane that is changed as a user changes it: edit the spec, `forgec render`, commit."""

import os
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from testbed import Cluster, Object, condition, is_true, program_image
from testbed.objects import make

from .plan import Plan, has_applied

FORGEC = Path(os.environ.get("FORGEC", Path(__file__).parents[2] / "target/debug/forgec"))
RECOMMENDED_FLAGS = [
    "--requeue-dependency=5s",
    "--concurrent=16",
    "--feature-gates=CancelHealthCheckOnNewRevision=true",
]
NAME, NAMESPACE, FLUX = "cloud", "openstack", "flux-system"
KEYSTONE_API = "keystone.openstack.c5c3.io/v1alpha1"
BACKUP = {
    "s3": {
        "endpoint": "http://s3.shared-services.svc:8333",
        "bucket": "backups",
        "credentialsSecretRef": {"name": "s3"},
    }
}
ABSENT = "{apiVersion: forgec.dev/v1alpha1, summary: Left out., maintenance: {none: Nothing runs.}}"
UNPUBLISHED = {"designate", "heat", "octavia"}
STATUS_COLUMNS = "NAME:.metadata.name,PHASE:.data.phase,FROM:.data.installed,TO:.data.target,REASON:.data.reason"


def published(service: str) -> Object:
    """The fields that put a service on the test bed's Gateway."""
    host = f"{service}.cloud.test"
    parent = {"name": "openstack-gw", "namespace": "openstack-gateway"}
    return {"gateway": {"parentRef": parent, "hostname": host}, "publicEndpoint": f"https://{host}:8443"}


class Plane:
    def __init__(self, cluster: Cluster, services: Object, settings: Object | None = None) -> None:
        self.cluster = cluster
        self.program = FORGEC
        self.folder = cluster.repo / "environments/test"
        self.spec: Object = {
            "openStackRelease": "2026.1",
            "imagePullPolicy": "Never",
            "sizing": {"profile": "Minimal"},
            "services": services,
        }
        self.settings: Object = settings or {}
        self.annotations: dict[str, str] = {}
        self.documents: list[Object] = []
        self.pinned_tags: dict[str, str] = {}
        # The Secrets that a user has to create.
        self.given = {"s3": {"access-key-id": cluster.s3.access_key, "secret-access-key": cluster.s3.secret_key}}
        self.revision, self.committed_at = "", 0.0
        # For each commit that landed on a settled plane, how the cluster differed from what `forgec diff` predicted.
        self.predictions: list[tuple[str, list[str]]] = []
        if (self.folder / "plane.yaml").exists():  # attached to a cluster that has a plane already
            plane, environment, *self.documents = yaml.safe_load_all((self.folder / "plane.yaml").read_text())
            self.spec, self.settings = plane["spec"], environment["spec"]

    def install(self, pod_security: str = "restricted") -> None:
        """Follow the generated README: seed the Secrets, commit, and point Flux at the output."""
        labels = {"pod-security.kubernetes.io/enforce": pod_security}
        self.cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE, "labels": labels}})
        for name, data in self.given.items():
            self.give(name, **data)
        self.commit("Install")
        self.cluster.apply(self.entry_point())

    def entry_point(self) -> str:
        """The Kustomization that the generated README shows."""
        return (self.cluster.repo / "out/test/README.md").read_text().split("```yaml\n")[1].split("```")[0]

    def give(self, name: str, /, **data: str) -> None:
        """Create a Secret, as a user does."""
        self.cluster.apply(make("v1", "Secret", name, NAMESPACE, stringData=data))

    def leave_out(self, *services: str) -> None:
        """Declare services that another requires, with descriptors that render nothing."""
        for name in services:
            (self.cluster.repo / "services" / name).mkdir(parents=True, exist_ok=True)
            (self.cluster.repo / "services" / name / "service.yaml").write_text(ABSENT)
            self.set(f"services.{name}", {})

    def use_runner(self) -> None:
        image = {"repository": "localhost/upgrade-runner", "tag": "test"}
        self.cluster.import_image(program_image(":".join(image.values()), FORGEC.with_name("upgrade-runner")))
        self.control("runner.image", image)

    def events(self, service: str) -> list[str]:
        """The reasons of the runner's events about a service, oldest first."""
        about = {"kind": "ManagedService", "name": f"{NAME}-{service}"}.items()
        events = [event for event in self.cluster.items("Event", NAMESPACE) if about <= event["involvedObject"].items()]
        return [
            event["reason"] for event in sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))
        ]

    def set(self, path: str, value: object) -> None:
        """Set a field of the ControlPlane's spec, or remove it with None."""
        _assign(self.spec, path, value)

    def control(self, path: str, value: object) -> None:
        """The same for the Environment's."""
        _assign(self.settings, path, value)

    def pin(self, service: str, release: str | None) -> None:
        """Keep a service at a release, or let it follow the plane with None. An image's tag takes the pin's place."""
        if service in UNPUBLISHED:
            _assign(self.pinned_tags, service, release)
        else:
            self.control(f"upgrade.services.{service}", release and {"pin": release})

    def commit(self, message: str, *, past_the_veto: bool = False, predict: bool = False) -> Plan | None:
        """With `predict`, returns what `forgec diff` expects of the commit, if the plane has settled."""
        if past_the_veto:
            (self.cluster.repo / "out/test/forgec.lock").unlink()
            self.cluster.commit("Forget the lock")
        self.write()
        self.forgec("render")
        for image in self.forgec("images").split():
            self.cluster.load_reference(image)
        if self.git("status", "--porcelain", "out/test/openbao"):
            self.cluster.run(
                [self.cluster.repo / "out/test/openbao/apply.sh"], {**self.cluster.vault.env, "BAO": "vault"}
            )
        settled = predict and has_applied(self.cluster, self.git("rev-parse", "HEAD"))
        plan = Plan(self.cluster, self.forgec("diff", "--format=json")) if settled else None
        self.revision, self.committed_at = self.cluster.commit(message), time.monotonic()
        return plan

    def write(self) -> None:
        metadata = {"name": NAME, "namespace": NAMESPACE, "annotations": self.annotations}
        plane = {"apiVersion": "c5c3.io/v1alpha1", "kind": "ControlPlane", "metadata": metadata, "spec": self.spec}
        environment = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": self.settings}
        self._name_own_images()
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "plane.yaml").write_text(yaml.safe_dump_all([plane, environment, *self.documents]))

    def _name_own_images(self) -> None:
        """A user names the images that nobody publishes, and changes their tags along with the release."""
        for name in UNPUBLISHED & self.spec["services"].keys():
            tag = self.pinned_tags.get(name, self.spec["openStackRelease"])
            self.spec["services"][name]["image"] = {"repository": f"ghcr.io/c5c3/{name}", "tag": tag}

    def land(self, message: str, seconds: float = 400) -> str:
        """Commit, wait until every stage is ready, and return how long that took."""
        plan = self.commit(message, predict=True)
        self.wait_ready(seconds=seconds)
        elapsed = self.elapsed
        if plan:
            self.predictions.append((message, plan.faults_after(30)))
        return elapsed

    @property
    def elapsed(self) -> str:
        return f"{time.monotonic() - self.committed_at:.0f} s"

    def forgec(self, *arguments: str) -> str:
        done = subprocess.run([self.program, "-C", self.cluster.repo, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def wait_ready(self, stages: Iterable[str] = (), seconds: float = 400) -> None:
        """Wait until these stages, or all, have applied the last commit and are healthy."""
        files = (self.cluster.repo / "out/test/flux").glob("kustomization-*.yaml")
        names = [f"{NAMESPACE}-{stage}" for stage in stages] or [
            path.stem.removeprefix("kustomization-") for path in files
        ]
        revision = self.git("rev-parse", "HEAD")

        def pending() -> dict[str, str]:
            found = {stage["metadata"]["name"]: stage for stage in self.cluster.items("Kustomization", FLUX)}
            stages = {name: found.get(name, {}) for name in names}
            return {
                name: condition(stage, "Ready").get("message", "not there")
                for name, stage in stages.items()
                if not (is_true(stage) and stage["status"].get("lastAppliedRevision", "").endswith(revision))
            }

        try:
            self.cluster.wait_for(lambda: not pending(), seconds, "Flux", interval=1)
        except TimeoutError:
            raise AssertionError(
                f"after {seconds} s, these stages are not ready:\n{yaml.safe_dump(pending())}"
            ) from None

    def reconcile(self) -> None:
        """Make Flux apply everything again now, as it does at each interval."""
        token = str(time.time())
        for stage in self.cluster.items("Kustomization", FLUX):
            self.cluster.api.patch(stage, {"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": token}}})

        def handled() -> bool:
            stages = self.cluster.items("Kustomization", FLUX)
            return all(stage["status"].get("lastHandledReconcileAt") == token for stage in stages)

        self.cluster.wait_for(handled, 200, "Flux to apply again")
        self.wait_ready()

    def get(self, kind: str, name: str) -> Object:
        """The object `<plane>-<name>`."""
        return self.cluster.get(kind, f"{NAME}-{name}", NAMESPACE)

    def secret(self, name: str) -> dict[str, str]:
        return self.cluster.secret(f"{NAME}-{name}", NAMESPACE)

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        return self.cluster.kubectl("-n", NAMESPACE, *arguments, stdin=stdin)

    def pods(self, service: str, component: str = "api") -> list[Object]:
        labels = f"forgec.dev/service={NAME}-{service},app.kubernetes.io/component={component}"
        return self.cluster.items("Pod", NAMESPACE, labels)

    def serving(self, service: str = "") -> dict[str, int]:
        """The UID and restart count of each ready pod of the service's workloads, or of all services'."""
        pods = self.cluster.items("Pod", NAMESPACE, "app.kubernetes.io/instance" + (service and f"={NAME}-{service}"))
        return {
            pod["metadata"]["uid"]: sum(container["restartCount"] for container in pod["status"]["containerStatuses"])
            for pod in pods
            if is_true(pod) and "deletionTimestamp" not in pod["metadata"]
        }

    def statuses(self) -> dict[str, tuple[str, ...]]:
        """Each schema's phase, installed release, target and reason, from the ConfigMaps that the Jobs write."""
        columns = f"custom-columns={STATUS_COLUMNS}"
        text = self.kubectl("get", "configmaps", "-l", "app.kubernetes.io/component=release", "-o", columns)
        rows = [line.split() for line in text.splitlines()[1:]]
        return {name.removeprefix(f"{NAME}-").removesuffix("-release"): tuple(rest) for name, *rest in rows}

    def status(self, service: str) -> tuple[str, ...]:
        return self.statuses()[service]

    def wait_status(self, service: str, seconds: float = 200, **wanted: str) -> None:
        def reached() -> bool:
            return wanted.items() <= self.get("ConfigMap", f"{service}-release")["data"].items()

        self.cluster.wait_for(reached, seconds, f"{service} to report {wanted}")

    def start_task(self, task: str) -> str:
        job = f"{NAME}-{task}-{time.time_ns() % 10**9}"
        self.kubectl("create", "job", f"--from=cronjob/{NAME}-{task}", job)
        return job

    def finish(self, job: str, seconds: float = 300) -> tuple[bool, str]:
        """Whether the Job succeeded, and the termination messages of its pods."""

        def ended() -> Object | None:
            found = self.cluster.get("Job", job, NAMESPACE)
            return found if is_true(found, "Complete") or is_true(found, "Failed") else None

        succeeded = is_true(self.cluster.wait_for(ended, seconds, f"the Job {job}"), "Complete")
        return succeeded, "".join(self.messages(job))

    def messages(self, job: str) -> list[str]:
        pods = self.cluster.items("Pod", NAMESPACE, f"batch.kubernetes.io/job-name={job}")
        states = [container["state"] for pod in pods for container in pod["status"].get("containerStatuses", [])]
        return [state["terminated"].get("message", "") for state in states if "terminated" in state]

    def run_task(self, task: str) -> str:
        succeeded, messages = self.finish(self.start_task(task))
        assert succeeded, messages
        return messages

    def rerun(self, service: str) -> None:
        """Have the next commit run the service's Jobs, and its dump, again."""
        controls = self.settings.setdefault("upgrade", {}).setdefault("services", {}).setdefault(service, {})
        controls["rerun"] = controls.get("rerun", 0) + 1

    def dumps(self, service: str, release: str) -> list[str]:
        """The keys of the dumps that were taken before the service went to `release`, oldest first."""
        folder = f"{self.spec.get('region', 'RegionOne')}/{NAMESPACE}/{NAME}-{service}/before-{release}-"
        return sorted((key for key in self.cluster.s3.keys("backups") if key.startswith(folder)), key=os.path.basename)

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", "-C", self.cluster.repo, *arguments], text=True).strip()


def _assign(tree: dict[str, Any], path: str, value: object) -> None:
    *parents, leaf = path.split(".")
    for name in parents:
        tree = tree.setdefault(name, {})
    if value is None:
        tree.pop(leaf, None)
    else:
        tree[leaf] = value
