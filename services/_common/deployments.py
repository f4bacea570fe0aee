"""Restart, stop and start a service's Deployments."""

import urllib.error

import kube
import steps

APPS = "apis/apps/v1"


def roll(names: list[str], cause: str, runner: steps.Runner) -> None:
    """Replace the pods of these Deployments. A second call with the same `cause` replaces no pods."""
    annotations = {"forgec.dev/upgraded-by": cause}
    for name in names:
        kube.patch("deployments", name, {"spec": {"template": {"metadata": {"annotations": annotations}}}}, APPS)
    for name in names:
        while not _has_rolled(kube.get("deployments", name, APPS)):
            runner.wait(f"{name} to restart")


def stop(names: list[str], runner: steps.Runner) -> None:
    """Scale these Deployments to zero, and wait until their last pod is gone.

    Flux sets their replicas again the next time that it applies them.
    """
    existing = [deployment for name in names if (deployment := _find(name))]
    for deployment in existing:
        kube.patch("deployments", deployment["metadata"]["name"], {"spec": {"replicas": 0}}, APPS)
    for deployment in existing:
        labels = ",".join(f"{key}={value}" for key, value in deployment["spec"]["selector"]["matchLabels"].items())
        while pods := running_pods(labels):
            runner.wait(f"pods to stop: {', '.join(pods)}")


def start(names: list[str]) -> None:
    """Scale each of these Deployments from zero to one replica, because an autoscaler never scales up from zero."""
    for name in names:
        if (deployment := _find(name)) and deployment["spec"]["replicas"] == 0:
            kube.patch("deployments", name, {"spec": {"replicas": 1}}, APPS)


def running_pods(labels: str) -> list[str]:
    """Return the names of the matching pods that have not ended, including those that are terminating."""
    pods = kube.select("pods", labels)
    return [pod["metadata"]["name"] for pod in pods if pod["status"]["phase"] not in ("Succeeded", "Failed")]


def _find(name: str) -> kube.Object | None:
    try:
        return kube.get("deployments", name, APPS)
    except urllib.error.HTTPError as error:
        if error.code == 404:
            return None
        raise


def _has_rolled(deployment: kube.Object) -> bool:
    status = deployment["status"]
    counts = {status.get(count, 0) for count in ("replicas", "updatedReplicas", "availableReplicas")}
    is_observed = status.get("observedGeneration", 0) >= deployment["metadata"]["generation"]
    return is_observed and counts == {deployment["spec"]["replicas"]}
