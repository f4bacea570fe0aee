"""Keystone, Glance, Barbican and Neutron on one database node: backed up, restored, lost, and moved to three nodes."""

import gzip
import random
import shutil
import time

import pytest

from live import stories
from live.cloud import call, url
from live.plane import NAME, NAMESPACE
from testbed.layout import VOLUMES

from . import pods
from .production import production
from .users import User

SERVICES = ["keystone", "glance", "barbican", "neutron"]
IMAGE = random.Random(1).randbytes(1 << 20)
PAYLOAD = "swordfish"
SECRETS, NETWORKS = url("barbican", "/v1/secrets"), url("neutron", "/v2.0/networks")
ADMIN = """
SELECT enabled, password_hash FROM keystone.user JOIN keystone.local_user ON user.id = user_id
JOIN keystone.password ON local_user.id = local_user_id WHERE name = 'admin'
"""


@pytest.fixture(scope="module")
def plane(cluster):
    plane = production(cluster, SERVICES)
    if not (plane.folder / "plane.yaml").exists():
        plane.set("sizing", {"profile": "Minimal"})
    return plane


def back_up(plane):
    """Take every backup now, and return a time after them."""
    for service in SERVICES:
        plane.rerun(service)
    plane.land("Dump the schemas")
    plane.run_task("barbican-archive")
    plane.kubectl("create", "job", "--from=cronjob/ovn-archive", job := f"archive-{time.time_ns() % 10**9}")
    assert plane.finish(job) == (True, "")
    return time.strftime("%FT%TZ", time.gmtime())


def assert_everything_is_there(plane, cloud, stored, folder):
    token = stored["user"].token()
    assert cloud.credential(stored["credential"]) == "kept"
    cloud.openstack("image", "save", "--file", folder / "saved", "kept")
    assert (folder / "saved").read_bytes() == IMAGE
    assert cloud.send(call("GET", f"{stored['secret']}/payload", token, Accept="text/plain"))["text"] == PAYLOAD
    assert cloud.json("GET", f"{NETWORKS}/{stored['network']}", token)["network"]["status"] == "ACTIVE"
    assert f"neutron-{stored['network']}" in pods.northbound(plane, "ls-list")


def test_every_kind_of_data_reaches_the_bucket_and_no_secret_in_clear_text(
    cluster, plane, cloud, stored, figure, tmp_path
):
    stories.install(plane, figure, "neutron")
    user = stored["user"] = User(cloud)
    (tmp_path / "image").write_bytes(IMAGE)
    cloud.openstack("image", "create", "--file", tmp_path / "image", "kept")
    stored["credential"] = cloud.store_credential("kept")
    secret = {"payload": PAYLOAD, "payload_content_type": "text/plain"}
    stored["secret"] = cloud.json("POST", SECRETS, user.token(), secret)["secret_ref"]
    stored["network"] = cloud.json("POST", NETWORKS, user.token(), {"network": {}})["network"]["id"]
    old = f"eu-1/{NAMESPACE}/ovn/archive/archive.2020-01-01T00:00:00Z.gz"
    cluster.s3.put("backups", old, b"past its retention")

    stored["time"] = back_up(plane)
    stored["dump"] = gzip.decompress(cluster.s3.get("backups", plane.dumps("keystone", "2026.1")[-1]))
    keys = cluster.s3.keys("backups")
    assert {key.split("/")[2] for key in keys} == {"ovn", *(f"{NAME}-{service}" for service in SERVICES)}
    assert old not in keys
    (archive,) = [key for key in keys if "barbican/archive/" in key]
    assert gzip.decompress(cluster.s3.get("backups", archive)).startswith(b"gAAAA")  # a Fernet token


def test_a_change_leaves_an_administrator_that_is_disabled_or_has_another_password(cluster, plane):
    ((_, original),) = cluster.sql(ADMIN)
    admin = "(SELECT {} FROM keystone.local_user WHERE name = 'admin')"

    def set_admin(enabled, password_hash):
        cluster.sql(f"UPDATE keystone.user SET enabled = {enabled} WHERE id = {admin.format('user_id')}")
        cluster.sql(
            f"UPDATE keystone.password SET password_hash = '{password_hash}' WHERE local_user_id = {admin.format('id')}"
        )

    set_admin(0, other := original[:-4] + "abce")
    plane.rerun("keystone")
    plane.land("Run Keystone's Jobs again")
    assert cluster.sql(ADMIN) == [(0, other)]
    set_admin(1, original)


def test_a_dump_that_is_cut_short_is_refused_before_anything_is_touched(cluster, plane, cloud, stored):
    cluster.s3.put("backups", "half.sql", stored["dump"][: len(stored["dump"]) // 2])
    serving = plane.serving()
    plane.control("restore", {"services": {"keystone": {"dump": "half.sql"}}})
    plane.commit("Restore half a dump")

    plane.wait_status("keystone", reason="BackupUnusable")
    assert plane.serving() == serving
    assert cloud.credential(stored["credential"]) == "kept"
    plane.control("restore", None)


def test_an_empty_openbao_beside_the_database_stops_the_plane_and_gets_no_key(cluster, plane):
    stories.lose_the_cluster(cluster, plane)
    plane.control("openBao.kvMount", "empty")
    plane.control("confirmChanges", ["openBao.kvMount"])
    plane.install()

    def reasons():
        checks = [pod for pod in cluster.items("Pod", NAMESPACE) if "root-check" in pod["metadata"]["name"]]
        return str([pod["status"].get("containerStatuses") for pod in checks])

    cluster.wait_for(lambda: "RootPasswordLost" in reasons(), 200, "the reason")
    assert cluster.vault.request("LIST", "empty/metadata")["data"]["keys"] == ["infrastructure/"]


def test_the_bucket_and_openbao_are_enough_to_get_the_cloud_back(cluster, plane, cloud, stored, figure, tmp_path):
    stories.lose_the_cluster(cluster, plane)
    for server in ("mariadb", "openbao"):
        shutil.rmtree(VOLUMES / server / NAMESPACE)
    plane.control("openBao", None)
    plane.control("restore", {"time": stored["time"]})
    plane.install()
    plane.wait_ready(seconds=900)
    figure("restore of the whole plane", plane.elapsed)

    assert_everything_is_there(plane, cloud, stored, tmp_path)


def test_one_database_node_becomes_three_through_a_dump(cluster, plane, cloud, stored, figure, tmp_path):
    plane.control("confirmChanges", None)
    plane.control("restore", None)
    plane.control("restore", {"time": back_up(plane)})
    plane.set("infrastructure.database", {"clusterRef": {"name": "galera"}, "replicas": 3})
    plane.commit("Move to a new server")
    plane.wait_ready(seconds=900)
    figure("move to three nodes", plane.elapsed)

    assert_everything_is_there(plane, cloud, stored, tmp_path)
    later = cloud.store_credential("later")
    count = f"SELECT COUNT(*) FROM keystone.credential WHERE id = '{later}'"
    assert [cluster.sql(count, server=f"{NAMESPACE}/{name}") for name in ("openstack-db", "galera")] == [[(0,)], [(1,)]]
