"""Keystone and Cinder, with a real RabbitMQ. There is no Ceph here, so the volume service's driver stays down."""

import pytest

from . import stories
from .cloud import url
from .plane import NAME, NAMESPACE, Plane, published

RBD = {
    "pool": "volumes",
    "user": "cinder",
    "monitors": ["10.99.0.1:3300"],
    "networks": ["10.99.0.0/24"],
    "keySecretRef": {"name": "ceph"},
}


@pytest.fixture(scope="module")
def plane(cluster):
    backend = {"name": "ceph", "type": "RBD", "rbd": RBD, "imageVolumeCache": {"enabled": True}}
    plane = Plane(
        cluster, {"keystone": published("keystone"), "cinder": {**published("cinder"), "backends": [backend]}}
    )
    plane.set("infrastructure.messaging", {})
    plane.given["ceph"] = {"userKey": "AQBkey==\n"}
    return plane


def services(cloud):
    rows = cloud.json("GET", url("cinder", "/v3/os-services"), cloud.token())["services"]
    return {row["host"]: row["state"] for row in rows}


def test_an_empty_cluster_converges_and_the_scheduler_is_up(plane, cloud, figure):
    stories.install(plane, figure, "cinder")

    cloud.openstack("volume", "type", "create", "kept")
    assert services(cloud).keys() == {f"{NAME}-cinder-scheduler", f"{NAME}-cinder@ceph"}
    assert services(cloud)[f"{NAME}-cinder-scheduler"] == "up"


def test_the_volume_service_has_its_keyring_and_the_owner_of_its_image_cache(cluster, plane):
    def read(path):
        return plane.kubectl("exec", f"deploy/{NAME}-cinder-volume-ceph", "--", "cat", path)

    assert read("/etc/ceph/ceph.client.cinder.keyring") == "[client.cinder]\nkey = AQBkey==\n"
    project = cluster.get("Project.openstack.k-orc.cloud", f"{NAME}-cinder", NAMESPACE)["status"]["id"]
    assert f"OS_DEFAULT__CINDER_INTERNAL_TENANT_PROJECT_ID={project}" in read("/proc/1/environ")


def test_an_upgrade_under_load_fails_no_request_and_ends_with_a_second_restart(plane, cloud, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "cinder"])

    assert cloud.openstack("volume", "type", "show", "-f", "json", "kept")["name"] == "kept"
    assert services(cloud)[f"{NAME}-cinder-scheduler"] == "up"
    pods = plane.serving("cinder")
    plane.reconcile()
    assert plane.serving("cinder") == pods
    for workload in ("cinder", "cinder-scheduler", "cinder-volume-ceph"):
        assert plane.get("Deployment", workload)["metadata"]["annotations"]["deployment.kubernetes.io/revision"] == "3"


def test_the_purge_removes_an_aged_row(plane, cloud):
    cloud.openstack("volume", "type", "create", "aged")
    cloud.openstack("volume", "type", "delete", "aged")
    stories.assert_task_removes(plane, "cinder-db-purge", "cinder.volume_types", "name = 'aged'")


def test_the_row_of_a_removed_backend_is_pruned(cluster, plane, cloud):
    plane.set("services.cinder.backends", [{"name": "newer", "type": "RBD", "rbd": RBD}])
    plane.land("Replace the backend")
    cluster.wait_for(lambda: f"{NAME}-cinder@newer" in services(cloud), 60, "the new backend")
    assert f"{NAME}-cinder@ceph" in services(cloud)

    cluster.sql("UPDATE cinder.services SET updated_at = '2020-01-01' WHERE host LIKE '%@ceph'")
    plane.run_task("cinder-prune")
    assert services(cloud).keys() == {f"{NAME}-cinder-scheduler", f"{NAME}-cinder@newer"}
