"""Keystone alone: install, upgrade and key rotation."""

from datetime import datetime

import pytest

from .plane import NAME, NAMESPACE, Plane, published
from .scripts import scripts

KINDS = ("fernet", "credential")


@pytest.fixture(scope="module", params=["flux", "runner"])
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def plane(cluster, driver):
    # `$name` in extraConfig is oslo.config's own substitution, and must still work.
    extra = {"DEFAULT": {"max_param_size": "7200"}, "token": {"expiration": "$max_param_size"}}
    plane = Plane(cluster, {"keystone": {**published("keystone"), "extraConfig": extra}})
    if driver == "runner":
        plane.use_runner()
    return plane


def test_an_empty_cluster_converges_and_the_client_logs_in(plane, cloud, figure):
    plane.install()
    plane.wait_ready()
    figure("install", plane.elapsed)

    token = cloud.validate(cloud.openstack("token", "issue", "-f", "json")["id"])
    lifetime = datetime.fromisoformat(token["expires_at"]) - datetime.fromisoformat(token["issued_at"])
    assert lifetime.total_seconds() == 7200
    assert [row["Type"] for row in cloud.openstack("catalog", "list", "-f", "json")] == ["identity"]
    assert plane.status("keystone") == ("Idle", "2026.1")


def test_an_upgrade_under_load_fails_no_request_and_keeps_every_secret(driver, plane, cloud, figure):
    names = ["keystone-admin-credentials", "keystone-db-credentials", *(f"keystone-{kind}-keys" for kind in KINDS)]
    secrets = [plane.secret(name) for name in names]

    with cloud.under_load(scripts(cloud, ["keystone"]), pause=0.01) as load:
        plane.set("openStackRelease", "2026.2")
        figure("upgrade", plane.land("Upgrade"))

    figure("requests during the upgrade", load["requests"])
    assert load["failures"] == []
    assert load["requests"]["keystone"] >= 1000
    assert plane.status("keystone") == ("Idle", "2026.2")
    assert [pod["spec"]["containers"][0]["image"] for pod in plane.pods("keystone")] == ["ghcr.io/c5c3/keystone:2026.2"]
    assert [plane.secret(name) for name in names] == secrets
    assert plane.events("keystone") == (["UpgradeInitiated", "UpgradeComplete"] if driver == "runner" else [])


def test_rotation_restarts_nothing_loses_nothing_and_survives_the_next_apply(driver, cluster, plane, cloud):
    pods, token, credential = plane.serving(), cloud.token(), cloud.store_credential("before the rotation")
    old = {kind: plane.secret(f"keystone-{kind}-keys") for kind in KINDS}

    jobs = {kind: plane.start_task(f"keystone-{kind}-rotate") for kind in KINDS}
    new = {}
    for kind, job in jobs.items():
        assert plane.finish(job) == (True, f"{kind.capitalize()}KeysRotated: the primary key is now number 3\n")
        new[kind] = plane.secret(f"keystone-{kind}-keys")
        assert new[kind]["3"] == old[kind]["0"]
        backup = cluster.vault.request("GET", f"kv-v2/data/openstack/keystone/{NAMESPACE}/{NAME}-keystone/{kind}-keys")
        assert backup["data"]["data"] == new[kind]
    assert cloud.credential(credential) == "before the rotation"

    def pod_has(kind):
        staged = plane.kubectl("exec", f"deploy/{NAME}-keystone", "--", "cat", f"/etc/keystone/{kind}-keys/0")
        return staged == new[kind]["0"]

    plane.reconcile()
    cluster.wait_for(lambda: all(map(pod_has, KINDS)), 150, "the kubelet to show the pod its new keys")
    assert {kind: plane.secret(f"keystone-{kind}-keys") for kind in KINDS} == new
    assert cloud.validate(token)["user"]["name"] == "admin"
    assert cloud.credential(credential) == "before the rotation"
    assert plane.serving() == pods
    rotated = {reason for reason in plane.events("keystone") if reason.endswith("Rotated")}
    assert rotated == ({"FernetKeysRotated", "CredentialKeysRotated"} if driver == "runner" else set())
