"""An upgrade of Cinder, Neutron and Nova is held after its rollout, and then aborted."""

import pytest

from live import stories
from live.plane import NAME, NAMESPACE

from . import pods
from .production import production

UPGRADED = ["cinder", "neutron", "nova"]
PINNED = ["keystone", "placement", "glance"]


@pytest.fixture(scope="module")
def plane(cluster):
    plane = production(cluster, PINNED + UPGRADED)
    if not (plane.folder / "plane.yaml").exists():
        plane.set("sizing", {"profile": "Minimal"})
        plane.control("backup", None)
    return plane


def releases(cluster, service):
    """The releases of the service's running pods."""
    found = cluster.items("Pod", NAMESPACE, f"app.kubernetes.io/instance={NAME}-{service}")
    return {pod["metadata"]["labels"]["forgec.dev/release"] for pod in found}


def create_one_of_each(cloud, name):
    cloud.openstack("network", "create", name)
    cloud.openstack("subnet", "create", f"--network={name}", "--subnet-range=10.1.0.0/24", name)
    cloud.openstack("volume", "create", "--size=1", name)
    cloud.openstack("server", "create", "--flavor=small", "--image=small", f"--network={name}", "--wait", name)
    assert cloud.openstack("volume", "show", "-f", "json", name)["status"] == "available"


def test_the_new_release_serves_while_its_contract_is_held(cluster, plane, cloud, figure, tmp_path):
    stories.install(plane, figure, "nova", seconds=1200)
    pods.register_chassis(plane)
    (tmp_path / "image").write_bytes(b"image")
    cloud.openstack("image", "create", "--file", tmp_path / "image", "small")
    cloud.openstack("flavor", "create", "--ram=64", "--disk=1", "small")

    for service in PINNED:
        plane.pin(service, "2026.1")
    plane.control("upgrade.holdBeforeContract", True)
    plane.set("openStackRelease", "2026.2")
    plane.land("Upgrade, and hold", seconds=1200)
    for service in UPGRADED:
        cluster.wait_for(lambda service=service: releases(cluster, service) == {"2026.2"}, 200, "the old pods to go")
    create_one_of_each(cloud, "new")


def test_cinder_and_neutron_go_back_and_nova_refuses(cluster, plane, cloud):
    plane.set("openStackRelease", "2026.1")
    plane.control("upgrade", {"rollback": {"from": "2026.2", "to": "2026.1"}})
    plane.commit("Abort")

    plane.wait_status("nova", reason="DowngradeNotSupported")
    plane.wait_ready(["cinder-finish", "neutron-finish"], seconds=600)
    for service in ("cinder", "neutron"):
        assert plane.status(service) == ("Aborted", "2026.1", "2026.2")
        cluster.wait_for(lambda service=service: releases(cluster, service) == {"2026.1"}, 200, "the new pods to go")
    assert releases(cluster, "nova") == {"2026.2"}

    create_one_of_each(cloud, "old")
    assert cloud.openstack("network", "show", "-f", "json", "new")["status"] == "ACTIVE"
    assert cloud.openstack("volume", "show", "-f", "json", "new")["status"] == "available"
    assert cloud.openstack("server", "show", "-f", "json", "new")["status"] == "ACTIVE"
