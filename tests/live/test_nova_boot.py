"""Keystone, Placement and Nova, with a real RabbitMQ and the fake virt driver. Glance and Neutron are a stand-in.

A machine went down while this group was being upgraded, so it is only installed. test_nova.py has the upgrade.
"""

import pytest

from . import nova_neighbours, stories
from .plane import NAME, published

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
    return plane


def test_a_server_boots_on_a_pool_that_was_added_later(cluster, plane, cloud, figure):
    stories.install(plane, figure, "nova")
    extra = {name: {"endpoint_override": nova_neighbours.URL} for name in ("glance", "neutron")}
    plane.documents = [{**POOL, "spec": {**POOL["spec"], "extraConfig": extra}}]
    plane.land("Add a pool")
    cluster.wait_for(lambda: cluster.sql("SELECT host FROM nova_api.host_mappings"), 120, "the host's discovery")

    assert [it["name"] for it in cloud.openstack("resource", "provider", "list", "-f", "json")] == ["node1"]
    server = stories.boot(cloud, "first")
    assert server["status"] == "ACTIVE", server
