"""The manual's repairs of OVN's databases, which need no Neutron."""

import re

import pytest

from . import docs
from .ovn import CENTRAL, northbound
from .plane import NAMESPACE, Plane


@pytest.fixture(scope="module")
def plane(cluster):
    plane = Plane(cluster, {"keystone": {}})
    plane.documents = [CENTRAL]
    return plane


def test_a_switch_reaches_every_member(cluster, plane):
    plane.install()
    plane.wait_ready()
    northbound(plane, "ls-add", "kept")
    cluster.wait_for(
        lambda: all("kept" in northbound(plane, "ls-list", member=member) for member in range(3)), 30, "copies"
    )


def test_a_member_that_lost_its_volume_joins_again_once_its_old_id_is_kicked(cluster, plane):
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
    assert "kept" in northbound(plane, "ls-list")


def test_the_first_member_founds_no_cluster_while_the_others_do_not_answer(cluster, plane):
    def waits():
        return "1 of 3 members have no database" in cluster.kubectl("-n", NAMESPACE, "logs", "ovn-nb-0", check=False)

    def signal_others(name):
        for member in (1, 2):
            pod = cluster.get("Pod", f"ovn-nb-{member}", NAMESPACE)
            container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
            cluster.run(["ctr", "--namespace=k8s.io", "tasks", "kill", "--all", f"--signal={name}", container])

    signal_others("STOP")
    try:
        plane.kubectl("delete", "pvc/db-ovn-nb-0", "pod/ovn-nb-0")
        cluster.wait_for(waits, 120, "the member to wait")
        assert plane.kubectl("exec", "ovn-nb-0", "--", "ls", "/var/lib/ovn") == ""
    finally:
        signal_others("CONT")
    assert "kept" in northbound(plane, "ls-list", member=1)
