"""Keystone and Neutron, with real OVN databases and a real RabbitMQ."""

import re

import pytest

from . import docs, stories
from .plane import NAMESPACE, Plane, published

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
KEYS = ["-p", "/etc/ovn/tls/tls.key", "-c", "/etc/ovn/tls/tls.crt", "-C", "/etc/ovn/tls/ca.crt"]


@pytest.fixture(scope="module")
def plane(cluster):
    neutron = {**published("neutron"), "ovn": {"centralRef": {"name": "ovn"}}, "ovnDBSync": {"syncMode": "repair"}}
    plane = Plane(cluster, {"keystone": published("keystone"), "neutron": neutron})
    plane.set("infrastructure.messaging", {})
    plane.documents = [CENTRAL]
    return plane


def northbound(plane, *arguments, member=0):
    return plane.kubectl("exec", f"ovn-nb-{member}", "--", "ovn-nbctl", "--no-leader-only", *arguments)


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


def test_a_member_that_lost_its_volume_joins_again_once_its_old_id_is_kicked(cluster, plane, stored):
    def members():
        control = ["ovs-appctl", "-t", "/var/run/ovn/ovnnb_db.ctl"]
        status = plane.kubectl("exec", "ovn-nb-1", "--", *control, "cluster/status", "OVN_Northbound")
        return {name: server for server, name in re.findall(r"\((\w+) at ssl:(ovn-nb-\d)", status)}

    old = members()["ovn-nb-0"]
    plane.kubectl("delete", "pvc/db-ovn-nb-0", "pod/ovn-nb-0")
    docs.run(cluster, "compute.md", "cluster/kick", ID=old)

    cluster.wait_for(lambda: members().get("ovn-nb-0", old) != old, 120, "the member to join")
    plane.kubectl("rollout", "status", "statefulset/ovn-nb")
    assert len(members()) == 3
    assert stored["switch"] in northbound(plane, "ls-list")


def test_new_pods_find_a_member_whose_service_was_created_anew(cluster, plane, cloud):
    def addresses():
        return {cluster.get("Service", name, NAMESPACE)["spec"]["clusterIP"] for name in services}

    services = ["ovn-nb-0", "ovn-nb-1", "ovn-nb-2"]
    before = addresses()
    plane.kubectl("delete", "service", *services)
    plane.reconcile()
    assert addresses() != before

    pods = len(plane.serving("neutron"))
    plane.kubectl("delete", "pods", "-l", "app.kubernetes.io/name=neutron,!batch.kubernetes.io/job-name")
    cluster.wait_for(lambda: len(plane.serving("neutron")) == pods, 200, "Neutron")
    network = cloud.openstack("network", "create", "-f", "json", "readdressed")["id"]
    cluster.wait_for(lambda: network in northbound(plane, "ls-list"), 30, "the new switch")


def test_a_chassis_is_deleted_by_hand(cluster, plane):
    """No node here can run one, so its row is made by hand too."""
    southbound = ["exec", "ovn-sb-0", "--", "ovn-sbctl", "--no-leader-only"]
    plane.kubectl(*southbound, "chassis-add", "departed", "geneve", "192.0.2.1")

    assert "departed" in docs.run(cluster, "compute.md", "chassis-del", CHASSIS="departed")
    assert "departed" not in plane.kubectl(*southbound, "show")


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
