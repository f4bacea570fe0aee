"""The node that a pod runs on, and the network namespace that the pod is in."""

from dataclasses import dataclass
from pathlib import Path

from ..api import Object
from ..hypervisors import ADDRESS_ANNOTATION
from ..layout import NODE_IP


@dataclass(frozen=True)
class Place:
    node_address: str
    pod_address: str
    network: Path


def node_address(node: Object) -> str:
    return str(node["metadata"].get("annotations", {}).get(ADDRESS_ANNOTATION, NODE_IP))


def in_network_of(node: Object) -> Place:
    """The place of a pod with `hostNetwork`. Only a hypervisor has a network that pods may change."""
    if node_address(node) == NODE_IP:
        raise NotImplementedError("the pod runner has `hostNetwork` only on hypervisors")
    return Place(node_address(node), node_address(node), Path("/run/netns", node["metadata"]["name"]))
