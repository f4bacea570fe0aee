"""A standalone Keystone, on a database that someone else made."""

import pytest
import yaml

from testbed import extras
from testbed.objects import make

from .cloud import url
from .plane import KEYSTONE_API, NAME, NAMESPACE, Plane, published


class Standalone(Plane):
    """Writes `keystone` in place of the ControlPlane, under the name that a plane's Keystone has."""

    def __init__(self, cluster):
        super().__init__(cluster, {})
        self.keystone = {
            "image": {"repository": "ghcr.io/c5c3/keystone", "tag": "2026.1", "pullPolicy": "Never"},
            "deployment": {"replicas": 1},
            "uwsgi": {"processes": 1},
            "database": {"clusterRef": {"name": "sql"}, "database": "keystone", "secretRef": {"name": "login"}},
            "cache": {"clusterRef": {"name": "cache"}, "replicas": 1},
            "bootstrap": {"adminPasswordSecretRef": {"name": "admin"}, "publicEndpoint": url("keystone", "/v3")},
            "gateway": published("keystone")["gateway"],
        }

    def forgec(self, *arguments):
        document = make(KEYSTONE_API, "Keystone", f"{NAME}-keystone", NAMESPACE, spec=self.keystone)
        (self.folder / "plane.yaml").write_text(yaml.safe_dump(document))
        return super().forgec(*arguments)


@pytest.fixture(scope="module")
def plane(cluster):
    return Standalone(cluster)


def test_it_installs_on_a_server_that_exists_with_the_passwords_that_it_is_given(cluster, plane, cloud):
    cluster.load_reference(extras.DEFAULT_MARIADB)
    cluster.apply(
        make("v1", "Namespace", NAMESPACE),
        make("k8s.mariadb.com/v1alpha1", "MariaDB", "sql", NAMESPACE, spec={"storage": {"size": "512Mi"}}),
    )
    plane.give("login", password="for the database")
    plane.give("admin", password="for the administrator")
    plane.install(pod_security="baseline")
    plane.wait_ready()

    assert cloud.log_in_as("admin", {"id": "default"}, "for the administrator")["status"] == 201
    assert plane.secret("keystone-db-credentials")["password"] == "for the database"


def test_its_tag_upgrades_it_and_its_rotation_can_be_paused(plane, cloud, figure):
    token = cloud.token()
    plane.keystone["image"]["tag"] = "2026.2"
    plane.keystone["fernet"] = {"suspend": True}
    figure("standalone upgrade", plane.land("Upgrade"))

    assert plane.status("keystone") == ("Idle", "2026.2")
    assert plane.get("CronJob", "keystone-fernet-rotate")["spec"]["suspend"] is True
    assert cloud.validate(token)["user"]["name"] == "admin"
