"""Keystone and Glance: images on a real S3 server, Tempest, a phased upgrade, removal and disaster."""

import random

import pytest

from testbed import tempest

from . import stories
from .cloud import call, url
from .plane import BACKUP, FLUX, Plane, published

IMAGE = random.Random(1).randbytes(3 << 20)


@pytest.fixture(scope="module")
def plane(cluster):
    return Plane(cluster, {"keystone": published("keystone"), "glance": stories.GLANCE}, {"backup": BACKUP})


@pytest.fixture
def image(cloud, tmp_path):
    def download():
        cloud.openstack("image", "save", "--file", tmp_path / "saved", "kept")
        return (tmp_path / "saved").read_bytes()

    return download


def test_an_empty_cluster_converges_and_an_image_goes_to_s3_and_back(cluster, plane, cloud, image, figure, tmp_path):
    stories.install(plane, figure, "glance")

    (tmp_path / "image").write_bytes(IMAGE)
    made = cloud.openstack("image", "create", "--file", tmp_path / "image", "-f", "json", "kept")
    assert cluster.s3.get("images", made["id"]) == IMAGE
    assert image() == IMAGE


def test_an_upgrade_under_load_fails_no_request(cloud, image, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "glance"])
    assert image() == IMAGE


def test_the_purge_removes_an_aged_row(plane, cloud):
    token = cloud.token()
    made = cloud.json("POST", url("glance", "/v2/images"), token, {"name": "aged", "colour": "grey"})["id"]
    cloud.json("DELETE", url("glance", f"/v2/images/{made}"), token)
    stories.assert_task_removes(plane, "glance-db-purge", "glance.image_properties", "name = 'colour'")


def test_with_s3_down_uploads_fail_and_glance_stays_ready(cluster, plane, cloud):
    token, pods = cloud.token(), plane.serving("glance")
    image = cloud.json("POST", url("glance", "/v2/images"), token, {"disk_format": "raw", "container_format": "bare"})[
        "id"
    ]
    cluster.s3.stop()
    try:
        upload = call(
            "PUT", url("glance", f"/v2/images/{image}/file"), token, "data", Content_Type="application/octet-stream"
        )
        assert cloud.send(upload)["status"] >= 500
        assert cloud.json("GET", url("glance", f"/v2/images/{image}"), token)["status"] != "active"
        assert plane.serving("glance") == pods
    finally:
        cluster.s3.start()


def test_a_removed_glance_keeps_its_database_and_finds_its_images_again(cluster, plane, image):
    def is_gone():
        stages = [stage["metadata"]["name"] for stage in cluster.items("Kustomization", FLUX)]
        row = cluster.sql("SELECT id FROM keystone.service WHERE type = 'image'")
        return not (plane.pods("glance") or row or any("glance" in name for name in stages))

    plane.annotations["c5c3.io/allow-glance-deletion"] = "true"
    plane.set("services.glance", None)
    plane.land("Remove Glance")
    cluster.wait_for(is_gone, 180, "the prune")
    assert cluster.sql("SELECT COUNT(*) FROM glance.images WHERE name = 'kept'") == [(1,)]

    plane.annotations.clear()
    plane.set("services.glance", stories.GLANCE)
    plane.land("Add Glance again")
    assert image() == IMAGE


def test_after_a_disaster_the_same_commit_brings_everything_back(cloud, image, figure):
    stories.recover_from_disaster(cloud, figure)
    assert image() == IMAGE


def test_tempests_smoke_tests_pass(cluster, cloud, figure):
    results = tempest.run(cluster, cloud.password, tempest.SMOKE, timeout=900)
    figure("Tempest", f"{len(results.passed)} passed, {len(results.failed)} failed, skipped: {results.skipped}")
    assert results.passed
    assert not results.failed
