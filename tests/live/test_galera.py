"""Three Galera members under the real mariadb-operator move to TLS, and get a new certificate, under load."""

import pytest

from testbed import operators

from . import issuer, members, stories
from .plane import NAMESPACE


@pytest.fixture(scope="module")
def plane(cluster):
    plane = members.plane_without_tls(cluster, operators.MARIADB, "keystone", "placement")
    plane.set("sizing.database.replicas", 3)
    return plane


def test_a_plane_without_tls_installs(plane, cloud, figure, stored):
    stories.install(plane, figure, "placement")
    stored["credential"] = cloud.store_credential("kept")


def assert_all_joined_at_the_first_try(cluster):
    pods = cluster.items("Pod", NAMESPACE, members.MARIADB)
    assert {container["restartCount"] for pod in pods for container in pod["status"]["containerStatuses"]} == {0}
    assert cluster.sql("SHOW STATUS LIKE 'wsrep_cluster_size'")[0][1] == "3"


def test_the_members_change_their_ca_and_fail_no_request(cluster, cloud, figure):
    old = members.ready(cluster, members.MARIADB)
    members.move_to(cloud, figure, "Offered")
    assert len(members.ready(cluster, members.MARIADB) - old) == 3, "every stage was ready before the members were"
    assert_all_joined_at_the_first_try(cluster)
    assert "socket.dynamic = false" in cluster.sql("SELECT @@wsrep_provider_options")[0][0]


@pytest.mark.parametrize("mode", ["Used", "Required"])
def test_the_clients_follow_and_fail_no_request(cloud, figure, mode):
    members.move_to(cloud, figure, mode)


def test_a_new_certificate_fails_no_request(cluster, plane, cloud, figure, stored):
    old = members.ready(cluster, members.MARIADB)
    with members.load(cloud) as result:
        plane.kubectl("delete", "secret", "openstack-db-tls")
        cluster.wait_for(lambda: cluster.api.find("Secret", "openstack-db-tls", NAMESPACE), 60, "the new certificate")
        # The operator looks at the certificate every five minutes, and when its object changes.
        plane.kubectl("annotate", "--overwrite", "mariadb", "openstack-db", f"renewed={min(old)}")
        members.wait_until_replaced(cluster, members.MARIADB, old)
    members.assert_none_failed(figure, "while the database got a new certificate", result)
    assert cloud.credential(stored["credential"]) == "kept"


def test_the_change_to_an_intermediate_ca_fails_no_request(cluster, plane, cloud, figure):
    old = members.ready(cluster, members.MARIADB)
    with members.load(cloud) as result:
        issuer.change(plane)
        plane.kubectl("annotate", "--overwrite", "mariadb", "openstack-db", f"renewed={min(old)}")
        members.wait_until_replaced(cluster, members.MARIADB, old)
    members.assert_none_failed(figure, "while the issuer changed", result)
    assert issuer.has_signed(plane, "openstack-db-tls")
    assert issuer.has_signed(plane, "cloud-keystone-tls")
    assert_all_joined_at_the_first_try(cluster)


def test_the_way_back_fails_no_request(cluster, plane, cloud, figure):
    old = members.ready(cluster, members.MARIADB)
    with members.load(cloud) as result:
        members.move_back(plane)
        members.wait_until_replaced(cluster, members.MARIADB, old)
    members.assert_none_failed(figure, "on the way back", result)
    assert_all_joined_at_the_first_try(cluster)
