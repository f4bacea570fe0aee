"""A plane whose services share the broker's administrator moves to one login for each, by the documented commits."""

import time

import pytest

from live import stories
from live.cloud import call, url
from live.plane import NAME, NAMESPACE
from live.scripts import scripts

from . import pods, policies
from .production import production

OPEN = """
import amqp, os, sys
from urllib.parse import unquote, urlsplit
url = urlsplit(os.environ["URL"])
for vhost in sys.argv[1:]:
    try:
        login = (f"{url.hostname}:{url.port}", url.username, unquote(url.password))
        amqp.Connection(*login, virtual_host=vhost, ssl={"ca_certs": "/etc/rabbitmq-ca/ca.crt"}).connect()
        print("opened", vhost)
    except amqp.NotAllowed:
        print("refused", vhost)
"""


@pytest.fixture(scope="module")
def plane(cluster):
    plane = production(cluster, ["keystone", "placement", "glance", "neutron", "nova", "cinder", "heat"])
    if not (plane.folder / "plane.yaml").exists():
        plane.set("sizing", {"profile": "Minimal"})
        plane.set("services.nova.consoleProxy", {"enabled": False})
        plane.set("infrastructure.messaging.logins", "Shared")
        plane.settings = {"networkPolicies": policies.WITH_FAKE_POOL}
    return plane


def boot(cloud, name):
    options = ["--flavor=small", "--image=small", "--no-network", "--wait", "-f", "json"]
    server = cloud.openstack("--os-compute-api-version=2.37", "server", "create", *options, name)
    assert server["status"] == "ACTIVE"
    return server["id"]


def test_the_plane_installs_with_the_shared_login(plane, cloud, figure, stored, tmp_path):
    stories.install(plane, figure, "nova", seconds=900)
    (tmp_path / "image").write_bytes(b"image")
    cloud.openstack("image", "create", "--file", tmp_path / "image", "small")
    cloud.openstack("flavor", "create", "--ram=64", "--disk=1", "small")
    cloud.openstack("quota", "set", "--volumes=-1", "--gigabytes=-1", "admin")
    mapped = "SELECT COUNT(*) FROM nova_api.host_mappings"
    plane.cluster.wait_for(lambda: plane.cluster.sql(mapped) == [(1,)], 60, "the hypervisor")
    stored["server"] = boot(cloud, "before")


def test_the_move_fails_no_call_and_loses_no_message(cluster, plane, cloud, figure, stored):
    token = cloud.token()
    console = call("POST", url("nova", f"/v2.1/servers/{stored['server']}/action"), token, {"os-getConsoleOutput": {}})
    pools = {"request": call("GET", url("cinder", "/v3/scheduler-stats/get_pools"), token)}
    volume = {"request": call("POST", url("cinder", "/v3/volumes"), token, {"volume": {"size": 1}})}
    # Each of these requests is a call through the broker. A volume is created by two messages that nobody answers.
    loop = scripts(cloud, ["heat"]) | {"nova": [{"request": console}], "cinder": [volume, pools, pools, pools]}
    with cloud.under_load(loop, pause=0.5, at_least=300) as load:
        plane.set("infrastructure.messaging.logins", "Moving")
        figure("to Moving", plane.land("Move to separate logins", seconds=600))
        moved = plane.serving()
        plane.set("infrastructure.messaging.logins", None)
        figure("to PerService", plane.land("Remove the bridges"))
    figure("requests", load["requests"])
    assert load["failures"] == []
    assert plane.serving() == moved

    states = "SELECT status, COUNT(*) FROM cinder.volumes GROUP BY status"
    cluster.wait_for(lambda: "creating" not in dict(cluster.sql(states)), 60, "the last volumes")
    figure("volumes", cluster.sql(states))
    assert [status for status, _ in cluster.sql(states)] == ["available"]
    boot(cloud, "after")


def test_a_volume_waits_for_a_backend_that_is_away_for_over_a_minute(cluster, plane, cloud):
    def backend_is_shown_down():
        rows = cloud.openstack("volume", "service", "list", "--service=cinder-volume", "-f", "json")
        return [row["State"] for row in rows] == ["down"]

    def state():
        return cluster.sql("SELECT status FROM cinder.volumes WHERE display_name = 'patient'")[0][0]

    plane.kubectl("scale", "deployment", f"{NAME}-cinder-volume-filer", "--replicas=0")
    # A new scheduler has not heard from the backend at all.
    plane.kubectl("delete", "pod", *(pod["metadata"]["name"] for pod in plane.pods("cinder", "scheduler")))
    cluster.wait_for(backend_is_shown_down, 120, "the backend to be down", interval=5)
    cloud.openstack("volume", "create", "--size=1", "patient")
    time.sleep(10)
    assert state() == "creating"
    plane.kubectl("scale", "deployment", f"{NAME}-cinder-volume-filer", "--replicas=1")
    cluster.wait_for(lambda: state() != "creating", 120, "the volume")
    assert state() == "available"


def test_a_hypervisors_login_opens_only_novas_virtual_host(cluster, plane):
    login = cluster.secret("fake-nova-compute-broker-login", NAMESPACE)["transport_url_tls"]
    hosts = ["/", f"{NAME}-cinder", f"{NAME}-nova"]
    output = pods.run_like(plane, f"{NAME}-nova-conductor", ["python3", "-c", OPEN, *hosts], URL=login)
    assert output.split() == ["refused", "/", "refused", hosts[1], "opened", hosts[2]]

    administrator = cluster.secret("openstack-rabbitmq-default-user", NAMESPACE)["username"]
    names = [secret["metadata"]["name"] for secret in cluster.items("Secret", NAMESPACE)]
    assert [name for name in names if administrator in str(cluster.api.secret(name, NAMESPACE))] == [
        "openstack-rabbitmq-default-user"
    ]


def test_the_network_policies_dropped_nothing(cluster):
    assert policies.dropped(cluster) == set()
