"""Keystone, Placement and Nova, with a real RabbitMQ and the fake virt driver. Glance and Neutron are a stand-in."""

import sys

import pytest

from testbed import node

from . import nova_neighbours, stories
from .cloud import url
from .plane import NAME, Plane, published

ABSENT = "{apiVersion: forgec.dev/v1alpha1, summary: Stood in for., maintenance: {none: Nothing runs.}}"
NEIGHBOURS = {name: {"endpoint_override": nova_neighbours.URL} for name in ("glance", "neutron")}
POOL = {
    "apiVersion": "nova.openstack.c5c3.io/v1alpha1",
    "kind": "NovaCompute",
    "metadata": {"name": "fake"},
    "spec": {
        "novaRef": {"name": f"{NAME}-nova"},
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "driver": "fake",
        "extraConfig": NEIGHBOURS,
    },
}
VERSION = {"OpenStack_API_Version": "compute 2.37"}


@pytest.fixture(scope="module")
def plane(cluster):
    for name in NEIGHBOURS:
        (cluster.repo / "services" / name).mkdir(parents=True, exist_ok=True)
        (cluster.repo / "services" / name / "service.yaml").write_text(ABSENT)
    extra = {**NEIGHBOURS, "scheduler": {"discover_hosts_in_cells_interval": "10"}}
    services = {name: published(name) for name in ("keystone", "placement")} | {name: {} for name in NEIGHBOURS}
    plane = Plane(cluster, {**services, "nova": {**published("nova"), "extraConfig": extra}})
    plane.set("infrastructure.messaging", {})
    return plane


def boot(cloud, name):
    token = cloud.token()
    server = {"name": name, "flavorRef": "tiny", "imageRef": nova_neighbours.IMAGE, "networks": "none"}
    made = cloud.json("POST", url("nova", "/v2.1/servers"), token, {"server": server}, **VERSION)["server"]["id"]
    cloud.cluster.wait_for(lambda: show(cloud, made)["status"] != "BUILD", 120, "the build")
    assert show(cloud, made)["status"] == "ACTIVE", show(cloud, made)
    return made


def show(cloud, server):
    return cloud.json("GET", url("nova", f"/v2.1/servers/{server}"), cloud.token())["server"]


def cells(cluster):
    return cluster.sql("SELECT name, database_connection FROM nova_api.cell_mappings ORDER BY name")


def test_an_empty_cluster_converges_with_two_cells_that_hold_no_password(cluster, plane, figure):
    node.start_daemon("nova-neighbours", [sys.executable, "-I", nova_neighbours.__file__])
    stories.install(plane, figure, "nova")

    assert [name for name, _ in cells(cluster)] == ["cell0", "cell1"]
    assert all("{password}" in connection for _, connection in cells(cluster))


def test_a_server_boots_on_a_pool_that_was_added_later(cluster, plane, cloud, stored):
    plane.documents = [POOL]
    plane.land("Add a pool")
    cluster.wait_for(lambda: cluster.sql("SELECT host FROM nova_api.host_mappings"), 120, "the host's discovery")

    assert [it["name"] for it in cloud.openstack("resource", "provider", "list", "-f", "json")] == ["node1"]
    cloud.openstack("flavor", "create", "--id=tiny", "--ram=64", "--disk=1", "tiny")
    stored["server"] = boot(cloud, "kept")


def test_running_the_schema_job_again_adds_no_cell(cluster, plane):
    before = cells(cluster)
    plane.control("upgrade.services.nova.rerun", 1)
    plane.land("Run Nova's Jobs again")
    assert cells(cluster) == before


def test_an_upgrade_under_load_fails_no_request_and_keeps_the_server(plane, cloud, stored, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "placement", "nova"], pause=0.7)

    assert show(cloud, stored["server"])["name"] == "kept"
    assert (
        "forgec.dev/upgraded-by"
        in plane.get("Deployment", "nova-conductor")["spec"]["template"]["metadata"]["annotations"]
    )
    stored["later"] = boot(cloud, "later")


def test_the_archive_and_the_purge_remove_an_aged_server_and_succeed_with_nothing_to_do(cluster, plane, cloud, stored):
    cloud.json("DELETE", url("nova", f"/v2.1/servers/{stored['later']}"), cloud.token())
    row = f"uuid = '{stored['later']}' AND deleted != 0"
    cluster.wait_for(lambda: cluster.sql(f"SELECT id FROM nova.instances WHERE {row}"), 60, "the deletion")

    stories.assert_task_removes(plane, "nova-db-archive", "nova.instances", row)
    stories.assert_task_removes(plane, "nova-db-purge", "nova.shadow_instances", row)
    assert [plane.run_task(f"nova-db-{task}") for task in ("archive", "purge")] == ["", ""]
