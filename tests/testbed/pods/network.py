"""A network namespace for each pod, routed through the node, which has no route out."""

import ipaddress
import threading
from collections import deque
from pathlib import Path

from ..api import Object
from ..layout import NODE_IP, POD_CIDR
from ..process import run
from .policies import Firewall


class Network:
    def __init__(self) -> None:
        # A freed address is used again last, so that no stale connection reaches another pod.
        self._free = deque(map(str, ipaddress.ip_network(POD_CIDR).hosts()))
        self._lock = threading.Lock()
        self._firewall = Firewall()

    def attach(self, pod: Object) -> str:
        """Give the pod an address, and return it."""
        with self._lock:
            address = self._free.popleft()
            name = _name(address)
            outside = [
                f"netns add {name}",
                f"link add {name} type veth peer name eth0 netns {name}",
                f"link set {name} up",
                f"route add {address}/32 dev {name} src {NODE_IP}",
            ]
            inside = [
                "link set lo up",
                f"address add {address}/32 dev eth0",
                "link set eth0 up",
                f"route add default via {NODE_IP} dev eth0 onlink",
            ]
            run(["ip", "-batch", "-"], stdin="\n".join(outside))
            run(["ip", "-n", name, "-batch", "-"], stdin="\n".join(inside))
        self._firewall.add(address, pod)
        return address

    def detach(self, address: str) -> None:
        with self._lock:
            run(["ip", "-batch", "-"], stdin=f"link delete {_name(address)}\nnetns delete {_name(address)}")
            # The link goes first, or the pod's last packets would count as dropped.
            self._firewall.remove(address)
            self._free.append(address)


def namespace_of(address: str) -> Path:
    """The network namespace of the pod with this address, as the node sees it."""
    return Path("/run/netns", _name(address))


def _name(address: str) -> str:
    return f"pod{address.rpartition('.')[2]}"
