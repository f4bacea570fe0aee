"""Roll, stop and start a service's Deployments."""

import urllib.error

import kube
import steps

APPS = "apis/apps/v1"


def roll(names: list[str], cause: str, runner: steps.Runner) -> None:
    """Replace their pods. A second call with the same `cause` replaces none."""
    annotations = {"forgec.dev/upgraded-by": cause}
    for name in names:
        kube.patch("deployments", name, {"spec": {"template": {"metadata": {"annotations": annotations}}}}, APPS)
    for name in names:
        while not _has_rolled(kube.get("deployments", name, APPS)):
            runner.wait(f"{name} to restart")


def stop(names: list[str], runner: steps.Runner) -> None:
    """Return once their last pod is gone. Flux sets their replicas again when it next applies them."""
    found = [deployment for name in names if (deployment := _find(name))]
    for deployment in found:
        kube.patch("deployments", deployment["metadata"]["name"], {"spec": {"replicas": 0}}, APPS)
    for deployment in found:
        labels = ",".join(f"{key}={value}" for key, value in deployment["spec"]["selector"]["matchLabels"].items())
        while pods := running_pods(labels):
            runner.wait(f"pods to stop: {', '.join(pods)}")


def start(names: list[str]) -> None:
    """An autoscaler leaves a Deployment without pods alone, so give each of these its first."""
    for name in names:
        if (deployment := _find(name)) and deployment["spec"]["replicas"] == 0:
            kube.patch("deployments", name, {"spec": {"replicas": 1}}, APPS)


def running_pods(labels: str) -> list[str]:
    """Terminating ones included."""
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
    seen = status.get("observedGeneration", 0) >= deployment["metadata"]["generation"]
    return seen and counts == {deployment["spec"]["replicas"]}
