"""A service whose data is encrypted under a key, on a database server that forgec does not manage."""

import pytest

from testbed import extras, is_true
from testbed.objects import make

from . import stories
from .ledger import Ledger, ledger_plane
from .plane import NAME, NAMESPACE

KEY_PATH = "openstack/ledger/encryption-key"
FROZEN_SECRET = f'secrets: [{{name: "{{{{ name }}}}-key", key: key, path: {KEY_PATH}, length: 32, frozen: true}}]\n'


@pytest.fixture(scope="module")
def plane(cluster):
    plane = ledger_plane(cluster, "flux")
    with (cluster.repo / "services/ledger/service.yaml").open("a") as descriptor:
        descriptor.write(FROZEN_SECRET)
    plane.control("backup", None)
    plane.set("infrastructure.database", {"host": "sql.elsewhere.svc", "secretRef": {"name": "login"}})
    plane.given["login"] = {"username": "ledger", "password": "of the user"}
    return plane


def stored_keys(cluster):
    return cluster.vault.request("LIST", "kv-v2/metadata/openstack/ledger")["data"]["keys"]


def test_a_first_install_generates_the_key(cluster, plane, stored):
    cluster.load_reference(extras.DEFAULT_MARIADB)
    cluster.apply(
        make("v1", "Namespace", "elsewhere"),
        make("k8s.mariadb.com/v1alpha1", "MariaDB", "sql", "elsewhere", spec={"storage": {"size": "512Mi"}}),
    )
    cluster.wait_for(lambda: is_true(cluster.get("MariaDB", "sql", "elsewhere")), 120, "the user's server")
    cluster.sql("CREATE DATABASE ledger; GRANT ALL ON ledger.* TO ledger IDENTIFIED BY 'of the user'")
    plane.install()
    plane.wait_ready()

    stored["key"] = cluster.vault.request("GET", f"kv-v2/data/{KEY_PATH}")["data"]["data"]
    assert len(stored["key"]["key"]) == 32
    assert plane.secret("ledger-key")["key"] == stored["key"]["key"]


def test_an_empty_openbao_stops_the_service_and_gets_no_key(cluster, plane):
    stories.lose_the_cluster(cluster, plane)
    cluster.vault.request("DELETE", f"kv-v2/metadata/{KEY_PATH}")
    # OpenBao cannot list a folder that is empty.
    cluster.vault.request("POST", "kv-v2/data/openstack/ledger/unrelated", {"data": {"a": "b"}})
    plane.install()

    def reason():
        status = cluster.find("ConfigMap", f"{NAME}-ledger-release", NAMESPACE) or {}
        return status.get("data", {}).get("reason")

    assert cluster.wait_for(reason, 200, "a reason") == "KeysLost"
    assert stored_keys(cluster) == ["unrelated"]
    assert plane.pods("ledger") == []


def test_the_service_starts_by_itself_once_openbao_has_the_key_again(cluster, plane, stored):
    cluster.vault.request("POST", f"kv-v2/data/{KEY_PATH}", {"data": stored["key"]})
    plane.wait_ready()

    assert plane.secret("ledger-key")["key"] == stored["key"]["key"]
    assert plane.status("ledger") == ("Idle", "2026.1")
    assert Ledger(plane).answer() == "v1 first"
