"""What a CobaltCore user brings along: TLS, LDAP, a database to adopt, a service in its own namespace."""

import json

import pytest

from testbed import is_true, ldap
from testbed.objects import make

from .cloud import url
from .plane import KEYSTONE_API, NAME, Plane, published

OWN = "placement"
# The test CA signs everything, so the client certificate's Secret has the server's CA too.
CLIENT = {"name": f"{NAME}-keystone-db-client"}
TLS = {"mode": "verify-full", "caBundleSecretRef": CLIENT, "clientCertSecretRef": CLIENT}


@pytest.fixture(scope="module")
def plane(cluster):
    plane = Plane(cluster, {"keystone": published("keystone")})
    plane.set("infrastructure.database.tls", TLS)
    plane.set("regionDescription", "It's $(here)")
    return plane


def test_the_api_and_the_jobs_reach_a_database_that_demands_tls(cluster, plane, cloud, figure):
    plane.install()
    plane.wait_ready()
    figure("install with TLS", plane.elapsed)

    assert cluster.sql("SELECT @@require_secure_transport") == [(1,)]
    region = cloud.json("GET", url("keystone", "/v3/regions/RegionOne"), cloud.token())["region"]
    assert region["description"] == "It's $(here)"
    plane.run_task("keystone-trust-flush")
    plane.run_task("keystone-credential-rotate")


def test_a_user_of_a_directory_logs_in(cluster, plane, cloud):
    ldap.start(cluster.api, {"ada": "engine"})
    plane.give("bind", username=ldap.READER, password=ldap.READER_PASSWORD)
    directory = {"url": ldap.URL, "suffix": ldap.SUFFIX, "bindCredentialsSecretRef": {"name": "bind"}}
    directory["users"] = {"treeDN": ldap.PEOPLE, "nameAttribute": "uid"}
    spec = {"keystoneRef": {"name": f"{NAME}-keystone"}, "type": "LDAP", "domain": {"name": "staff"}}
    plane.documents = [make(KEYSTONE_API, "KeystoneIdentityBackend", "staff", spec={**spec, "ldap": directory})]
    plane.land("Add the directory")

    answer = cloud.log_in_as("ada", {"name": "staff"}, "engine")
    assert answer["status"] == 201, answer
    assert json.loads(answer["text"])["token"]["user"]["domain"]["name"] == "staff"
    assert cloud.log_in_as("ada", {"name": "staff"}, "wrong")["status"] == 401
    assert cloud.validate(cloud.token())["user"]["name"] == "admin"


def test_a_database_without_a_record_is_refused_until_it_is_adopted(cluster, plane, cloud):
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
    cluster, plane, cloud, figure
):
    own = {"namespace": {"name": OWN}, "dedicatedBackingServices": {"database": {}}}
    plane.set("services.placement", {**published("placement"), **own})
    figure("a service in its own namespace", plane.land("Add Placement", seconds=600))

    providers = cloud.json("GET", url("placement", "/resource_providers"), cloud.token())
    assert providers == {"resource_providers": []}
    assert is_true(cluster.get("MariaDB", f"{NAME}-placement-db", OWN))
    assert cluster.get("Deployment", f"{NAME}-placement", OWN)["status"]["readyReplicas"] == 1
    values = [cluster.secret(secret["metadata"]["name"], OWN).values() for secret in cluster.items("Secret", OWN)]
    password = cloud.password
    assert values
    assert not any(password in value for secret in values for value in secret)
