"""The steps that each group of services goes through."""

import sys
from collections.abc import Callable

from testbed import Cluster, Object, node

from . import nova_neighbours
from .cloud import Cloud, url
from .plane import FLUX, NAME, NAMESPACE, Plane, published
from .scripts import scripts

Figure = Callable[[str, object], None]

# All that SQL, a URL, alembic or oslo.config could misread.
DATABASE_PASSWORD, ACCOUNT_PASSWORD, ADMIN_PASSWORD = "p@ s/:%+$x#'\\", "pa$word", 'a"d $(m) ${i}n: #'
AGED = "deleted_at = UTC_TIMESTAMP() - INTERVAL 100 DAY"
S3 = {"endpoint": "http://s3.shared-services.svc:8333", "bucket": "images", "credentialsSecretRef": {"name": "s3"}}
GLANCE = {**published("glance"), "backends": [{"name": "main", "type": "S3", "isDefault": True, "s3": S3}]}
NONE = "00000000-0000-4000-8000-000000000000"
AMPHORA = {
    **dict.fromkeys(("flavorID", "imageOwnerID", "networkID", "securityGroupID"), NONE),
    "healthManagers": ["10.99.0.1:5555"],
    "certificatesSecretRef": {"name": "certificates"},
}
AMPHORA_CERTIFICATES = dict.fromkeys(("server-ca.crt", "server-ca.key", "client-ca.crt", "client.pem"), "-")


def install(plane: Plane, figure: Figure, subject: str, seconds: float = 900) -> None:
    """From an empty cluster, where someone has put awkward passwords into OpenBao for `subject`."""
    seeded = {
        f"openstack/keystone/{NAMESPACE}/{NAME}/db": DATABASE_PASSWORD,
        f"openstack/{subject}/{NAMESPACE}/{NAME}/db": DATABASE_PASSWORD,
        f"openstack/keystone/{NAMESPACE}/{NAME}-{subject}/service-accounts/credentials": ACCOUNT_PASSWORD,
        f"bootstrap/{NAMESPACE}/{NAME}-keystone/admin": ADMIN_PASSWORD,
    }
    for path, password in seeded.items():
        plane.cluster.vault.request("POST", f"kv-v2/data/{path}", {"data": {"password": password}})
    for bucket in ("images", "backups"):
        plane.cluster.s3.create_bucket(bucket)
    plane.install()
    plane.wait_ready(seconds=seconds)
    figure("install", plane.elapsed)

    assert plane.secret(f"{subject}-db-credentials")["password"] == DATABASE_PASSWORD
    assert plane.secret(f"{subject}-credentials")["password"] == ACCOUNT_PASSWORD
    assert Cloud(plane).password == ADMIN_PASSWORD


def upgrade_under_load(
    cloud: Cloud, figure: Figure, services: list[str], pause: float = 0.2, seconds: float = 1000
) -> None:
    plane = cloud.plane
    with cloud.under_load(scripts(cloud, services), pause=pause) as load:
        plane.set("openStackRelease", "2026.2")
        figure("upgrade", plane.land("Upgrade", seconds=seconds))

    figure("requests during the upgrade", load["requests"])
    assert load["failures"] == []
    assert sum(load["requests"].values()) >= 1000
    assert set(plane.statuses().values()) == {("Idle", "2026.2")}


def assert_task_removes(plane: Plane, task: str, table: str, row: str, ageing: str = AGED) -> None:
    plane.cluster.sql(f"UPDATE {table} SET {ageing} WHERE {row}")
    assert plane.cluster.sql(f"SELECT COUNT(*) FROM {table} WHERE {row}") == [(1,)]
    plane.run_task(task)
    assert plane.cluster.sql(f"SELECT COUNT(*) FROM {table} WHERE {row}") == [(0,)]


def nova_plane(cluster: Cluster, *stood_in_for: str) -> Plane:
    node.start_daemon("nova-neighbours", [sys.executable, "-I", nova_neighbours.__file__])
    extra = {name: {"endpoint_override": nova_neighbours.URLS[name]} for name in stood_in_for}
    nova = {**published("nova"), "extraConfig": extra}
    plane = Plane(cluster, {"keystone": published("keystone"), "nova": nova})
    plane.leave_out(*stood_in_for)
    plane.set("infrastructure.messaging", {})
    return plane


def boot(cloud: Cloud, name: str) -> Object:
    """A new server, once its build has ended in one way or the other."""
    token, servers = cloud.token(), url("nova", "/v2.1/servers")
    cloud.openstack("flavor", "create", f"--id={name}", "--ram=64", "--disk=1", name)
    server = {"name": name, "flavorRef": name, "imageRef": nova_neighbours.IMAGE, "networks": "none"}
    made = cloud.json("POST", servers, token, {"server": server}, OpenStack_API_Version="compute 2.37")["server"]["id"]

    def built() -> Object | None:
        found = cloud.json("GET", f"{servers}/{made}", token)["server"]
        return None if found["status"] == "BUILD" else found

    return cloud.cluster.wait_for(built, 120, "the build")


def return_by_the_runbook(plane: Plane) -> None:
    plane.control(
        "restore.services", {service: {"dump": plane.dumps(service, "2026.2")[0]} for service in plane.statuses()}
    )
    plane.set("openStackRelease", "2026.1")
    plane.control("upgrade.rollback", {"from": "2026.2", "to": "2026.1"})
    plane.land("Return to 2026.1", seconds=700)
    assert set(plane.statuses().values()) == {("Idle", "2026.1")}


def recover_from_disaster(cloud: Cloud, figure: Figure) -> None:
    """Lose all but the databases and OpenBao, and point Flux at the same commit."""
    plane, cluster = cloud.plane, cloud.cluster

    def secrets() -> dict[str, dict[str, str]]:
        names = [secret["metadata"]["name"] for secret in cluster.items("Secret", NAMESPACE)]
        # These are issued anew, and nothing that is stored depends on them.
        lasting = [name for name in names if "-tls" not in name and "-approle" not in name]
        return {name: cluster.secret(name, NAMESPACE) for name in lasting}

    before, token, credential = secrets(), cloud.token(), cloud.store_credential("kept")
    lose_the_cluster(cluster, plane)
    plane.install()
    plane.wait_ready(seconds=600)
    figure("recovery", plane.elapsed)

    assert secrets() == before
    assert cloud.validate(token)["user"]["name"] == "admin"
    assert cloud.credential(credential) == "kept"


def lose_the_cluster(cluster: Cluster, plane: Plane) -> None:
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

    def gone() -> bool:
        for kind in ("Secret", "PushSecret", "GeneratorState", *korc, *sql):
            for each in cluster.items(kind, NAMESPACE):
                if "deletionTimestamp" in each["metadata"]:
                    cluster.api.patch(each, {"metadata": {"finalizers": None}})
        return cluster.find("Namespace", NAMESPACE) is None

    cluster.wait_for(gone, 200, "the namespace to go")
