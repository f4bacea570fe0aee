"""What only the upgrade-runner does, on a Keystone that was installed without it."""

import base64
import os
import time

import pytest

from testbed import condition

from .plane import NAME, NAMESPACE, Plane, published


@pytest.fixture(scope="module")
def plane(cluster):
    return Plane(cluster, {"keystone": published("keystone")})


def test_turning_it_on_restarts_nothing(plane, cloud):
    plane.install()
    plane.wait_ready()
    pods = plane.serving()

    plane.use_runner()
    plane.land("Turn the runner on")
    assert plane.serving() == pods
    table = [line.split() for line in plane.kubectl("get", "managedservices").splitlines()]
    assert table == [["NAME", "PHASE", "FROM", "TO", "READY"], [f"{NAME}-keystone", "2026.1", "True"]]


def test_a_rotation_job_cannot_write_the_keys_and_an_unrelated_set_is_rejected(cluster, plane, cloud):
    account = f"--as=system:serviceaccount:{NAMESPACE}:{NAME}-keystone-fernet-rotate"
    for name, answer in (("fernet-keys", "no"), ("fernet-keys-rotation", "yes")):
        asked = ["auth", "can-i", "update", f"secret/{NAME}-keystone-{name}", account]
        assert cluster.kubectl("-n", NAMESPACE, *asked, check=False).strip() == answer

    published_keys, token = plane.secret("keystone-fernet-keys"), cloud.token()
    keys = {str(number): base64.urlsafe_b64encode(os.urandom(32)).decode() for number in range(3)}
    done = {"cobaltcore.c5c3.io/rotation-completed-at": "2026-01-01T00:00:00Z"}
    staging = plane.get("Secret", "keystone-fernet-keys-rotation")
    cluster.api.patch(staging, {"metadata": {"annotations": done}, "stringData": keys})
    cluster.wait_for(lambda: "RotationRejected" in plane.events("keystone"), 30, "the rejection")

    assert plane.secret("keystone-fernet-keys-rotation") == {}
    assert plane.secret("keystone-fernet-keys") == published_keys
    assert cloud.validate(token)["user"]["name"] == "admin"
    log = plane.kubectl("logs", "deploy/upgrade-runner")
    assert "RotationRejected" in log
    assert not any(key in log for key in [*keys.values(), *published_keys.values()])


def test_a_task_shows_as_a_condition_and_in_the_metrics(cluster, plane):
    def shows(status, reason):
        found = condition(plane.get("ManagedService", "keystone"), "TrustFlushReady")
        return (found["status"], found["reason"]) == (status, reason)

    plane.run_task("keystone-trust-flush")
    cluster.wait_for(lambda: shows("True", "Succeeded"), 30, "the run to show")
    (pod,) = cluster.items("Pod", NAMESPACE, "app.kubernetes.io/name=upgrade-runner")
    metrics = cluster.kubectl(
        "get", "--raw", f"/api/v1/namespaces/{NAMESPACE}/pods/{pod['metadata']['name']}:8080/proxy/metrics"
    )
    assert f'forgec_task_runs_total{{namespace="{NAMESPACE}",service="{NAME}-keystone",task="trust-flush"' in metrics

    plane.set("services.keystone.trustFlush.suspend", True)
    plane.set("services.keystone.passwordRotation.enabled", True)
    plane.land("Pause one task, and add another")
    cluster.wait_for(lambda: shows("True", "Suspended"), 30, "the pause to show")


def test_the_administrators_password_rotates(cluster, plane, cloud):
    old_login, old, pods = cloud.login(), cloud.password, plane.serving()
    plane.run_task("keystone-admin-rotate")
    # In place of the five minutes until External Secrets looks again.
    plane.kubectl("annotate", "externalsecrets", "--all", "--overwrite", f"force-sync={time.time_ns()}")

    cluster.wait_for(lambda: cloud.password != old, 60, "the new password")
    cluster.wait_for(lambda: cloud.send(cloud.login())["status"] == 201, 180, "Keystone to take it")
    assert cloud.send(old_login)["status"] == 401
    assert plane.serving() == pods


def test_turning_it_off_restarts_nothing(cluster, plane, cloud):
    plane.set("services.keystone.passwordRotation", None)
    plane.land("Stop rotating the password")
    pods, token = plane.serving(), cloud.token()

    plane.control("runner", None)
    plane.land("Turn the runner off")
    assert plane.serving() == pods
    assert cluster.items("ManagedService", NAMESPACE) == []
    assert plane.run_task("keystone-fernet-rotate").startswith("FernetKeysRotated")
    assert cloud.validate(token)["user"]["name"] == "admin"
