"""A Galera cluster that has the operator's certificates takes the last step to TLS, as the manual describes it."""

import pytest

from live.plane import NAMESPACE
from testbed import is_true, operators

from .production import production

MEMBERS = "app.kubernetes.io/name=mariadb,app.kubernetes.io/instance=openstack-db"
# This is what the operator's script `migrate_galera_sst_ssl.sh` achieves.
ENCRYPT_TRANSFERS = r"""
printf '\n[sst]\nencrypt=3\ntca=/etc/pki/ca.crt\ntcert=/etc/pki/client.crt\ntkey=/etc/pki/client.key\n' \
  >> /etc/mysql/mariadb.conf.d/0-galera.cnf
"""
FLUSH = 'mariadb -u root -p"$MARIADB_ROOT_PASSWORD" -e "FLUSH LOCAL SSL"'


@pytest.fixture(scope="module")
def plane(cluster):
    assert operators.find(operators.MARIADB), "FORGEC_OPERATORS must name a folder that holds `mariadb-operator`"
    plane = production(cluster, ["keystone"])
    if not (plane.folder / "plane.yaml").exists():
        plane.set("sizing", {"profile": "Minimal", "database": {"replicas": 3}})
        plane.set("infrastructure", None)
        plane.settings = {"tls": {"mode": "Required"}}
    return plane


def test_the_members_change_their_ca_and_keep_their_data(cluster, plane, cloud, figure):
    plane.install()
    plane.wait_ready()
    credential = cloud.store_credential("kept")
    old = {member["metadata"]["uid"] for member in cluster.items("Pod", NAMESPACE, MEMBERS)}
    for member in cluster.items("Pod", NAMESPACE, MEMBERS):
        cluster.exec(member, "mariadb", "sh", "-c", ENCRYPT_TRANSFERS)
    plane.settings = {"confirmChanges": ["tls.full"]}
    plane.commit("Take the last step")

    def all_have_joined():
        members = cluster.items("Pod", NAMESPACE, MEMBERS)
        for member in members:
            if member["metadata"]["uid"] in old and is_true(member) and "deletionTimestamp" not in member["metadata"]:
                cluster.exec(member, "mariadb", "sh", "-c", f"{FLUSH} || true")
        return sum(member["metadata"]["uid"] not in old and is_true(member) for member in members) == 3

    cluster.wait_for(all_have_joined, 300, "the new members", interval=3)
    plane.wait_ready()
    figure("to Full", plane.elapsed)
    assert cluster.sql("SHOW STATUS LIKE 'wsrep_cluster_size'")[0][1] == "3"
    assert cloud.credential(credential) == "kept"
