"""The OVN databases that two stories run."""

from .plane import Plane

CENTRAL = {
    "apiVersion": "ovn.openstack.c5c3.io/v1alpha1",
    "kind": "OVNCentral",
    "metadata": {"name": "ovn"},
    "spec": {
        "tls": {"issuerRef": {"name": "ovn-ca"}},
        "southbound": {"replicas": 1},
        "northd": {"deployment": {"replicas": 1}},
        "relay": {"replicas": 1},
    },
}


def northbound(plane: Plane, *arguments: str, member: int = 0) -> str:
    return plane.kubectl("exec", f"ovn-nb-{member}", "--", "ovn-nbctl", "--no-leader-only", *arguments)
