"""Two regions on one cluster. `eu-1` runs Keystone and Horizon, and the plane under test is the region `us-1`.

The story needs the real K-ORC, because it must adopt the catalog rows that the regions share.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from live import stories
from live.cloud import Cloud, call, url
from live.plane import FLUX, NAMESPACE, published
from testbed import is_true, operators
from testbed.objects import make

from . import pods
from .production import POOL, production

FIRST = "first"
FLAVOR = {
    "apiVersion": "openstack.k-orc.cloud/v1alpha1",
    "kind": "Flavor",
    "metadata": {"name": "small"},
    "spec": {"resource": {"vcpus": 1, "ram": 64, "disk": 1}},
}


class SharedCloud(Cloud):
    @property
    def clouds_yaml(self):
        return self.cluster.secret("k-orc-clouds-yaml", FIRST)["public-clouds.yaml"]

    def in_region(self, region, *arguments):
        return self.openstack(f"--os-region-name={region}", *arguments)


def write_first(cluster, regions):
    keystone = {"sharedWith": regions, "caBundleSecretRef": {"name": "gateway-ca"}, **published("keystone")}
    services = {
        "keystone": keystone,
        "horizon": published("horizon"),
        "placement": published("placement-eu"),
        "glance": stories.GLANCE | published("glance-eu"),
    }
    spec = {"openStackRelease": "2026.1", "region": "eu-1", "sizing": {"profile": "Minimal"}, "services": services}
    documents = [
        make("c5c3.io/v1alpha1", "ControlPlane", "cloud", FIRST, spec=spec | {"imagePullPolicy": "Never"}),
        {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"cluster": "one"}},
    ]
    (cluster.repo / "environments" / FIRST).mkdir(parents=True, exist_ok=True)
    (cluster.repo / "environments" / FIRST / "plane.yaml").write_text(yaml.safe_dump_all(documents))


def wait_for_first(plane, seconds=300):
    revision = plane.git("rev-parse", "HEAD")
    expected = len(list((plane.cluster.repo / "out" / FIRST / "flux").glob("kustomization-*.yaml")))

    def has_landed():
        stages = plane.cluster.items("Kustomization", FLUX, f"forgec.dev/plane={FIRST}")
        landed = [is_true(stage) and stage["status"]["lastAppliedRevision"].endswith(revision) for stage in stages]
        return landed == [True] * expected

    plane.cluster.wait_for(has_landed, seconds, "the first region's stages", interval=2)


@pytest.fixture(scope="module")
def plane(cluster):
    assert operators.find(operators.KORC), "FORGEC_OPERATORS must name a folder that holds K-ORC's program `orc`"
    plane = production(cluster, ["placement", "glance", "neutron", "cinder", "heat"])
    if not (plane.folder / "plane.yaml").exists():
        plane.spec |= {"region": "us-1", "sizing": {"profile": "Minimal"}}
        plane.settings = {"cluster": "one", "openBao": {"kvMount": "us-1"}}
        plane.set("services.keystone", {"sharedFrom": FIRST})
        plane.set("services.nova", {"consoleProxy": {"enabled": False}} | published("nova"))
        plane.set("services.neutron.physicalNetworks", [{"name": "public", "flat": True}])
        plane.set("services.neutron.providerNetworks", [{"name": "public", "physicalNetwork": "public"}])
        plane.documents += [POOL, FLAVOR]
    return plane


@pytest.fixture(scope="module")
def cloud(plane):
    return SharedCloud(plane)


def endpoints(cloud):
    rows = cloud.openstack("endpoint", "list", "-f", "json")
    return {(row["Region"], row["Service Type"], row["Interface"]) for row in rows}


def both_interfaces(region, *types):
    return {(region, type_, interface) for type_ in types for interface in ("public", "internal")}


IN_EU = both_interfaces("eu-1", "identity", "placement", "image") | {("eu-1", "identity", "admin")}


def test_both_regions_install_into_one_catalog(cluster, plane, cloud, figure):
    cluster.s3.create_bucket("images")
    cluster.apply(make("v1", "Namespace", FIRST))
    cluster.apply(make("v1", "Secret", "s3", FIRST, stringData=plane.given["s3"]))
    cluster.apply(make("v1", "Secret", "gateway-ca", FIRST, stringData={"ca.crt": cluster.ca_file.read_text()}))
    write_first(cluster, ["test"])
    plane.install()
    cluster.run([cluster.repo / "out" / FIRST / "openbao/apply.sh"], {**cluster.vault.env, "BAO": "vault"})
    cluster.apply((cluster.repo / "out" / FIRST / "README.md").read_text().split("```yaml\n")[1].split("```")[0])
    plane.wait_ready(seconds=600)
    wait_for_first(plane)
    figure("install", plane.elapsed)
    pods.register_chassis(plane)

    types = ["identity", "placement", "image", "network", "compute", "block-storage", "orchestration"]
    assert endpoints(cloud) == IN_EU | both_interfaces("us-1", *types)
    assert sorted(row["Type"] for row in cloud.openstack("service", "list", "-f", "json")) == sorted(types)


def test_the_region_holds_no_secret_with_the_administrators_password(cluster, cloud):
    names = [secret["metadata"]["name"] for secret in cluster.items("Secret", NAMESPACE)]
    assert "cloud-nova-credentials" in names
    assert not [name for name in names if cloud.password in str(cluster.api.secret(name, NAMESPACE))]


def test_one_token_works_in_both_regions(cloud):
    token = cloud.token()
    for region, host in [("eu-1", "glance-eu"), ("us-1", "glance")]:
        cloud.json("POST", url(host, "/v2/images"), token, {"name": f"in {region}"})
        assert [image["name"] for image in cloud.json("GET", url(host, "/v2/images"), token)["images"]] == [
            f"in {region}"
        ]


def test_one_horizon_offers_both_regions(cluster, cloud):
    orders = {
        "url": url("horizon", ""),
        "password": cloud.password,
        "ca": str(cluster.ca_file),
        "regions": ["us-1", "eu-1"],
    }
    script = Path(__file__).with_name("horizon_regions.py")
    shown = json.loads(cluster.run([sys.executable, "-I", script], stdin=json.dumps(orders)).stdout)
    assert shown == {"eu-1": ["in eu-1"], "us-1": ["in us-1"]}


def test_the_regions_services_call_each_other_and_not_the_first_regions(plane, cloud, tmp_path):
    (tmp_path / "image").write_bytes(b"image")
    cloud.in_region("us-1", "image", "create", "--file", tmp_path / "image", "small")
    cloud.in_region("us-1", "network", "create", "private")
    cloud.in_region("us-1", "subnet", "create", "--network=private", "--subnet-range=10.1.0.0/24", "private")
    cloud.in_region("us-1", "server", "create", "--flavor=small", "--image=small", "--network=private", "--wait", "one")
    cloud.in_region("us-1", "volume", "create", "--size=1", "--image=small", "one")

    def status(kind):
        return cloud.in_region("us-1", kind, "show", "-f", "json", "one")["status"]

    plane.cluster.wait_for(lambda: status("volume") in ("available", "error"), 60, "the volume")
    assert (status("server"), status("volume")) == ("ACTIVE", "available")
    assert cloud.in_region("us-1", "network", "show", "-f", "json", "public")["provider:network_type"] == "flat"
    providers = cloud.json("GET", url("placement-eu", "/resource_providers"), cloud.token())
    assert providers["resource_providers"] == []
    limits = cloud.openstack("registered", "limit", "list", "-f", "json")
    assert {limit["Region ID"] for limit in limits} == {"us-1"}


def test_a_stack_is_built_in_its_own_region(cloud):
    token = cloud.token()
    stacks = url("heat", f"/v1/{cloud.validate(token)['project']['id']}/stacks")
    template = {"heat_template_version": "2021-04-16", "resources": {"net": {"type": "OS::Neutron::Net"}}}
    cloud.json("POST", stacks, token, {"stack_name": "one", "template": template})

    def status():
        return cloud.json("GET", stacks, token)["stacks"][0]["stack_status"]

    cloud.cluster.wait_for(lambda: status() != "CREATE_IN_PROGRESS", 60, "the stack")
    assert status() == "CREATE_COMPLETE"


@pytest.mark.parametrize(
    ("down", "silent", "working"),
    [(FIRST, "glance-eu", "glance"), (NAMESPACE, "glance", "glance-eu")],
)
def test_a_region_works_while_the_others_services_are_down(cluster, cloud, down, silent, working):
    """Keystone itself stays up. Every region needs it."""
    others = "app.kubernetes.io/name notin (keystone)"
    cluster.kubectl("-n", down, "scale", "deployments", f"--selector={others}", "--replicas=0")
    token = cloud.token()

    def status(host):
        return cloud.send(call("GET", url(host, "/v2/images"), token))["status"]

    cluster.wait_for(lambda: status(silent) >= 500, 60, "the region to be down")
    assert status(working) == 200
    if down == FIRST:
        cluster.kubectl("-n", down, "scale", "deployments", f"--selector={others}", "--replicas=1")
        cluster.wait_for(lambda: status(silent) == 200, 120, "the region to be back")


def test_a_retired_region_leaves_the_catalog_and_the_first_one_stays(cluster, plane, cloud):
    plane.control("allowDeletion", True)
    plane.commit("Allow the region's deletion")
    shutil.rmtree(plane.folder)
    write_first(cluster, [])
    plane.forgec("render")
    cluster.commit("Retire the region")
    wait_for_first(plane)
    cluster.wait_for(lambda: endpoints(cloud) == IN_EU, 90, "the region's endpoints to go", interval=3)
