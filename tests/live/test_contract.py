"""What a CobaltCore user brings along: TLS, a service in its own namespace, LDAP, adoption, a standalone Keystone."""

import json
import os

import pytest
import yaml

from testbed import Cluster, is_true, ldap
from testbed.objects import make

from .cloud import Cloud, call, url
from .plane import NAME, NAMESPACE, RECOMMENDED_FLAGS, Plane, published

KEYSTONE_API = "keystone.openstack.c5c3.io/v1alpha1"
OWN = "placement"
# The test CA signs everything, so the client certificate's Secret has the server's CA too.
CLIENT = {"name": f"{NAME}-keystone-db-client"}
TLS = {"mode": "verify-full", "caBundleSecretRef": CLIENT, "clientCertSecretRef": CLIENT}


@pytest.fixture(scope="class")
def cluster():
    """Each class is one story, so that two Keystones never run at once."""
    if os.environ.get("FORGEC_ATTACH"):
        yield Cluster.attach()
    else:
        with Cluster(RECOMMENDED_FLAGS) as started:
            yield started


@pytest.fixture(scope="class")
def cloud(plane):
    return Cloud(plane)


@pytest.fixture(scope="class", autouse=True)
def the_plan_was_true(plane):
    yield
    assert not [(message, faults) for message, faults in plane.predictions if faults]


def give(cluster, name, **data):
    cluster.apply(make("v1", "Secret", name, NAMESPACE, stringData=data))


def login(cloud, user, domain, password):
    identity = {"methods": ["password"], "password": {"user": {"name": user, "domain": domain, "password": password}}}
    return cloud.send(call("POST", url("keystone", "/v3/auth/tokens"), body={"auth": {"identity": identity}}))


class TestPlane:
    @pytest.fixture(scope="class")
    def plane(self, cluster):
        plane = Plane(cluster, {"keystone": published("keystone")})
        plane.set("infrastructure.database.tls", TLS)
        plane.set("regionDescription", "It's $(here)")
        return plane

    def test_the_api_and_the_jobs_reach_a_database_that_demands_tls(self, cluster, plane, cloud, figure):
        plane.install()
        plane.wait_ready()
        figure("install with TLS", plane.elapsed)

        assert cluster.sql("SELECT @@require_secure_transport") == [(1,)]
        region = cloud.json("GET", url("keystone", "/v3/regions/RegionOne"), cloud.token())["region"]
        assert region["description"] == "It's $(here)"
        plane.run_task("keystone-trust-flush")
        plane.run_task("keystone-credential-rotate")

    def test_a_user_of_a_directory_logs_in(self, cluster, plane, cloud):
        ldap.start(cluster.api, {"ada": "engine"})
        give(cluster, "bind", username=ldap.READER, password=ldap.READER_PASSWORD)
        directory = {"url": ldap.URL, "suffix": ldap.SUFFIX, "bindCredentialsSecretRef": {"name": "bind"}}
        directory["users"] = {"treeDN": ldap.PEOPLE, "nameAttribute": "uid"}
        spec = {"keystoneRef": {"name": f"{NAME}-keystone"}, "type": "LDAP", "domain": {"name": "staff"}}
        plane.documents = [make(KEYSTONE_API, "KeystoneIdentityBackend", "staff", spec={**spec, "ldap": directory})]
        plane.land("Add the directory")

        answer = login(cloud, "ada", {"name": "staff"}, "engine")
        assert answer["status"] == 201, answer
        assert json.loads(answer["text"])["token"]["user"]["domain"]["name"] == "staff"
        assert login(cloud, "ada", {"name": "staff"}, "wrong")["status"] == 401
        assert cloud.validate(cloud.token())["user"]["name"] == "admin"

    def test_a_database_without_a_record_is_refused_until_it_is_adopted(self, cluster, plane, cloud):
        credential, pods = cloud.store_credential("from before the adoption"), plane.serving()
        cluster.sql("DROP TABLE keystone.forgec_release")
        plane.control("upgrade.services.keystone.rerun", 1)
        plane.commit("Meet tables without a record")
        plane.wait_status("keystone", reason="AdoptionRequired")
        assert plane.serving() == pods

        plane.control("upgrade.services.keystone.adopt", "2026.1")
        plane.land("Adopt")
        assert plane.status("keystone") == ("Idle", "2026.1")
        assert cloud.credential(credential) == "from before the adoption"

    def test_a_service_in_its_own_namespace_validates_tokens_without_the_administrators_password(
        self, cluster, plane, cloud, figure
    ):
        own = {"namespace": {"name": OWN}, "dedicatedBackingServices": {"database": {}}}
        plane.set("services.placement", {**published("placement"), **own})
        figure("a service in its own namespace", plane.land("Add Placement", seconds=600))

        providers = cloud.json("GET", url("placement", "/resource_providers"), cloud.token())
        assert providers == {"resource_providers": []}
        assert is_true(cluster.get("MariaDB", f"{NAME}-placement-db", OWN))
        assert cluster.get("Deployment", f"{NAME}-placement", OWN)["status"]["readyReplicas"] == 1
        values = [cluster.secret(it["metadata"]["name"], OWN).values() for it in cluster.items("Secret", OWN)]
        password = cloud.password
        assert values
        assert not any(password in value for secret in values for value in secret)


class Standalone(Plane):
    """Writes `keystone` in place of the ControlPlane, under the name that a plane's Keystone has."""

    def __init__(self, cluster):
        super().__init__(cluster, {})
        self.keystone = {
            "image": {"repository": "ghcr.io/c5c3/keystone", "tag": "2026.1", "pullPolicy": "Never"},
            "deployment": {"replicas": 1},
            "uwsgi": {"processes": 1},
            "database": {"clusterRef": {"name": "sql"}, "database": "keystone", "secretRef": {"name": "login"}},
            "cache": {"clusterRef": {"name": "cache"}},
            "bootstrap": {"adminPasswordSecretRef": {"name": "admin"}, "publicEndpoint": url("keystone", "/v3")},
            "gateway": published("keystone")["gateway"],
        }

    def forgec(self, *arguments):
        document = make(KEYSTONE_API, "Keystone", f"{NAME}-keystone", NAMESPACE, spec=self.keystone)
        (self.folder / "plane.yaml").write_text(yaml.safe_dump(document))
        return super().forgec(*arguments)


class TestStandalone:
    @pytest.fixture(scope="class")
    def plane(self, cluster):
        return Standalone(cluster)

    def test_it_installs_on_servers_that_exist_with_the_passwords_that_it_is_given(self, cluster, plane, cloud):
        cluster.apply(
            make("v1", "Namespace", NAMESPACE),
            make("k8s.mariadb.com/v1alpha1", "MariaDB", "sql", NAMESPACE, spec={"storage": {"size": "512Mi"}}),
            make("memcached.c5c3.io/v1beta1", "Memcached", "cache", NAMESPACE, spec={"replicas": 1}),
        )
        give(cluster, "login", password="for the database")
        give(cluster, "admin", password="for the administrator")
        plane.install()
        plane.wait_ready()

        assert login(cloud, "admin", {"id": "default"}, "for the administrator")["status"] == 201
        assert plane.secret("keystone-db-credentials")["password"] == "for the database"

    def test_its_tag_upgrades_it_and_its_rotation_can_be_paused(self, plane, cloud, figure):
        token = cloud.token()
        plane.keystone["image"]["tag"] = "2026.2"
        plane.keystone["fernet"] = {"suspend": True}
        figure("standalone upgrade", plane.land("Upgrade"))

        assert plane.status("keystone") == ("Idle", "2026.2")
        assert plane.get("CronJob", "keystone-fernet-rotate")["spec"]["suspend"] is True
        assert cloud.validate(token)["user"]["name"] == "admin"
