"""Database logins that OpenBao leases, and that the upgrade-runner rolls Keystone onto."""

import pytest

from .cloud import url
from .plane import NAME, Plane, published
from .scripts import scripts


@pytest.fixture(scope="module")
def plane(cluster):
    plane = Plane(cluster, {"keystone": published("keystone")})
    plane.use_runner()
    plane.install()
    plane.wait_ready()
    return plane


def logins(cluster):
    return {user for (user,) in cluster.sql("SELECT user FROM mysql.user WHERE user LIKE 'v-%'")}


def connected(cluster, cloud):
    """The logins that Keystone holds connections under, once it has answered a request."""
    cloud.json("GET", url("keystone", "/v3/projects"), cloud.token())
    rows = cluster.sql("SELECT DISTINCT user FROM information_schema.processlist WHERE db = 'keystone'")
    return {user for (user,) in rows}


def test_leased_logins_roll_over_twice_under_load(cluster, plane, cloud, figure):
    plane.set("infrastructure.database.credentialsMode", "Dynamic")
    plane.control("runner.databaseLease", "3m")
    with cloud.under_load(scripts(cloud, ["keystone"]), pause=0.1) as load:
        # No prediction: the first login may run out before Flux has finished.
        plane.commit("Lease the logins")
        plane.wait_ready()
        first = logins(cluster)
        assert first

        def rolled_twice():
            return plane.events("keystone").count("CredentialsChanged") >= 2 and not first & logins(cluster)

        cluster.wait_for(rolled_twice, 420, "two restarts, and the first login's end", interval=5)
        plane.kubectl("rollout", "status", f"deploy/{NAME}-keystone")

    figure("requests while logins rolled over", load["requests"])
    assert load["failures"] == []
    assert {user[:2] for user in connected(cluster, cloud)} == {"v-"}


def test_the_way_back_to_the_static_login(cluster, plane, cloud):
    plane.set("infrastructure.database.credentialsMode", None)
    plane.control("runner.databaseLease", None)
    plane.commit("Go back to the static login")
    plane.wait_ready()
    cluster.wait_for(lambda: len(plane.pods("keystone")) == 1, 60, "the old pod to go")

    assert connected(cluster, cloud) == {plane.secret("keystone-db-credentials")["username"]}
