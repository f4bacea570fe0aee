"""Holds `forgec diff` to its word: what restarts, runs and is deleted must be what it predicted.

    plan = Plan(cluster, plane.forgec("diff", "--format", "json"))    # after editing the spec, before the commit
    ...                                                               # commit, and wait for Flux
    plan.verify(30)

A prediction starts from the last commit, so it is good only if the cluster has applied that: see `has_applied`.
"""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

Object = dict[str, Any]

MANAGED = "app.kubernetes.io/managed-by=forgec"
WORKLOADS = ("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps")
JOB, BACKUP = "Job.batch", "Backup.k8s.mariadb.com"
KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io"
AUTOSCALER = "HorizontalPodAutoscaler.autoscaling"


class Cluster(Protocol):
    def items(self, kind: str, namespace: str | None = None, labels: str = "") -> list[Object]: ...


def has_applied(cluster: Cluster, revision: str) -> bool:
    """Whether there is a plane, and every stage of it has applied this commit."""
    stages = cluster.items(KUSTOMIZATION, None, MANAGED)
    return bool(stages) and all(
        stage.get("status", {}).get("lastAppliedRevision", "").endswith(revision) for stage in stages
    )


@dataclass(frozen=True)
class View:
    """The cluster at one moment. Keys read `Kind.group/namespace/name`."""

    objects: dict[str, Object]
    pods: dict[str, set[str]]  # the UIDs of each workload's pods

    @classmethod
    def of(cls, cluster: Cluster, kinds: Iterable[str]) -> "View":
        found = (item for kind in kinds for item in _items(cluster, kind))
        # Controllers copy labels to what they make, such as ESO to a Secret.
        objects = {_key(item): item for item in found if _is_applied(item)}
        pods = [pod for pod in cluster.items("Pod") if _is_serving(pod)]
        workloads = {key: item for key, item in objects.items() if key.startswith(WORKLOADS)}
        return cls(objects, {key: _selected(workload, pods) for key, workload in workloads.items()})

    def uid(self, key: str) -> str | None:
        return self.objects[key]["metadata"]["uid"] if key in self.objects else None

    def revision(self, key: str) -> int:
        """How many pod templates a Deployment has had."""
        return int(self.objects[key]["metadata"].get("annotations", {}).get("deployment.kubernetes.io/revision", 0))

    def autoscaled(self) -> set[str]:
        autoscalers = (item for key, item in self.objects.items() if key.startswith(AUTOSCALER))
        targets = (
            (autoscaler["metadata"]["namespace"], autoscaler["spec"]["scaleTargetRef"]) for autoscaler in autoscalers
        )
        return {f"{target['kind']}.apps/{namespace}/{target['name']}" for namespace, target in targets}


class Plan:
    def __init__(self, cluster: Cluster, diff: str) -> None:
        (environment,) = json.loads(diff)["environments"]
        self.cluster = cluster
        # An effect without an API version is about data, such as the rows that a restore replaces.
        self.effects: list[Object] = [effect for effect in environment["effects"] if "apiVersion" in effect]
        self.changes: list[Object] = environment["changes"]
        # What Flux says that it has applied, so that a deletion is seen even if the diff knows nothing of its kind.
        stages = cluster.items(KUSTOMIZATION, None, MANAGED)
        entries = (
            entry for stage in stages for entry in stage.get("status", {}).get("inventory", {}).get("entries") or []
        )
        applied = {"{2}.{1}".format(*entry["id"].rsplit("_", 2)) for entry in entries}
        added = {_named(change).split("/")[0] for change in self.changes if "apiVersion" in change}
        self.kinds = sorted({*WORKLOADS, JOB, KUSTOMIZATION, AUTOSCALER, *applied, *added})
        self.before = View.of(cluster, self.kinds)

    def verify(self, seconds: float) -> None:
        faults = self.faults_after(seconds)
        assert not faults, "the plan was not true:\n" + "\n".join(faults)

    def faults_after(self, seconds: float) -> list[str]:
        """Flux does not wait for what it prunes, so the cluster gets some time to arrive at the prediction."""
        deadline = time.monotonic() + seconds
        while (faults := self.faults(View.of(self.cluster, self.kinds))) and time.monotonic() < deadline:
            time.sleep(3)
        return faults

    def faults(self, after: View) -> list[str]:
        before = self.before
        kept = {key for key in before.objects if before.uid(key) == after.uid(key)}
        created = after.objects.keys() - kept
        workloads = kept & before.pods.keys()

        def replicas(view: View, key: str) -> int | None:
            return view.objects[key]["spec"].get("replicas")  # type: ignore[no-any-return]

        resized = {key for key in workloads if replicas(before, key) != replicas(after, key)}
        autoscaled = before.autoscaled() | after.autoscaled()
        running = {key for key in workloads if before.pods[key] and after.pods[key]}
        restarted = {key for key in running if not before.pods[key] & after.pods[key]}
        disturbed = {key for key in running if before.pods[key] - after.pods[key]} - restarted - resized - autoscaled
        dumps = {key for key in created if key.startswith(BACKUP) and "schedule" not in after.objects[key]["spec"]}
        replaced = {_named(entry, "replaces") for entry in [*self.effects, *self.changes] if "replaces" in entry}

        # Operators' servers are left out: the test bed has stand-ins for them. So are workloads without a pod.
        rollouts, scaled = (self._predicted(kind, WORKLOADS) for kind in ("rollout", "scale"))
        deleted = self._predicted("delete") + sorted(replaced - set(self._predicted("orphan")))
        # The runner has a contract Job only after an upgrade.
        deleted = [key for key in deleted if key in before.objects or "-db-contract-" not in key]
        faults = [
            *self._compare("restart", restarted, set(rollouts) & running),
            *self._compare("scale", (resized | created & after.pods.keys()) - autoscaled, set(scaled) - autoscaled),
            *self._compare("run", {key for key in created if key.startswith(JOB)} | dumps, self._predicted("job")),
            *self._compare("get deleted", before.objects.keys() - kept, deleted),
            *(f"{key} lost a pod, which was not predicted" for key in sorted(disturbed)),
            *(f"{key} was to be orphaned, but is not there" for key in self._predicted("orphan") if key not in kept),
        ]
        for key in sorted(key for key in running if key.startswith("Deployment")):
            times, most = after.revision(key) - before.revision(key), rollouts.count(key)
            if not most - self._conditional("restart").count(key) <= times <= most:
                faults.append(f"{key} rolled {times} times, and {most} were predicted")
        return faults

    def _predicted(self, kind: str, prefixes: tuple[str, ...] = ("",)) -> list[str]:
        return [
            key for effect in self.effects if effect["kind"] == kind and (key := _named(effect)).startswith(prefixes)
        ]

    def _conditional(self, verb: str) -> list[str]:
        kind = {"restart": "rollout", "get deleted": "delete"}.get(verb)
        return [_named(effect) for effect in self.effects if effect["kind"] == kind and effect.get("conditional")]

    def _compare(self, verb: str, seen: set[str], predicted: Iterable[str]) -> list[str]:
        expected = set(predicted)
        missed = expected - seen - set(self._conditional(verb))
        return [
            *(f"{key} was not predicted to {verb}, but did" for key in sorted(seen - expected)),
            *(f"{key} was predicted to {verb}, but did not" for key in sorted(missed)),
        ]


def _items(cluster: Cluster, kind: str) -> list[Object]:
    try:
        return cluster.items(kind, None, MANAGED)
    except ValueError:  # the commit brings this kind's CRD
        return []


def _key(item: Object) -> str:
    metadata = item["metadata"]
    return _named({**item, "object": f"{item['kind']}/{metadata.get('namespace', '')}/{metadata['name']}"})


def _named(entry: Object, field: str = "object") -> str:
    kind, _, rest = entry[field].partition("/")
    return f"{kind}.{entry['apiVersion'].rpartition('/')[0]}/{rest}"


def _is_applied(item: Object) -> bool:
    """By Flux, or by the runner in its place. The diff tells of the runner's phases as part of the upgrade."""
    by_flux = any(entry["manager"] == "kustomize-controller" for entry in item["metadata"].get("managedFields", []))
    return by_flux or item["metadata"].get("labels", {}).get("forgec.dev/step") in ("sync", "contract")


def _is_serving(pod: Object) -> bool:
    is_from_job = any(owner["kind"] == "Job" for owner in pod["metadata"].get("ownerReferences", []))
    return not is_from_job and "deletionTimestamp" not in pod["metadata"]


def _selected(workload: Object, pods: list[Object]) -> set[str]:
    namespace, labels = workload["metadata"]["namespace"], workload["spec"]["selector"]["matchLabels"].items()
    mine = (pod["metadata"] for pod in pods if pod["metadata"]["namespace"] == namespace)
    return {metadata["uid"] for metadata in mine if labels <= metadata.get("labels", {}).items()}
