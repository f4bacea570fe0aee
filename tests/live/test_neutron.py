"""Keystone and Neutron, with real OVN databases and a real RabbitMQ."""

import pytest

from . import stories
from .ovn import CENTRAL, northbound
from .plane import NAMESPACE, Plane, published

KEYS = ["-p", "/etc/ovn/tls/tls.key", "-c", "/etc/ovn/tls/tls.crt", "-C", "/etc/ovn/tls/ca.crt"]


@pytest.fixture(scope="module")
def plane(cluster):
    neutron = {**published("neutron"), "ovn": {"centralRef": {"name": "ovn"}}, "ovnDBSync": {"syncMode": "repair"}}
    plane = Plane(cluster, {"keystone": published("keystone"), "neutron": neutron})
    plane.set("infrastructure.messaging", {})
    plane.documents = [CENTRAL]
    return plane


def test_an_empty_cluster_converges_and_a_network_becomes_a_logical_switch(cluster, plane, cloud, stored, figure):
    stories.install(plane, figure, "neutron")

    network = cloud.openstack("network", "create", "-f", "json", "kept")["id"]
    stored["switch"] = f"neutron-{network}"
    assert all(stored["switch"] in northbound(plane, "ls-list", member=member) for member in range(3))

    # Through northd to the southbound database, and from there through the relay that a chassis would use.
    relay = f"--db=ssl:ovn-sb-relay.{NAMESPACE}.svc.cluster.local:6642"
    datapaths = ["exec", "deploy/ovn-northd", "--", "ovn-sbctl", relay, *KEYS, "--no-leader-only", "list", "datapath"]
    cluster.wait_for(lambda: stored["switch"] in plane.kubectl(*datapaths), 30, "the datapath")


def test_the_databases_outlive_their_founder(cluster, plane, cloud, stored):
    plane.kubectl("delete", "pod", "ovn-nb-0", "ovn-sb-0")
    for name in ("ovn-nb", "ovn-sb"):
        plane.kubectl("rollout", "status", f"statefulset/{name}")
    assert stored["switch"] in northbound(plane, "ls-list")
    network = cloud.openstack("network", "create", "-f", "json", "later")["id"]
    cluster.wait_for(lambda: network in northbound(plane, "ls-list"), 30, "the new switch")


def test_an_upgrade_under_load_fails_no_request_and_restarts_nothing_of_ovn(plane, cloud, stored, figure):
    def pods():
        return plane.kubectl("get", "pods", "-l", "app.kubernetes.io/instance=ovn", "-o", "jsonpath={..uid}")

    before = pods()
    stories.upgrade_under_load(cloud, figure, ["keystone", "neutron"])

    assert cloud.openstack("network", "show", "-f", "json", "kept")["status"] == "ACTIVE"
    assert stored["switch"] in northbound(plane, "ls-list")
    assert pods() == before


def test_the_sync_task_brings_back_a_lost_switch(plane, stored):
    northbound(plane, "ls-del", stored["switch"])
    assert stored["switch"] not in northbound(plane, "ls-list")
    plane.run_task("neutron-ovn-db-sync")
    assert stored["switch"] in northbound(plane, "ls-list")


def test_the_backup_task_copies_both_databases_and_removes_an_aged_copy(cluster, plane, stored):
    claim = cluster.get("PersistentVolumeClaim", "ovn-backup", NAMESPACE)
    folder = cluster.get("PersistentVolume", claim["spec"]["volumeName"])["spec"]["hostPath"]["path"]
    cluster.run(["find", folder, "-type", "f", "-exec", "touch", "--date=20 days ago", "{}", "+"])

    plane.kubectl("create", "job", "--from=cronjob/ovn-backup", "backup-now")
    assert plane.finish("backup-now")[0]
    copies = sorted(cluster.run(["ls", folder]).stdout.split())
    assert [name.partition("-")[0] for name in copies] == ["OVN_Northbound", "OVN_Southbound"]
    assert stored["switch"] in cluster.run(["cat", f"{folder}/{copies[0]}"]).stdout
