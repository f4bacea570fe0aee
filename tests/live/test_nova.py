"""Keystone and Nova, with a real RabbitMQ. Glance, Neutron and Placement are a stand-in, and there is no hypervisor."""

import pytest

from . import stories
from .cloud import url


@pytest.fixture(scope="module")
def plane(cluster):
    return stories.nova_plane(cluster, "glance", "neutron", "placement")


def cells(cluster):
    return cluster.sql("SELECT name, database_connection FROM nova_api.cell_mappings ORDER BY name")


def assert_no_host_is_found(cloud, name):
    """That answer takes the API, the conductor, the scheduler and the broker. The server is then kept in cell0."""
    server = stories.boot(cloud, name)
    assert server["fault"]["message"].startswith("No valid host"), server
    return server["id"]


def test_an_empty_cluster_converges_with_two_cells_that_hold_no_password(cluster, plane, cloud, stored, figure):
    stories.install(plane, figure, "nova")

    assert [name for name, _ in cells(cluster)] == ["cell0", "cell1"]
    assert all("{password}" in connection for _, connection in cells(cluster))
    stored["server"] = assert_no_host_is_found(cloud, "kept")


def test_running_the_schema_job_again_adds_no_cell(cluster, plane):
    before = cells(cluster)
    plane.control("upgrade.services.nova.rerun", 1)
    plane.land("Run Nova's Jobs again")
    assert cells(cluster) == before


def test_an_upgrade_under_load_fails_no_request_and_keeps_the_server(plane, cloud, stored, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "nova"], pause=0.5)

    assert (
        cloud.json("GET", url("nova", f"/v2.1/servers/{stored['server']}"), cloud.token())["server"]["name"] == "kept"
    )
    conductor = plane.get("Deployment", "nova-conductor")["spec"]["template"]
    assert "forgec.dev/upgraded-by" in conductor["metadata"]["annotations"]
    stored["later"] = assert_no_host_is_found(cloud, "later")


def test_the_archive_and_the_purge_remove_an_aged_server_and_succeed_with_nothing_to_do(cluster, plane, cloud, stored):
    cloud.json("DELETE", url("nova", f"/v2.1/servers/{stored['later']}"), cloud.token())
    row = f"uuid = '{stored['later']}' AND deleted != 0"
    cluster.wait_for(lambda: cluster.sql(f"SELECT id FROM nova_cell0.instances WHERE {row}"), 60, "the deletion")

    stories.assert_task_removes(plane, "nova-db-archive", "nova_cell0.instances", row)
    stories.assert_task_removes(plane, "nova-db-purge", "nova_cell0.shadow_instances", row)
    assert [plane.run_task(f"nova-db-{task}") for task in ("archive", "purge")] == ["", ""]
