"""One Standard plane with all ten services and OVN: installed, used, upgraded and wounded."""

import base64
import json
import random
import time

import pytest

from live import stories
from live.cloud import call
from live.plane import NAME, NAMESPACE
from live.scripts import scripts
from testbed import is_true, tempest

from . import pods, policies
from .production import SERVICES, production
from .users import User, browse

IMAGE = random.Random(1).randbytes(3 << 20)
TEMPLATE = """
heat_template_version: wallaby
resources:
  network: {type: OS::Neutron::Net}
  volume: {type: OS::Cinder::Volume, properties: {size: 1}}
  word: {type: OS::Heat::RandomString}
"""
# What Nova does for an encrypted volume. The fake driver never gets that far.
LIST_SECRETS = """
import os, castellan.key_manager, keystoneauth1.identity, nova.config, nova.context
nova.config.parse_args(["nova", "--config-dir=/etc/nova/nova.conf.d"], configure_db=False, init_rpc=False)
user = keystoneauth1.identity.v3.Token(nova.config.CONF.barbican.auth_endpoint, os.environ["TOKEN"])
context = nova.context.RequestContext(user_auth_plugin=user)
print("secrets:", [secret.name for secret in castellan.key_manager.API().list(context)])
"""


@pytest.fixture(scope="module")
def plane(cluster):
    return production(cluster)


@pytest.fixture(scope="module")
def member(cloud):
    return User(cloud)


def test_an_empty_cluster_converges_with_every_endpoint_in_the_region(cluster, plane, cloud, figure):
    stories.install(plane, figure, "nova", seconds=2400)
    pods.register_chassis(plane)
    cluster.wait_for(lambda: cluster.sql("SELECT host FROM nova_api.host_mappings"), 180, "the host's discovery")

    figure("pods", len(plane.serving()))
    catalog = cloud.validate(cloud.token())["catalog"]
    assert len(catalog) == len(SERVICES) - 1
    assert {endpoint["region_id"] for row in catalog for endpoint in row["endpoints"]} == {"eu-1"}
    assert cluster.sql("SELECT @@wsrep_sync_wait, @@innodb_snapshot_isolation") == [(1, 0)]
    assert cluster.sql("SHOW STATUS LIKE 'wsrep_cluster_size'") == [("wsrep_cluster_size", "3")]


def test_a_users_day_with_the_client_and_an_openrc_file_from_horizon(cloud, member, tmp_path):
    assert 'OS_REGION_NAME="eu-1"' in member.openrc
    cloud.openstack("flavor", "create", "--ram=64", "--disk=1", "small")
    (tmp_path / "image").write_bytes(IMAGE)
    (tmp_path / "stack.yaml").write_text(TEMPLATE)

    member.openstack("network", "create", "kept")
    member.openstack("subnet", "create", "--network=kept", "--subnet-range=10.1.0.0/24", "kept")
    member.openstack("image", "create", "--file", tmp_path / "image", "kept")
    member.openstack("server", "create", "--flavor=small", "--image=kept", "--network=kept", "--wait", "kept")
    member.openstack("volume", "create", "--size=1", "--image=kept", "kept")
    member.openstack("secret", "store", "--name=kept", "--payload=swordfish")
    member.openstack("stack", "create", "--template", tmp_path / "stack.yaml", "--wait", "kept")
    assert_the_days_work_is_there(member, tmp_path)


def assert_the_days_work_is_there(member, folder):
    def show(*words):
        return member.openstack(*words, "show", "-f", "json", "kept")

    server = show("server")
    assert (server["status"], list(server["addresses"])) == ("ACTIVE", ["kept"])
    assert show("volume")["status"] == "available"
    assert show("stack")["stack_status"] == "CREATE_COMPLETE"
    member.openstack("image", "save", "--file", folder / "saved", "kept")
    assert (folder / "saved").read_bytes() == IMAGE
    (secret,) = member.openstack("secret", "list", "--name=kept", "-f", "json")
    assert member.openstack("secret", "get", "--payload", "-f", "json", secret["Secret href"])["Payload"] == "swordfish"


def test_nova_can_use_barbican_with_its_service_token(plane, member):
    output = pods.run_like(plane, f"{NAME}-nova-conductor", ["python3", "-c", LIST_SECRETS], TOKEN=member.token())
    assert "secrets: ['kept']" in output


def broker_queues(cluster, cloud):
    broker = cluster.secret("openstack-rabbitmq-default-user", NAMESPACE)
    login = base64.b64encode(f"{broker['username']}:{broker['password']}".encode()).decode()
    answer = cloud.send(call("GET", f"http://{broker['host']}:15672/api/queues", Authorization=f"Basic {login}"))
    return json.loads(answer["text"])


def test_keystones_notifications_reach_the_broker_and_novas_options_the_pool(cluster, cloud):
    (notifications,) = [queue for queue in broker_queues(cluster, cloud) if queue["name"] == "notifications.info"]
    assert notifications["messages"] > 0
    (provider,) = cloud.openstack("resource", "provider", "list", "-f", "json")
    inventory = cloud.openstack("resource", "provider", "inventory", "show", provider["uuid"], "VCPU", "-f", "json")
    assert inventory["allocation_ratio"] == 7


def test_guests_are_handed_the_resolver_of_the_spec(plane):
    assert 'dns_server="{192.0.2.53}"' in pods.northbound(plane, "list DHCP_Options")


def test_horizon_shows_every_panel_without_an_error(cluster, cloud, member, figure):
    for who, errors in {
        "a member": member.browse()["errors"],
        "the administrator": browse(cluster, "admin", cloud.password)["errors"],
    }.items():
        figure(f"panels of {who}", len(errors))
        assert {"/project/instances/", "/project/volumes/", "/project/networks/"} <= errors.keys()
        assert ("/admin/hypervisors/" in errors) == (who == "the administrator")
        assert {page: shown for page, shown in errors.items() if shown} == {}

    # The browser does see an error where there is one.
    assert all(member.browse(["/project/instances/missing/"])["errors"].values())


def test_tempests_smoke_tests_pass(cluster, cloud, figure, tmp_path):
    (tmp_path / "image").write_bytes(IMAGE)
    image = cloud.openstack("image", "create", "--public", "--file", tmp_path / "image", "-f", "json", "tempest")
    flavor = cloud.openstack("flavor", "create", "--ram=64", "--disk=1", "-f", "json", "tempest")
    public = cloud.openstack("network", "create", "--external", "-f", "json", "public")
    cloud.openstack("subnet", "create", "--network=public", "--subnet-range=198.51.100.0/24", "--no-dhcp", "public")
    prepared = tempest.Prepared(region="eu-1", image=image["id"], flavor=flavor["id"], public_network=public["id"])

    results = tempest.run(cluster, cloud.password, tempest.ALL_SMOKE, prepared=prepared, timeout=1800)
    figure("Tempest", results.summary())
    assert results.failed == {}
    assert {test.split(".")[2] for test in results.passed} == {"compute", "identity", "image", "network", "volume"}


def test_the_whole_plane_upgrades_under_load_without_a_failed_request(cloud, member, figure, tmp_path):
    stories.upgrade_under_load(cloud, figure, SERVICES, pause=2, seconds=2300)

    assert_the_days_work_is_there(member, tmp_path)
    member.openstack("server", "create", "--flavor=small", "--image=kept", "--network=kept", "--wait", "later")


def test_the_network_policies_dropped_nothing(cluster):
    assert policies.dropped(cluster) == set()


def test_horizon_shows_every_panel_after_the_upgrade(cluster, cloud):
    errors = browse(cluster, "admin", cloud.password)["errors"]
    assert "/admin/hypervisors/" in errors
    assert {page: shown for page, shown in errors.items() if shown} == {}


def test_every_queue_that_a_replaced_pod_left_will_expire(cluster, cloud):
    queues = [queue for queue in broker_queues(cluster, cloud) if not queue["name"].startswith("notifications.")]

    def expires(queue):
        return "x-expires" in queue["arguments"] or "expires" in queue["effective_policy_definition"]

    unread = [queue for queue in queues if not queue["consumers"]]
    assert any(queue["name"].startswith(f"conductor.{NAME}-nova-") for queue in unread)
    assert [queue["name"] for queue in unread if not expires(queue)] == []
    # A hypervisor may be down for long, and must still find its messages.
    assert {"compute.node1", "conductor", "engine"} <= {queue["name"] for queue in queues if not expires(queue)}


def lose_under_load(cloud, pod, figure):
    """Kill a server's pod while every API is in use, and return the failed requests once it is back."""
    cluster, name = cloud.cluster, pod["metadata"]["name"]

    def is_back():
        found = cluster.find("Pod", name, NAMESPACE)
        return found and found["metadata"]["uid"] != pod["metadata"]["uid"] and is_true(found)

    loop = scripts(cloud, SERVICES) | {"login": [{"request": cloud.login()}]}
    with cloud.under_load(loop, pause=1, at_least=400) as load:
        time.sleep(10)
        cluster.api.delete(pod, {"gracePeriodSeconds": 0})
        cluster.wait_for(is_back, 300, f"{name} to come back")
        time.sleep(20)
    figure(f"without {name}", f"{len(load['failures'])} of {sum(load['requests'].values())} requests failed")
    return load["failures"]


def test_the_loss_of_a_memcached_server_fails_no_request(cluster, cloud, figure):
    assert lose_under_load(cloud, cluster.get("Pod", "openstack-memcached-1", NAMESPACE), figure) == []


def test_the_loss_of_a_galera_member_fails_no_request(cluster, cloud, figure):
    assert lose_under_load(cloud, pods.galera_member(cluster, primary=False), figure) == []


def test_after_the_loss_of_galeras_primary_every_api_recovers_and_nothing_is_lost(
    cluster, cloud, member, figure, tmp_path
):
    """The requests that are using the primary when it dies may fail."""
    lose_under_load(cloud, pods.galera_member(cluster, primary=True), figure)

    with cloud.under_load(scripts(cloud, SERVICES), pause=0.5, at_least=200) as load:
        time.sleep(5)
    assert load["failures"] == []
    assert_the_days_work_is_there(member, tmp_path)
