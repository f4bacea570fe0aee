"""Keystone and Placement: scaling, a single-pass upgrade, rotation under faults, outages and the way back."""

import time
from contextlib import suppress

import pytest

from testbed import is_true

from . import stories
from .cloud import url
from .plane import BACKUP, FLUX, NAME, NAMESPACE, RECOMMENDED_FLAGS, Plane, published


@pytest.fixture(scope="module")
def plane(cluster):
    return Plane(cluster, {name: published(name) for name in ("keystone", "placement")})


def providers(cloud):
    return [provider["name"] for provider in cloud.openstack("resource", "provider", "list", "-f", "json")]


def test_an_empty_cluster_converges_and_the_client_creates_a_provider(plane, cloud, figure):
    stories.install(plane, figure, "placement")

    rows = cloud.openstack("catalog", "list", "-f", "json")
    catalog = {row["Type"]: {endpoint["interface"] for endpoint in row["Endpoints"]} for row in rows}
    assert catalog == {"identity": {"internal", "public", "admin"}, "placement": {"internal", "public"}}
    cloud.openstack("resource", "provider", "create", "kept")
    assert providers(cloud) == ["kept"]


def scale(plane, replicas):
    """Scale Placement, and return how long the commit took to be applied."""
    plane.set("sizing.placement.api.replicas", replicas)
    plane.commit(f"Scale to {replicas}")
    plane.cluster.wait_for(
        lambda: plane.get("Deployment", "placement")["spec"]["replicas"] == replicas, 200, "the scale"
    )
    return plane.elapsed


def test_scaling_restarts_nothing_and_the_budget_follows(cluster, plane, figure):
    def budget():
        spec = plane.get("PodDisruptionBudget", "placement")["spec"]
        return spec.get("minAvailable"), spec.get("maxUnavailable")

    pods = plane.serving()
    figure("scale applied", scale(plane, 3))
    plane.wait_ready()
    figure("scale ready", plane.elapsed)
    grown = plane.serving()
    assert (len(plane.serving("placement")), budget()) == (3, (1, None))
    assert pods.items() < grown.items()

    scale(plane, 1)
    plane.wait_ready(["placement-serve"])
    assert (len(plane.serving("placement")), budget()) == (1, (None, 1))
    assert plane.serving().items() < grown.items()

    (pod,) = [pod for pod in plane.pods("placement") if "deletionTimestamp" not in pod["metadata"]]
    cluster.wait_for(
        lambda: plane.get("PodDisruptionBudget", "placement")["status"]["disruptionsAllowed"], 60, "the budget"
    )
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
    answer = cluster.api.request(
        "POST", f"/api/v1/namespaces/{NAMESPACE}/pods/{pod['metadata']['name']}/eviction", eviction
    )
    assert answer["status"] == "Success"


def test_turning_backups_on_restarts_nothing(plane):
    plane.cluster.wait_for(lambda: len(plane.serving("placement")) == 1, 90, "the evicted pod's replacement")
    plane.wait_ready()
    pods = plane.serving()
    plane.control("backup", BACKUP)
    plane.land("Turn backups on")
    assert plane.serving() == pods


def land_among_unrelated_commits(plane, message, has_landed):
    """Commit every 5 s until the change is applied, and return how long that took."""
    plane.commit(message)
    for number in range(12):
        with suppress(TimeoutError):
            # The first comes while the change is still on its way.
            plane.cluster.wait_for(has_landed, 5 if number else 1, message, interval=0.2)
            return plane.elapsed
        plane.cluster.commit(f"Unrelated change {number}")
    raise AssertionError(f"`{message}` did not land")


def test_on_fluxs_default_flags_a_scale_and_a_log_level_land_among_unrelated_commits(cluster, plane, figure):
    def spec():
        return plane.get("Deployment", "placement")["spec"]

    def jobs():
        return {
            job["metadata"]["uid"] for job in cluster.items("Job", NAMESPACE, "app.kubernetes.io/managed-by=forgec")
        }

    cluster.restart_flux()
    plane.wait_ready()
    before, old_template = jobs(), spec()["template"]
    cluster.commit("Unrelated change")
    plane.set("sizing.placement.api.replicas", 2)
    figure("scale, default flags", land_among_unrelated_commits(plane, "Scale", lambda: spec()["replicas"] == 2))
    plane.wait_ready(["placement-serve"])

    cluster.commit("Unrelated change")
    plane.set("services.placement.extraConfig.DEFAULT.debug", True)
    elapsed = land_among_unrelated_commits(plane, "Log more", lambda: spec()["template"] != old_template)
    figure("log level, default flags", elapsed)
    cluster.restart_flux(RECOMMENDED_FLAGS)
    plane.wait_ready()
    assert jobs() == before


def test_an_upgrade_under_load_fails_no_request(cloud, stored, figure):
    stored["credential"] = cloud.store_credential("kept")
    stories.upgrade_under_load(cloud, figure, ["keystone", "placement"])
    assert providers(cloud) == ["kept"]


def test_the_trust_flush_removes_an_expired_trust(plane, cloud):
    token = cloud.token()
    user = cloud.validate(token)["user"]["id"]
    trust = {"trust": {"trustor_user_id": user, "trustee_user_id": user, "impersonation": False}}
    cloud.json("POST", url("keystone", "/v3/OS-TRUST/trusts"), token, trust)
    plane.set("services.keystone.trustFlush.retentionDays", 7)
    plane.land("Keep trusts for a week")
    expired = "expires_at = '2020-01-01', expires_at_int = 1577836800000000"
    stories.assert_task_removes(plane, "keystone-trust-flush", "keystone.trust", "1", expired)


def test_doubled_and_retried_rotations_lose_nothing(cluster, plane, cloud, stored):
    token, pods = cloud.token(), plane.serving()
    # Sealed, OpenBao fails the first Job after it has published, and the Job's retry must not rotate again.
    cluster.vault.seal()
    jobs = [plane.start_task("keystone-fernet-rotate")]
    cluster.wait_for(lambda: "KeyBackupFailed" in "".join(plane.messages(jobs[0])), 90, "the backup to fail")
    cluster.vault.unseal()
    jobs += [plane.start_task(f"keystone-{kind}-rotate") for kind in ("fernet", "credential", "credential")]

    # A CronJob keeps its failed Jobs, but only its last successful one.
    def all_succeeded():
        return all(is_true(found_job, "Complete") for job in jobs if (found_job := cluster.find("Job", job, NAMESPACE)))

    cluster.wait_for(all_succeeded, 240, "the rotations")
    assert sorted(plane.secret("keystone-fernet-keys")) == ["0", "2", "3", "4"]
    assert sorted(plane.secret("keystone-credential-keys")) == ["0", "3", "4"]
    assert cloud.validate(token)["user"]["name"] == "admin"
    assert cloud.credential(stored["credential"]) == "kept"
    assert plane.serving() == pods


def assert_changes_land(plane, replicas, suspend):
    plane.set("services.keystone.fernet.suspend", suspend)
    scale(plane, replicas)
    plane.wait_ready(["placement-serve"])
    plane.cluster.wait_for(
        lambda: plane.get("CronJob", "keystone-fernet-rotate")["spec"]["suspend"] == suspend, 200, "the pause"
    )
    assert len(plane.serving("placement")) == replicas


def test_with_keystone_down_scaling_placement_and_pausing_rotation_still_land(cluster, plane):
    breakage = """[{op: replace, path: /spec/strategy, value: {type: Recreate}},
                   {op: replace, path: /spec/template/spec/containers/0/command, value: [sleep, "3600"]},
                   {op: replace, path: /spec/template/spec/terminationGracePeriodSeconds, value: 6}]"""
    plane.control("patches", [{"target": {"kind": "Deployment", "name": f"{NAME}-keystone"}, "patch": breakage}])
    plane.commit("Break Keystone")
    cluster.wait_for(lambda: not plane.serving("keystone"), 120, "Keystone to go down")

    assert_changes_land(plane, 1, suspend=True)
    assert not plane.serving("keystone")
    plane.control("patches", None)
    plane.land("Mend Keystone")


def test_with_the_store_sealed_scaling_placement_and_pausing_rotation_still_land(cluster, plane):
    cluster.vault.seal()
    try:
        # ESO would notice at its next refresh.
        plane.kubectl("annotate", "externalsecrets,secretstores", "--all", "--overwrite", f"force-sync={time.time()}")
        cluster.wait_for(lambda: not is_true(plane.get("ExternalSecret", "placement-db-connection")), 90, "ESO to fail")
        plane.set("services.keystone.credentialKeys.suspend", True)
        assert_changes_land(plane, 2, suspend=False)
        assert plane.get("CronJob", "keystone-credential-rotate")["spec"]["suspend"]
        assert not is_true(cluster.get("Kustomization", f"{NAMESPACE}-placement-base", FLUX))
    finally:
        cluster.vault.unseal()
    plane.kubectl("annotate", "externalsecrets,secretstores", "--all", "--overwrite", f"force-sync={time.time()}")
    plane.wait_ready()


def test_the_runbook_returns_to_the_old_release_from_the_gating_backups(plane, cloud, stored):
    cloud.openstack("resource", "provider", "create", "since the dump")
    stories.return_by_the_runbook(plane)

    # The dump's credential is under a key that two rotations have since dropped, and that only OpenBao still had.
    assert len(plane.secret("keystone-credential-keys")) == 4
    assert cloud.credential(stored["credential"]) == "kept"
    # The dump was taken under load, so it may hold a provider of the client loop.
    assert [name for name in providers(cloud) if not name.startswith("load-")] == ["kept"]
