"""The life of one region of a fleet, as docs/fleets.md tells it: its own source, its own branch, and its retirement."""

import json
import shutil
import tarfile

import pytest
import yaml

from testbed import condition, is_true
from testbed.layout import STATE

from . import docs
from .cloud import url
from .plane import FLUX, NAME, NAMESPACE, Plane, published

SOURCE = "openstack"


class Region(Plane):
    """Its spec is the fleet's base, over which it and a sibling are two lines each."""

    def __init__(self, cluster):
        super().__init__(cluster, {name: published(name) for name in ("keystone", "placement")})
        self.control("flux.sourceRef", {"name": SOURCE})
        self.folder = cluster.repo / "environments/_fleet"

    def write(self, region, settings=None, **spec):
        folder = self.cluster.repo / "environments" / region
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"extends": "../_fleet", **(settings or {})}
        environment = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": settings}
        plane = {"apiVersion": "c5c3.io/v1alpha1", "kind": "ControlPlane", "spec": {"region": region, **spec}}
        (folder / "region.yaml").write_text(yaml.safe_dump_all([environment, plane]))

    def changed(self):
        environments = json.loads(self.forgec("diff", "--format=json"))["environments"]
        return [environment["name"] for environment in environments if environment["changes"] or environment["effects"]]

    def merge(self, message):
        self.forgec("render")
        return self.cluster.commit(message)


@pytest.fixture(scope="module")
def plane(cluster):
    return Region(cluster)


def artifact(cluster):
    return cluster.get("GitRepository", SOURCE, FLUX)["status"]["artifact"]


def test_a_region_installs_from_a_source_that_holds_only_its_own_output(cluster, plane, cloud):
    source = yaml.safe_load(docs.block("fleets.md", "kind: GitRepository").replace("eu-1", "test"))
    shared = cluster.get("GitRepository", "flux-system", FLUX)["spec"]
    source["spec"] |= {"url": shared["url"], "interval": shared["interval"]}
    cluster.apply(source)
    for region in ("test", "other"):
        plane.write(region)
    plane.install()
    plane.wait_ready()

    with tarfile.open(STATE / "artifacts" / artifact(cluster)["path"]) as archive:
        assert {tuple(member.name.split("/")[:2]) for member in archive if member.isfile()} == {("out", "test")}
    assert cloud.json("GET", url("keystone", "/v3/regions/test"), cloud.token())["region"]["id"] == "test"


def test_on_a_branch_of_its_own_it_sees_a_commit_only_after_a_fast_forward(cluster, plane):
    def follow(branch):
        cluster.api.patch(cluster.get("GitRepository", SOURCE, FLUX), {"spec": {"ref": {"branch": branch}}})
        cluster.wait_for(lambda: artifact(cluster)["revision"].startswith(f"{branch}@"), 60, "the branch")

    def is_paused():
        return plane.get("CronJob", "keystone-fernet-rotate")["spec"]["suspend"]

    plane.git("branch", "test")
    follow("test")
    before = artifact(cluster)["revision"]
    plane.write("other", openStackRelease="2026.2")
    assert plane.changed() == ["other"]
    plane.merge("Upgrade the other region")
    plane.write("test", services={"keystone": {"fernet": {"suspend": True}}})
    newest = plane.merge("Pause a rotation")
    whole = ["GitRepository", "flux-system", FLUX]
    cluster.wait_for(lambda: cluster.get(*whole)["status"]["artifact"]["revision"].endswith(newest), 60, "main")
    assert (artifact(cluster)["revision"], is_paused()) == (before, False)

    plane.git("fetch", ".", "main:test")
    plane.wait_ready()
    assert is_paused()
    follow("main")


def test_it_retires_in_two_commits_and_keeps_its_data(cluster, plane, cloud):
    plane.write("test", {"allowDeletion": True}, services={"keystone": {"fernet": {"suspend": True}}})
    plane.merge("Allow the deletion")
    assert plane.git("diff", "--name-only", "HEAD^", "out") == "out/test/forgec.lock"
    plane.wait_ready()

    pods, keys = plane.serving(), plane.secret("keystone-credential-keys")
    shutil.rmtree(cluster.repo / "environments/test")
    plane.merge("Retire the region")

    def all_miss_their_paths():
        stages = cluster.items("Kustomization", FLUX)
        return all(not is_true(stage) and condition(stage, "Ready")["reason"] != "Progressing" for stage in stages)

    cluster.wait_for(all_miss_their_paths, 90, "Flux to miss the path")
    assert plane.serving() == pods
    assert cloud.endpoint("placement")

    docs.run(cluster, "fleets.md", "delete kustomization")
    kinds = [
        "Deployment",
        "CronJob",
        "Pod",
        "HTTPRoute",
        "Endpoint.openstack.k-orc.cloud",
        "User.openstack.k-orc.cloud",
    ]

    def remaining():
        return [found["metadata"]["name"] for kind in kinds for found in cluster.items(kind, NAMESPACE)]

    cluster.wait_for(lambda: remaining() == ["openstack-db-0"], 120, "everything but the database to go")
    assert cluster.items("Kustomization", FLUX) == []
    assert cluster.sql("SELECT type FROM keystone.service") == [("identity",)]
    assert cluster.sql("SELECT name FROM keystone.local_user ORDER BY name") == [("admin",), ("placement",)]
    assert cluster.secret(f"{NAME}-keystone-credential-keys", NAMESPACE) == keys


def test_nothing_holds_up_the_deletion_of_its_namespace(cluster):
    cluster.kubectl("delete", "namespace", NAMESPACE, "--timeout=120s")
    assert cluster.find("Namespace", NAMESPACE) is None
