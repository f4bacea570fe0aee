"""Keystone, Placement and Nova, with a real RabbitMQ and the fake virt driver. Glance and Neutron are a stand-in.

A machine went down while all three were being upgraded, so the others start on the new release and only Nova moves.
"""

import time

import pytest

from testbed import is_true

from . import nova_neighbours, stories
from .cloud import url
from .plane import NAME, NAMESPACE, published

POOL = {
    "apiVersion": "nova.openstack.c5c3.io/v1alpha1",
    "kind": "NovaCompute",
    "metadata": {"name": "fake"},
    "spec": {"novaRef": {"name": f"{NAME}-nova"}, "nodeSelector": {"kubernetes.io/os": "linux"}, "driver": "fake"},
}


@pytest.fixture(scope="module")
def plane(cluster):
    plane = stories.nova_plane(cluster, "glance", "neutron")
    plane.set("services.placement", published("placement"))
    plane.set("openStackRelease", "2026.2")
    plane.control("upgrade.services.nova.pin", "2026.1")
    return plane


def releases_of_the_pool(cluster):
    pods = cluster.items("Pod", NAMESPACE, "app.kubernetes.io/name=nova-compute")
    return [container["image"].rpartition(":")[2] for pod in pods for container in pod["spec"]["containers"]]


def test_a_server_boots_on_a_pool_that_was_added_later(cluster, plane, cloud, stored, figure):
    stories.install(plane, figure, "nova")
    extra = {name: {"endpoint_override": nova_neighbours.URL} for name in ("glance", "neutron")}
    plane.documents = [{**POOL, "spec": {**POOL["spec"], "extraConfig": extra}}]
    plane.land("Add a pool")
    cluster.wait_for(lambda: cluster.sql("SELECT host FROM nova_api.host_mappings"), 120, "the host's discovery")

    assert [provider["name"] for provider in cloud.openstack("resource", "provider", "list", "-f", "json")] == ["node1"]
    server = stories.boot(cloud, "first")
    assert server["status"] == "ACTIVE", server
    assert releases_of_the_pool(cluster) == ["2026.1"]
    stored["server"] = url("nova", f"/v2.1/servers/{server['id']}")


def assert_a_busy_node_answers_until_it_is_idle(cluster, plane, cloud, server):
    def pods():
        return cluster.items("Pod", NAMESPACE, "app.kubernetes.io/name=nova-compute")

    (old,) = [pod["metadata"]["name"] for pod in pods()]
    # The fake driver's operations end at once, so the state of the instance stands in for a long one.
    cluster.sql("UPDATE nova.instances SET task_state = 'image_uploading' WHERE deleted = 0")
    plane.kubectl("delete", "pod", old, "--wait=false")
    token = cloud.token()
    for _ in range(5):
        time.sleep(2)
        assert cloud.json("GET", f"{server}/diagnostics", token)
    assert old in [pod["metadata"]["name"] for pod in pods()]

    cluster.sql("UPDATE nova.instances SET task_state = NULL")
    cluster.wait_for(
        lambda: [is_true(pod) for pod in pods() if pod["metadata"]["name"] != old] == [True], 90, "a new pod"
    )


def test_a_busy_nova_compute_that_is_told_to_stop_goes_on_answering(cluster, plane, cloud, stored):
    assert_a_busy_node_answers_until_it_is_idle(cluster, plane, cloud, stored["server"])


def test_an_upgrade_under_load_moves_the_pool_and_keeps_the_server_active(cluster, plane, cloud, stored, figure):
    plane.control("upgrade.services.nova.pin", None)
    stories.upgrade_under_load(cloud, figure, ["nova"], pause=0.15)

    assert releases_of_the_pool(cluster) == ["2026.2"]
    assert cloud.json("GET", stored["server"], cloud.token())["server"]["status"] == "ACTIVE"
    later = stories.boot(cloud, "later")
    assert later["status"] == "ACTIVE", later
    # The fake driver has forgotten the servers of the pods before this one.
    assert_a_busy_node_answers_until_it_is_idle(cluster, plane, cloud, url("nova", f"/v2.1/servers/{later['id']}"))


def test_a_custom_trait_is_set_by_hand(cloud):
    (provider,) = cloud.openstack("resource", "provider", "list", "-f", "json")
    cloud.openstack("trait", "create", "CUSTOM_QUIET")
    cloud.openstack("resource", "provider", "trait", "set", "--trait=CUSTOM_QUIET", provider["uuid"])
    assert {"name": "CUSTOM_QUIET"} in cloud.openstack(
        "resource", "provider", "trait", "list", "-f", "json", provider["uuid"]
    )


def test_the_rows_of_a_departed_node_and_a_replaced_conductor_are_deleted_by_hand(cluster, plane, cloud):
    def rows():
        return cloud.openstack("compute", "service", "list", "-f", "json")

    def departed():
        down = [row for row in rows() if row["State"] == "down"]
        return down if {"node1", conductor} <= {row["Host"] for row in down} else None

    token, servers = cloud.token(), url("nova", "/v2.1/servers")
    for server in cloud.json("GET", servers, token)["servers"]:
        cloud.json("DELETE", f"{servers}/{server['id']}", token)
    cluster.wait_for(lambda: not cloud.json("GET", servers, token)["servers"], 60, "an empty node")
    (conductor,) = [pod["metadata"]["name"] for pod in plane.pods("nova", "conductor")]
    plane.kubectl("delete", "pod", conductor, "--wait=false")
    plane.documents[0]["spec"]["nodeSelector"] = {"example.com/pool": "fake"}
    plane.land("Leave the node out of the pool")

    for row in cluster.wait_for(departed, 240, "the rows to be down", interval=10):
        cloud.openstack("compute", "service", "delete", row["ID"])
    assert sorted((row["Binary"], row["State"]) for row in rows()) == [
        ("nova-conductor", "up"),
        ("nova-scheduler", "up"),
    ]
    assert cloud.openstack("resource", "provider", "list", "-f", "json") == []
