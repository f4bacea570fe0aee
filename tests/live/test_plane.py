"""The five core services together: install, Day 2, outages and disaster."""

import os
import threading
import time

import pytest

from testbed import is_true

from .cloud import Cloud, call, url
from .plane import BACKUP, FLUX, NAME, NAMESPACE, RECOMMENDED_FLAGS, Plane, published
from .scripts import scripts

S3 = {"endpoint": "http://s3.shared-services.svc:8333", "bucket": "images", "credentialsSecretRef": {"name": "s3"}}
SERVICES = {
    "keystone": published("keystone"),
    "placement": published("placement"),
    "glance": {**published("glance"), "backends": [{"name": "main", "type": "S3", "isDefault": True, "s3": S3}]},
    "barbican": {**published("barbican"), "secretStore": {"dedicated": {}}},
    "horizon": published("horizon"),
}
WITH_SCHEMA = ["keystone", "placement", "glance", "barbican"]
# Passwords that someone seeded, with all that a URL, alembic or oslo.config could misread.
SEEDED = {
    **{f"openstack/{service}/{NAMESPACE}/{NAME}/db": "p@ s/:%+$x#" for service in WITH_SCHEMA},
    f"openstack/keystone/{NAMESPACE}/{NAME}-glance/service-accounts/credentials": "pa$word",
    f"bootstrap/{NAMESPACE}/{NAME}-keystone/admin": 'a"d $(m) ${i}n: #',
}
IMAGE = os.urandom(3 << 20)


@pytest.fixture(scope="module")
def plane(cluster):
    return Plane(cluster, dict(SERVICES), {"backup": BACKUP})


@pytest.fixture(scope="module")
def cloud(plane):
    return Cloud(plane)


@pytest.fixture(scope="module")
def stored():
    """What the first test puts into the cloud, which every later change must keep."""
    return {}


@pytest.fixture
def assert_intact(cloud, stored, tmp_path):
    def check():
        cloud.openstack("image", "save", "--file", tmp_path / "saved", "kept")
        assert (tmp_path / "saved").read_bytes() == IMAGE
        assert cloud.openstack("secret", "get", "--payload", "-f", "json", stored["secret"])["Payload"] == "swordfish"
        assert [it["name"] for it in cloud.openstack("resource", "provider", "list", "-f", "json")] == ["kept"]
        assert cloud.credential(stored["credential"]) == "kept"

    return check


def test_an_empty_cluster_converges_unattended(cluster, plane, figure):
    for path, password in SEEDED.items():
        cluster.vault.request("POST", f"kv-v2/data/{path}", {"data": {"password": password}})
    for bucket in ("images", "backups"):
        cluster.s3.create_bucket(bucket)
    plane.install()
    plane.wait_ready(seconds=600)
    figure("install", plane.elapsed)

    assert plane.secret("placement-db-credentials")["password"] == "p@ s/:%+$x#"
    assert plane.secret("glance-credentials")["password"] == "pa$word"


def test_the_real_client_uses_every_service_through_the_gateway(cluster, cloud, stored, assert_intact, tmp_path):
    catalog = {
        row["Type"]: {it["interface"] for it in row["Endpoints"]}
        for row in cloud.openstack("catalog", "list", "-f", "json")
    }
    both = {"internal", "public"}
    assert catalog == {"identity": both | {"admin"}, "image": both, "placement": both, "key-manager": both}

    (tmp_path / "image").write_bytes(IMAGE)
    image = cloud.openstack("image", "create", "--file", tmp_path / "image", "-f", "json", "kept")
    assert cluster.s3.get("images", image["id"]) == IMAGE
    cloud.openstack("resource", "provider", "create", "kept")
    stored["secret"] = cloud.openstack("secret", "store", "--payload", "swordfish", "-f", "json")["Secret href"]
    stored["credential"] = cloud.store_credential("kept")
    assert_intact()


def test_a_user_logs_in_to_horizon_and_sees_the_image(cluster, cloud, tmp_path):
    browser = [
        "curl",
        "-sS",
        "--fail",
        "--cacert",
        cluster.ca_file,
        "-L",
        "-b",
        tmp_path / "jar",
        "-c",
        tmp_path / "jar",
    ]
    login = url("horizon", "/auth/login/")
    token = cluster.run([*browser, login]).stdout.split('name="csrfmiddlewaretoken" value="')[1].split('"')[0]
    form = {"csrfmiddlewaretoken": token, "username": "admin", "password": cloud.password, "region": "default"}
    fields = [word for name, value in form.items() for word in ("--data-urlencode", f"{name}={value}")]

    assert "Sign Out" in cluster.run([*browser, "-e", login, *fields, f"{login}?next=/identity/"]).stdout
    images = cluster.run([*browser, "-H", "X-Requested-With: XMLHttpRequest", url("horizon", "/api/glance/images/")])
    assert '"name": "kept"' in images.stdout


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
    figure("scale applied, recommended flags", scale(plane, 3))
    plane.wait_ready()
    figure("scale ready, recommended flags", plane.elapsed)
    grown = plane.serving()
    assert (len(plane.serving("placement")), budget()) == (3, (1, None))
    assert pods.items() < grown.items()

    cluster.restart_flux()
    plane.reconcile()
    figure("scale applied, Flux's defaults", scale(plane, 1))
    plane.wait_ready(["placement-serve"])
    assert (len(plane.serving("placement")), budget()) == (1, (None, 1))
    assert plane.serving().items() < grown.items()

    (pod,) = [it for it in plane.pods("placement") if "deletionTimestamp" not in it["metadata"]]
    cluster.wait_for(
        lambda: plane.get("PodDisruptionBudget", "placement")["status"]["disruptionsAllowed"], 60, "the budget"
    )
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
    answer = cluster.api.request(
        "POST", f"/api/v1/namespaces/{NAMESPACE}/pods/{pod['metadata']['name']}/eviction", eviction
    )
    assert answer["status"] == "Success"


def test_a_scale_lands_on_default_flags_while_unrelated_commits_keep_arriving(cluster, plane, figure):
    done = threading.Event()

    def chatter():
        for number in range(10):
            if done.wait(20):
                return
            cluster.commit(f"Unrelated change {number}")

    others = threading.Thread(target=chatter)
    others.start()
    try:
        figure("scale applied, Flux's defaults, a commit every 20 s", scale(plane, 2))
        assert others.is_alive(), "the scale landed only after the commits had stopped"
    finally:
        done.set()
        others.join()
        cluster.restart_flux(RECOMMENDED_FLAGS)
    plane.set("sizing.placement", None)
    plane.land("Scale back")


def test_an_upgrade_under_load_fails_no_request(plane, cloud, assert_intact, figure):
    with cloud.under_load(scripts(cloud.token(), list(SERVICES)), pause=0.5) as load:
        plane.set("openStackRelease", "2026.2")
        figure("upgrade", plane.land("Upgrade", seconds=700))

    figure("requests during the upgrade", load["requests"])
    assert load["failures"] == []
    assert sum(load["requests"].values()) >= 1000
    assert {plane.status(service) for service in WITH_SCHEMA} == {("Idle", "2026.2")}
    assert_intact()


def test_every_maintenance_task_removes_an_aged_row(cluster, plane, cloud):
    aged = "deleted = 1, deleted_at = UTC_TIMESTAMP() - INTERVAL 100 DAY"
    token = cloud.token()
    image = cloud.json("POST", url("glance", "/v2/images"), token, {"name": "aged", "colour": "grey"})["id"]
    cloud.json("DELETE", url("glance", f"/v2/images/{image}"), token)
    secret = cloud.json("POST", url("barbican", "/v1/secrets"), token, {"name": "aged"})["secret_ref"]
    cloud.json("DELETE", secret, token)
    user = cloud.validate(token)["user"]["id"]
    trust = {"trust": {"trustor_user_id": user, "trustee_user_id": user, "impersonation": False}}
    cloud.json("POST", url("keystone", "/v3/OS-TRUST/trusts"), token, trust)
    tasks = {
        "glance-db-purge": ("glance.image_properties", aged, "name = 'colour'"),
        "barbican-db-clean": ("barbican.secrets", aged, "name = 'aged'"),
        "keystone-trust-flush": ("keystone.trust", "expires_at = '2020-01-01', expires_at_int = 1577836800000000", "1"),
    }
    rendered = {it["metadata"]["name"].removeprefix(f"{NAME}-") for it in cluster.items("CronJob", NAMESPACE)}
    assert rendered == {*tasks, "keystone-fernet-rotate", "keystone-credential-rotate"}

    for task, (table, ageing, row) in tasks.items():
        cluster.sql(f"UPDATE {table} SET {ageing} WHERE {row}")
        assert cluster.sql(f"SELECT COUNT(*) FROM {table} WHERE {row}") == [(1,)]
        plane.run_task(task)
        assert cluster.sql(f"SELECT COUNT(*) FROM {table} WHERE {row}") == [(0,)], task


def test_doubled_and_retried_rotations_lose_nothing(cluster, plane, cloud, stored):
    token, pods = cloud.token(), plane.serving()
    # Sealed, OpenBao fails the first Job after it has published, and the Job's retry must not rotate again.
    cluster.vault.seal()
    jobs = [plane.start_task("keystone-fernet-rotate")]
    cluster.wait_for(lambda: "KeyBackupFailed" in "".join(plane.messages(jobs[0])), 90, "the backup to fail")
    cluster.vault.unseal()
    jobs += [plane.start_task(f"keystone-{kind}-rotate") for kind in ("fernet", "credential", "credential")]

    assert [plane.finish(job)[0] for job in jobs] == [True] * 4
    assert sorted(plane.secret("keystone-fernet-keys")) == ["0", "2", "3", "4"]
    assert sorted(plane.secret("keystone-credential-keys")) == ["0", "3", "4"]
    assert cloud.validate(token)["user"]["name"] == "admin"
    assert cloud.credential(stored["credential"]) == "kept"
    assert plane.serving() == pods


def test_with_s3_down_uploads_fail_and_glance_stays_ready(cluster, plane, cloud):
    token, pods = cloud.token(), plane.serving("glance")
    image = cloud.json("POST", url("glance", "/v2/images"), token, {"disk_format": "raw", "container_format": "bare"})[
        "id"
    ]
    cluster.s3.stop()
    try:
        upload = call(
            "PUT", url("glance", f"/v2/images/{image}/file"), token, "data", Content_Type="application/octet-stream"
        )
        assert cloud.send(upload)["status"] >= 500
        assert cloud.json("GET", url("glance", f"/v2/images/{image}"), token)["status"] != "active"
        assert plane.serving("glance") == pods
    finally:
        cluster.s3.start()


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

    assert_changes_land(plane, 2, suspend=True)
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
        assert_changes_land(plane, 1, suspend=False)
        assert plane.get("CronJob", "keystone-credential-rotate")["spec"]["suspend"]
        assert not is_true(cluster.get("Kustomization", f"{NAMESPACE}-placement-base", FLUX))
    finally:
        cluster.vault.unseal()
    plane.kubectl("annotate", "externalsecrets,secretstores", "--all", "--overwrite", f"force-sync={time.time()}")
    plane.wait_ready()


def test_a_removed_glance_keeps_its_database_and_finds_its_images_again(cluster, plane, cloud, assert_intact):
    plane.set("services.glance", None)
    plane.land("Remove Glance")
    cluster.wait_for(
        lambda: not plane.pods("glance") and len(cluster.items("Kustomization", FLUX, "forgec.dev/plane")) == 23,
        120,
        "the prune",
    )
    cluster.wait_for(
        lambda: not cluster.sql("SELECT id FROM keystone.service WHERE type = 'image'"), 60, "the catalog row to go"
    )
    assert cluster.sql("SELECT COUNT(*) FROM glance.images WHERE name = 'kept'") == [(1,)]

    plane.set("services.glance", SERVICES["glance"])
    plane.land("Add Glance again")
    assert_intact()


def test_after_losing_all_but_the_database_and_openbao_the_same_commit_brings_everything_back(
    cluster, plane, cloud, assert_intact, figure
):
    def secrets():
        names = [it["metadata"]["name"] for it in cluster.items("Secret", NAMESPACE)]
        # These are issued anew, and nothing that is stored depends on them.
        lasting = [name for name in names if "-tls" not in name and "-approle" not in name]
        return {name: cluster.secret(name, NAMESPACE) for name in lasting}

    before, token = secrets(), cloud.token()
    lose_the_cluster(cluster, plane)
    plane.install()
    plane.wait_ready(seconds=600)
    figure("recovery", plane.elapsed)

    assert secrets() == before
    assert cloud.validate(token)["user"]["name"] == "admin"
    assert_intact()


def lose_the_cluster(cluster, plane):
    """A lost cluster runs no finalizer, so here none may reach the database or Keystone."""
    stages = cluster.items("Kustomization", FLUX)
    for stage in stages:
        cluster.api.patch(stage, {"spec": {"suspend": True}})
    cluster.kubectl("-n", FLUX, "delete", "kustomizations", "--all")
    plane.kubectl("delete", "deployments,services", "-l", "app.kubernetes.io/name=keystone", "--cascade=foreground")
    cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false")
    korc = [
        f"{kind}.openstack.k-orc.cloud"
        for kind in ("Domain", "Project", "User", "Role", "RoleAssignment", "Service", "Endpoint")
    ]
    sql = [f"{kind}.k8s.mariadb.com" for kind in ("Database", "User", "Grant")]

    def gone():
        for kind in ("Secret", "PushSecret", "GeneratorState", *korc, *sql):
            for each in cluster.items(kind, NAMESPACE):
                if "deletionTimestamp" in each["metadata"]:
                    cluster.api.patch(each, {"metadata": {"finalizers": None}})
        return cluster.find("Namespace", NAMESPACE) is None

    cluster.wait_for(gone, 200, "the namespace to go")


def test_the_runbook_returns_to_the_old_release_from_the_gating_backups(plane, cloud, stored, assert_intact):
    for service in WITH_SCHEMA:
        plane.restore(service, plane.dumps(service, "2026.2")[0])
    plane.set("openStackRelease", "2026.1")
    plane.control("upgrade.rollback", {"from": "2026.2", "to": "2026.1"})
    plane.land("Return to 2026.1", seconds=700)

    assert {plane.status(service) for service in WITH_SCHEMA} == {("Idle", "2026.1")}
    # The dump's credential is under a key that two rotations have since dropped, and that only OpenBao still had.
    assert len(plane.secret("keystone-credential-keys")) == 4
    assert_intact()
