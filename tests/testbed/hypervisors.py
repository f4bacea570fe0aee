"""Further nodes for a cluster without a kubelet. Each has a network namespace, and a folder in place of its disk.

A hypervisor's `eth0` leads to the cluster. Its other interfaces lead to the physical networks, which are bridges in
the namespace `outside`. Nothing leads out of the test bed.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from . import node
from .api import Api
from .layout import NODE_IP, STATE
from .objects import make

OUTSIDE = "outside"
ADDRESS_ANNOTATION = "testbed/address"
# With this taint, only the pods that are meant for hypervisors run on them.
TOLERATION = {"key": "testbed/hypervisor", "operator": "Exists"}


def disk(name: str) -> Path:
    """The folder that the node's `hostPath` volumes are in."""
    return STATE / "disks" / name


def add_physical_networks(addresses: Mapping[str, str]) -> None:
    """Create a bridge for each network, with the address that the outside has in it."""
    _ip(f"netns add {OUTSIDE}")
    for network, address in addresses.items():
        commands = [f"link add {network} type bridge", f"address add {address} dev {network}", f"link set {network} up"]
        _ip(*commands, namespace=OUTSIDE)


def add(api: Api, name: str, address: str, labels: Mapping[str, str], networks: Sequence[str]) -> None:
    """Add a node. It has one interface for each physical network, which is named after that network."""
    _ip(
        f"netns add {name}",
        f"link add {name} type veth peer name eth0 netns {name}",
        f"link set {name} up",
        f"route add {address}/32 dev {name} src {NODE_IP}",
    )
    _ip(
        "link set lo up",
        f"address add {address}/32 dev eth0",
        "link set eth0 up",
        f"route add default via {NODE_IP} dev eth0 onlink",
        namespace=name,
    )
    for network in networks:
        port = f"{name}-{network}"
        pair = f"link add {port} type veth peer name {network} netns {name}"
        _ip(pair, f"link set {port} master {network} up", namespace=OUTSIDE)
        _ip(f"link set {network} up", namespace=name)
    # nova-compute looks for the terminal that libvirtd has opened for a guest's console.
    (terminals := disk(name) / "dev/pts").mkdir(parents=True)
    node.execute(["mount", "-t", "devpts", "-o", "newinstance,ptmxmode=0666", "devpts", terminals])
    taint = {"key": TOLERATION["key"], "effect": "NoSchedule"}
    hypervisor = make("v1", "Node", name, spec={"taints": [taint]})
    hypervisor["metadata"] |= {"labels": dict(labels), "annotations": {ADDRESS_ANNOTATION: address}}
    api.apply(hypervisor)


def _ip(*commands: str, namespace: str = "") -> None:
    node.execute(["ip", *(["-n", namespace] if namespace else []), "-batch", "-"], stdin="\n".join(commands))
