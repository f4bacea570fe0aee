"""Keystone and Placement on three Galera members and three Memcached servers: who gets in, and who no longer does."""

import time

import pytest

from live import stories
from live.cloud import call, url
from live.plane import FLUX, NAME, NAMESPACE
from live.scripts import scripts
from testbed import condition, is_true

from . import pods
from .production import production
from .users import User, keystone, statuses

PROVIDERS = url("placement", "/resource_providers")
USERS = keystone("users")
# How long a service may go on believing a token.
CACHE_SECONDS = 10


@pytest.fixture(scope="module")
def plane(cluster):
    return production(cluster, ["keystone", "placement"])


def test_an_empty_cluster_converges_and_a_client_that_names_the_region_finds_every_service(plane, cloud, figure):
    stories.install(plane, figure, "placement")

    assert cloud.openstack("--os-region-name=eu-1", "resource", "provider", "list", "-f", "json") == []
    assert {row["Region"] for row in cloud.openstack("endpoint", "list", "-f", "json")} == {"eu-1"}


def test_an_application_credential_may_do_what_its_access_rules_say(cloud):
    user = User(cloud, "admin")
    rules = [{"service": "placement", "method": "GET", "path": "/resource_providers"}]
    wanted = {"application_credential": {"name": "narrow", "access_rules": rules}}
    made = cloud.json("POST", keystone(f"users/{user.id}/application_credentials"), user.token(), wanted)
    secret = {key: made["application_credential"][key] for key in ("id", "secret")}
    identity = {"methods": ["application_credential"], "application_credential": secret}
    token = cloud.send(call("POST", keystone("auth/tokens"), body={"auth": {"identity": identity}}))["headers"]

    assert statuses(cloud, token["X-Subject-Token"], [PROVIDERS]) == {200}
    assert statuses(cloud, token["X-Subject-Token"], [url("placement", "/traits")]) == {401}


def test_wrong_passwords_lock_out_a_person_but_no_service_and_not_the_administrator(plane, cloud):
    person = User(cloud)
    logins = {
        person.name: ("correct horse", 401),
        "placement": (plane.secret("placement-credentials")["password"], 201),
        "admin": (cloud.password, 201),
    }
    for name, (password, status) in logins.items():
        for _ in range(7):
            assert cloud.log_in_as(name, {"id": "default"}, "wrong")["status"] == 401
        assert cloud.log_in_as(name, {"id": "default"}, password)["status"] == status, name


def revoke(cloud, admin, user, token):
    cloud.json("DELETE", keystone("auth/tokens"), admin, X_Subject_Token=token)


def disable(cloud, admin, user, token):
    cloud.json("PATCH", keystone(f"users/{user.id}"), admin, {"user": {"enabled": False}})


def demote(cloud, admin, user, token):
    cloud.json("DELETE", user.assignment, admin)


@pytest.mark.parametrize("withdraw", [revoke, disable, demote])
def test_a_withdrawn_right_ends_within_the_stated_seconds(cloud, withdraw):
    user, admin = User(cloud, "admin"), cloud.token()
    token = user.token()
    assert statuses(cloud, token, [USERS, PROVIDERS]) == {200}

    withdraw(cloud, admin, user, token)
    time.sleep(CACHE_SECONDS)
    assert statuses(cloud, token, [USERS]) == {401}
    time.sleep(CACHE_SECONDS)
    assert statuses(cloud, token, [PROVIDERS]) == {401}


def test_logins_work_while_the_cache_hangs_and_it_brings_nothing_back_afterwards(cluster, cloud):
    user, admin = User(cloud, "admin"), cloud.token()
    token = user.token()
    assert statuses(cloud, token, [USERS, PROVIDERS]) == {200}

    servers = cluster.items("Pod", NAMESPACE, "app.kubernetes.io/name=memcached")
    assert len(servers) == 3
    for server in servers:
        pods.signal(cluster, server, "STOP")
    try:
        demote(cloud, admin, user, token)
        for _ in range(2):
            assert cloud.validate(cloud.token())["user"]["name"] == "admin"
            time.sleep(CACHE_SECONDS)
    finally:
        for server in servers:
            pods.signal(cluster, server, "CONT")

    for _ in range(5):
        assert statuses(cloud, token, [USERS, PROVIDERS], times=3) == {401}
        assert statuses(cloud, admin, [USERS, PROVIDERS], times=3) == {200}
        time.sleep(3)


def test_a_stranger_reaches_the_api_and_none_of_the_backing_servers(cluster, plane):
    (own, _) = plane.pods("keystone")
    stranger = pods.start_stranger(cluster, own["spec"]["containers"][0]["image"])
    servers = {"openstack-memcached-0": 11212, "openstack-db-primary": 3306, "openstack-rabbitmq": 5671}

    assert pods.reaches(cluster, stranger, "cloud-keystone-tls", 5000)
    for service, port in servers.items():
        # This Keystone sends no notifications, so its own policy keeps it from the broker.
        assert pods.reaches(cluster, own, service, port) == (service != "openstack-rabbitmq"), service
        assert not pods.reaches(cluster, stranger, service, port), service


def test_a_pod_whose_workers_are_all_busy_stays_ready(cluster, plane, cloud):
    """A lock on a table makes each request that reads it wait."""
    token, before = cloud.token(), plane.serving("placement")
    assert statuses(cloud, token, [PROVIDERS]) == {200}
    curl = ["curl", "-sS", "--fail", "-H", f"X-Auth-Token: {token}"]
    targets = [f"http://{pod['status']['podIP']}:8778/resource_providers" for pod in plane.pods("placement")]
    waiting = [cluster.spawn(["sh", "-c", 'sleep 3; exec "$@"', "sh", *curl, target]) for target in targets]

    cluster.sql("SET wsrep_on = OFF; LOCK TABLES placement.resource_providers WRITE; SELECT SLEEP(70)")
    assert all(map(is_true, plane.pods("placement")))
    assert [request.wait(60) for request in waiting] == [0, 0]
    assert plane.serving("placement") == before
    ready = [
        entry for pod in plane.pods("placement") for entry in pod["status"]["conditions"] if entry["type"] == "Ready"
    ]
    assert max(entry["lastTransitionTime"] for entry in ready) < time.strftime("%FT%TZ", time.gmtime(time.time() - 70))


def test_the_gating_dump_waits_for_a_database_that_is_not_ready(cluster, plane):
    def is_waiting():
        reasons = [condition(backup, "Complete").get("reason") for backup in cluster.items("Backup", NAMESPACE)]
        return "Failed" in reasons

    member = pods.galera_member(cluster, primary=False)
    pods.signal(cluster, member, "STOP")
    try:
        cluster.wait_for(lambda: not is_true(cluster.get("MariaDB", "openstack-db", NAMESPACE)), 120, "the outage")
        plane.control("upgrade.services.placement.rerun", 1)
        plane.commit("Dump again")
        cluster.wait_for(is_waiting, 60, "the operator to put the dump off")
        time.sleep(15)
        stage = cluster.get("Kustomization", f"{NAMESPACE}-placement-backup", FLUX)
        assert condition(stage, "Ready")["status"] == "Unknown"
    finally:
        cluster.api.delete(member, {"gracePeriodSeconds": 0})
    plane.wait_ready()
    assert len(plane.dumps("placement", "2026.1")) == 2


def test_one_service_is_restored_and_only_once(plane, cloud):
    def providers():
        return [row["name"] for row in cloud.json("GET", PROVIDERS, cloud.token())["resource_providers"]]

    cloud.openstack("resource", "provider", "create", "lost")
    others = plane.serving("keystone")
    plane.control("restore.services.placement.dump", plane.dumps("placement", "2026.1")[-1])
    plane.land("Restore Placement")
    assert (providers(), plane.serving("keystone")) == ([], others)

    cloud.openstack("resource", "provider", "create", "later")
    plane.rerun("placement")
    plane.land("Run the same Job again")
    assert providers() == ["later"]
    plane.control("restore", None)


def test_a_changed_database_password_reaches_the_pods_without_a_restart(cluster, plane, cloud, figure):
    password, serving = ' a "new" $one; #\\', plane.serving("placement")
    with cloud.under_load(scripts(cloud, ["placement"]), pause=0.2, at_least=100) as load:
        cluster.vault.request(
            "POST", f"kv-v2/data/openstack/placement/{NAMESPACE}/{NAME}/db", {"data": {"password": password}}
        )
        plane.kubectl("annotate", "externalsecrets", "--all", "--overwrite", f"force-sync={time.time_ns()}")
        cluster.wait_for(lambda: plane.secret("placement-db-credentials")["password"] == password, 60, "the refresh")
        time.sleep(15)
    figure("a changed password", f"{len(load['failures'])} of {sum(load['requests'].values())} requests failed")
    assert load["failures"] == []

    # Only a new connection needs the new password.
    cluster.sql(f"KILL USER '{NAME}-placement'")
    assert statuses(cloud, cloud.token(), [PROVIDERS]) == {200}
    assert plane.serving("placement") == serving


def test_a_root_password_that_would_break_the_operator_never_reaches_it(cluster):
    def store(password):
        path = f"kv-v2/data/infrastructure/{NAMESPACE}/openstack-db/root"
        cluster.vault.request("POST", path, {"data": {"password": password}})
        reader = cluster.get("ExternalSecret", "openstack-db-root", NAMESPACE)
        cluster.api.patch(reader, {"metadata": {"annotations": {"force-sync": str(time.time())}}})

    def is_refused():
        return any("must hold no space" in event["message"] for event in cluster.items("Event", NAMESPACE))

    before = cluster.secret("openstack-db-root", NAMESPACE)["password"]
    store("two words")
    cluster.wait_for(is_refused, 60, "the refusal")
    assert cluster.secret("openstack-db-root", NAMESPACE)["password"] == before
    store(before)
    cluster.wait_for(lambda: is_true(cluster.get("ExternalSecret", "openstack-db-root", NAMESPACE)), 60, "the sync")


def test_the_upgrade_fails_no_request(cloud, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "placement"])
