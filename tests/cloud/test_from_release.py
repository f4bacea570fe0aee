"""A Standard plane that the last release installed moves to this commit's output, and then to TLS."""

import json
import random

import pytest
import yaml

from live import docs, members
from live.cloud import call, url
from live.plane import FORGEC, NAMESPACE
from live.scripts import scripts
from testbed import extras
from testbed.layout import CACHE

from . import policies
from .production import production
from .users import User, keystone

CHANGELOG = "../CHANGELOG.md"
# Each request to Heat is a call through the broker.
SERVICES = ["keystone", "glance", "placement", "heat"]
IMAGE = random.Random(1).randbytes(1 << 20)
COLLATIONS = """
SELECT table_schema, table_name, table_collation FROM information_schema.tables
WHERE table_schema IN ('keystone', 'glance') AND table_name NOT LIKE 'forgec%'
"""


@pytest.fixture(scope="module")
def plane(cluster):
    return production(cluster, SERVICES)


def load(cloud):
    return cloud.under_load(scripts(cloud, SERVICES), pause=0.5, at_least=200)


def regions(cloud):
    return {endpoint["region_id"] for row in cloud.validate(cloud.token())["catalog"] for endpoint in row["endpoints"]}


def test_the_last_release_installs_a_plane_whose_endpoints_lack_a_region(cluster, plane, cloud, stored, tmp_path):
    for image in (extras.DEFAULT_MARIADB, extras.DEFAULT_MEMCACHED):
        cluster.load_reference(image)
    for bucket in ("images", "backups"):
        cluster.s3.create_bucket(bucket)
    # With the last release's output K-ORC calls Keystone's public URL, so it has to trust the test CA.
    trust = {"spec": {"target": {"template": {"data": {"cacert": cluster.ca_file.read_text()}}}}}
    plane.control("patches", [{"target": {"name": "k-orc-clouds-yaml"}, "patch": json.dumps(trust)}])
    plane.program = CACHE / "bin/forgec-released"
    plane.install(pod_security="baseline")
    plane.wait_ready(seconds=1200)
    assert regions(cloud) == {"eu-1", None}

    (tmp_path / "image").write_bytes(IMAGE)
    cloud.openstack("image", "create", "--file", tmp_path / "image", "kept")
    user, admin = User(cloud), cloud.token()
    (glance,) = cloud.json("GET", keystone("services?type=image"), admin)["services"]
    limit = {"project_id": user.project, "service_id": glance["id"], "resource_name": "image_count_total"}
    cloud.json("POST", keystone("limits"), admin, {"limits": [limit | {"resource_limit": 1}]})
    stored.update(token=user.token(), credential=cloud.store_credential("kept"), tables=set(cluster.sql(COLLATIONS)))
    plane.rerun("placement")
    plane.land("Dump Placement")
    stored["dump"] = max(key for key in cluster.s3.keys("backups") if "-placement/" in key)
    stored["endpoints"] = set(cluster.sql("SELECT id, url FROM keystone.endpoint"))


def test_the_commit_to_todays_output_fails_no_request(cluster, plane, cloud, figure):
    docs.run(cluster, CHANGELOG, "annotate memcached")
    plane.program = FORGEC
    plane.control("patches", yaml.safe_load(docs.block(CHANGELOG, "OnDelete")))
    plane.set("infrastructure.messaging.logins", "Shared")
    plane.settings |= {"tls": {"mode": "Disabled"}, "networkPolicies": {"enabled": False}}
    old = members.ready(cluster, members.MARIADB)
    with load(cloud) as result:
        plan = plane.commit("Render with the new forgec", predict=True)
        plane.wait_ready(seconds=1200)
        figure("from the last release", plane.elapsed)
        docs.run(cluster, CHANGELOG, "delete memcached")
        cluster.wait_for(lambda: not cluster.find("Deployment", "openstack-memcached", NAMESPACE), 60, "the old cache")
    plan.verify(30)
    members.assert_none_failed(figure, "on the way from the last release", result)
    assert members.ready(cluster, members.MARIADB) == old


def test_the_documented_restart_of_the_database_fails_no_request(cluster, plane, cloud, figure):
    old = members.ready(cluster, members.MARIADB)
    with load(cloud) as result:
        cluster.run(["bash", "-euc", docs.block(CHANGELOG, "preStop")], timeout=600)
        new = members.ready(cluster, members.MARIADB)
        plane.control("patches", None)
        plane.land("Have the operator restart the database again")
    members.assert_none_failed(figure, "while the database restarted", result)
    assert len(new - old) == 3
    assert members.ready(cluster, members.MARIADB) == new


def test_the_data_and_the_tokens_are_kept_and_the_endpoints_have_a_region(cluster, cloud, stored, tmp_path):
    assert regions(cloud) == {"eu-1"}
    assert set(cluster.sql("SELECT id, url FROM keystone.endpoint")) == stored["endpoints"]
    assert cluster.sql("SELECT VERSION()")[0][0].startswith("11.8.")
    assert set(cluster.sql(COLLATIONS)) == stored["tables"]
    assert cloud.credential(stored["credential"]) == "kept"
    cloud.openstack("image", "save", "--file", tmp_path / "saved", "kept")
    assert (tmp_path / "saved").read_bytes() == IMAGE

    # The old token works, and its project still has its limit of one image.
    create = call("POST", url("glance", "/v2/images"), stored["token"], {"name": "limited"})
    assert [cloud.send(create)["status"] for _ in range(2)] == [201, 413]


def test_the_documented_commits_bring_logins_tls_and_policies_and_fail_no_request(cluster, plane, cloud, figure):
    with load(cloud) as result:
        for logins in ("Moving", None):
            plane.set("infrastructure.messaging.logins", logins)
            plane.land(f"Move to the logins {logins or 'PerService'}", seconds=500)
        for mode in ("Offered", "Used", "Required"):
            plane.settings |= {"tls": {"mode": mode}, "networkPolicies": {"openAPIs": True}}
            plane.land(f"Move to {mode}", seconds=500)
    members.assert_none_failed(figure, "on the way to TLS", result)
    internal = cluster.sql("SELECT url FROM keystone.endpoint WHERE interface = 'internal'")
    assert {address.partition(":")[0] for (address,) in internal} == {"https"}
    assert policies.dropped(cluster) == set()


def test_the_moved_plane_upgrades_and_restores_a_dump_of_the_last_release(plane, cloud, stored):
    cloud.openstack("resource", "provider", "create", "since the dump")
    plane.set("openStackRelease", "2026.2")
    plane.control("restore.services.placement.dump", stored["dump"])
    plane.land("Upgrade", seconds=900)

    assert stored["dump"].startswith(f"{NAMESPACE}/") and stored["dump"].endswith(".sql")
    assert cloud.openstack("resource", "provider", "list", "-f", "json") == []
    assert set(plane.statuses().values()) == {("Idle", "2026.2")}
    assert cloud.credential(stored["credential"]) == "kept"
