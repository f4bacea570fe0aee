"""What the stories of a server with three members share. Each runs the server under its real operator."""

from collections.abc import Mapping
from typing import Any

from testbed import Cluster, is_true, operators

from . import docs
from .cloud import Cloud
from .plane import NAMESPACE, Plane, published
from .scripts import scripts
from .stories import Figure

MARIADB = "app.kubernetes.io/name=mariadb,app.kubernetes.io/instance=openstack-db"


def plane_without_tls(cluster: Cluster, operator: str, *services: str) -> Plane:
    assert operators.find(operator), f"FORGEC_OPERATORS must name a folder that holds `{operator}`"
    settings = {"tls": {"mode": "Disabled"}, "networkPolicies": {"enabled": False}}
    return Plane(cluster, {service: published(service) for service in services}, settings)


def ready(cluster: Cluster, labels: str) -> set[str]:
    pods = cluster.items("Pod", NAMESPACE, labels)
    return {pod["metadata"]["uid"] for pod in pods if is_true(pod) and "deletionTimestamp" not in pod["metadata"]}


def wait_until_replaced(cluster: Cluster, labels: str, old: set[str]) -> None:
    cluster.wait_for(lambda: len(ready(cluster, labels) - old) == 3, 600, f"new pods with {labels}", interval=2)


def load(cloud: Cloud):
    """Keystone's requests write to the database, and each of Heat's is a call through the broker."""
    return cloud.under_load(scripts(cloud, list(cloud.plane.spec["services"])), pause=0.2, at_least=100)


def assert_none_failed(figure: Figure, what: str, result: Mapping[str, Any]) -> None:
    figure(f"requests {what}", f"{result['requests']}, and the slowest took {result['slowest']:.0f} s")
    assert result["failures"] == []


def move_to(cloud: Cloud, figure: Figure, mode: str) -> None:
    with load(cloud) as result:
        cloud.plane.control("tls.mode", mode)
        figure(f"to {mode}", cloud.plane.land(f"Move to {mode}"))
    assert_none_failed(figure, f"on the way to {mode}", result)


def move_back(plane: Plane) -> None:
    for mode in ("Used", "Offered"):
        plane.control("tls.mode", mode)
        plane.land(f"Move back to {mode}")
    plane.cluster.run(["bash", "-euc", docs.block("encryption.md", "rollout restart")], timeout=400)
    plane.control("tls", {"mode": "Disabled"})
    plane.land("Move back to Disabled")
