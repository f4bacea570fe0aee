"""Changing the passwords of the administrator, a service user and a database login, with Flux alone."""

import time

import pytest

from .cloud import call, url
from .plane import NAME, NAMESPACE, Plane, published


@pytest.fixture(scope="module")
def plane(cluster):
    return Plane(cluster, {name: published(name) for name in ("keystone", "placement")})


def change(plane, secret, path, password):
    command = ["vault", "kv", "put", "-mount=kv-v2", path, "password=-"]
    plane.cluster.run(command, plane.cluster.vault.env, stdin=password)
    # In place of the five minutes until External Secrets looks again.
    plane.kubectl("annotate", "externalsecrets", "--all", "--overwrite", f"force-sync={time.time_ns()}")
    plane.cluster.wait_for(lambda: plane.secret(secret)["password"] == password, 60, "the refresh")


def logs_in(cloud, user, password):
    return cloud.log_in_as(user, {"id": "default"}, password)["status"] == 201


def test_the_administrators_is_set_by_a_rerun_and_restarts_nothing(cluster, plane, cloud):
    plane.install()
    plane.wait_ready()
    old, new, pods = cloud.password, "a new $one", plane.serving()

    change(plane, "keystone-admin-credentials", f"bootstrap/{NAMESPACE}/{NAME}-keystone/admin", new)
    plane.control("upgrade.services.keystone.rerun", 1)
    plane.land("Set the administrator's password")

    assert (logs_in(cloud, "admin", old), logs_in(cloud, "admin", new), cloud.password) == (False, True, new)
    assert plane.serving() == pods


def test_a_service_users_is_set_with_the_client_and_reaches_new_pods(cluster, plane, cloud):
    old, new = plane.secret("placement-credentials")["password"], "another $one"
    path = f"openstack/keystone/{NAMESPACE}/{NAME}-placement/service-accounts/credentials"

    change(plane, "placement-credentials", path, new)
    assert logs_in(cloud, "placement", old)
    cloud.openstack("user", "set", "--password-prompt", "placement", typed=new)
    for pod in plane.pods("placement"):
        plane.kubectl("delete", "pod", pod["metadata"]["name"])
    plane.kubectl("rollout", "status", f"deployment/{NAME}-placement")

    assert (logs_in(cloud, "placement", old), logs_in(cloud, "placement", new)) == (False, True)
    # A token that Placement has not seen, so that it has to log in to check it.
    request = call("GET", url("placement", "/resource_providers"), cloud.token())
    cluster.wait_for(lambda: cloud.send(request)["status"] == 200, 30, "Placement to validate a token")


def test_a_database_logins_reaches_the_running_pods(cluster, plane, cloud, figure):
    serving, started = plane.serving(), time.monotonic()
    change(plane, "placement-db-credentials", f"openstack/placement/{NAMESPACE}/{NAME}/db", "a third $one")
    request = call("GET", url("placement", "/resource_providers"), cloud.token())
    (pod,) = plane.pods("placement")

    def has_the_file():
        return "third" in plane.kubectl("exec", pod["metadata"]["name"], "--", "cat", "/etc/db-password/my.cnf")

    assert cloud.send(request)["status"] == 200
    cluster.wait_for(has_the_file, 120, "the kubelet")
    figure("until a pod has its new database password", f"{time.monotonic() - started:.0f} s")
    cluster.sql(f"KILL USER '{NAME}-placement'")
    assert cloud.send(request)["status"] == 200
    assert plane.serving() == serving
