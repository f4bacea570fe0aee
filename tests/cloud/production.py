"""The spec `s3-and-nfs` with Heat and Octavia, and with the test bed's addresses in place of its own."""

from pathlib import Path

import yaml

from live import stories
from live.plane import BACKUP, NAME, Plane, published

EXAMPLE = Path(__file__).parents[1] / "specs/s3-and-nfs"
SERVICES = ["keystone", "placement", "glance", "barbican", "neutron", "nova", "cinder", "heat", "octavia", "horizon"]
# The pods of hypervisors are privileged, so a pool with the fake driver stands in for them.
POOL = {
    "apiVersion": "nova.openstack.c5c3.io/v1alpha1",
    "kind": "NovaCompute",
    "metadata": {"name": "fake"},
    "spec": {"novaRef": {"name": f"{NAME}-nova"}, "nodeSelector": {"kubernetes.io/os": "linux"}, "driver": "fake"},
}
# Two cores start two pods of each API in time, with one process each. The rest keeps the profile's replicas.
ONE_WORKER = {"workers": 1}
SIZING = {
    "nova": {"conductor": ONE_WORKER, "scheduler": ONE_WORKER, "metadata": {"processes": 1}},
    "heat": {"engine": ONE_WORKER},
    "octavia": {"worker": ONE_WORKER},
}
# Only the pool reads the first. The second is written as two lines.
NOVA_OPTIONS = {
    "DEFAULT": {"cpu_allocation_ratio": "7"},
    "pci": {
        "alias": [f'{{"name": "gpu-{number}", "vendor_id": "1234", "product_id": "000{number}"}}' for number in (1, 2)]
    },
}


def production(cluster, services=SERVICES):
    example = yaml.safe_load((EXAMPLE / "controlplane.yaml").read_text())["spec"]
    declared = example["services"] | {"heat": {}, "octavia": {"amphora": stories.AMPHORA}}
    declared["glance"] |= {"backends": stories.GLANCE["backends"], "quotas": {}}
    declared["nova"] |= {
        "consoleProxy": {"gateway": published("console")["gateway"]},
        "extraConfig": dict(NOVA_OPTIONS),
    }
    if "nova" in services:
        declared["keystone"].setdefault("extraConfig", {})["oslo_messaging_notifications"] = {"driver": ["messagingv2"]}

    plane = Plane(cluster, {}, {"backup": BACKUP})
    plane.given["certificates"] = stories.AMPHORA_CERTIFICATES
    if plane.spec["services"]:  # attached to a cluster that has the plane already
        return plane
    plane.spec |= {"region": example["region"], "infrastructure": {"messaging": {}}, "sizing": {"profile": "Standard"}}
    for name in services:
        plane.set(f"services.{name}", declared[name] | published(name))
        plane.set(f"sizing.{name}", {"api": {"replicas": 2, "processes": 1}, **SIZING.get(name, {})})
    if "neutron" in services:
        nodes = yaml.safe_load_all((EXAMPLE / "nodes.yaml").read_text())
        plane.documents += [document for document in nodes if document["kind"] == "OVNCentral"]
    if "nova" in services:
        plane.documents.append(POOL)
    return plane
