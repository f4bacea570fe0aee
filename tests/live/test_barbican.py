"""Keystone, Barbican with an OpenBao of its own, and Horizon."""

import pytest

from . import stories
from .cloud import url
from .plane import Plane, published


@pytest.fixture(scope="module")
def plane(cluster):
    barbican = {**published("barbican"), "secretStore": {"dedicated": {}}}
    return Plane(cluster, {"keystone": published("keystone"), "barbican": barbican})


def payload(cloud, stored):
    return cloud.openstack("secret", "get", "--payload", "-f", "json", stored["secret"])["Payload"]


def assert_login_works(cluster, cloud, jar):
    browser = ["curl", "-sS", "--fail", "--cacert", cluster.ca_file, "-L", "-b", jar, "-c", jar]
    login = url("horizon", "/auth/login/")
    token = cluster.run([*browser, login]).stdout.split('name="csrfmiddlewaretoken" value="')[1].split('"')[0]
    form = {"csrfmiddlewaretoken": token, "username": "admin", "password": cloud.password, "region": "default"}
    fields = [word for name, value in form.items() for word in ("--data-urlencode", f"{name}={value}")]

    assert "Sign Out" in cluster.run([*browser, "-e", login, *fields, f"{login}?next=/identity/"]).stdout
    users = cluster.run([*browser, "-H", "X-Requested-With: XMLHttpRequest", url("horizon", "/api/keystone/users/")])
    assert '"name": "barbican"' in users.stdout


def test_an_empty_cluster_converges_and_the_client_stores_a_secret(plane, cloud, stored, figure):
    stories.install(plane, figure, "barbican")

    stored["secret"] = cloud.openstack("secret", "store", "--payload", "swordfish", "-f", "json")["Secret href"]
    assert payload(cloud, stored) == "swordfish"


def test_a_user_logs_in_to_a_horizon_that_was_added_later(cluster, plane, cloud, tmp_path):
    plane.set("services.horizon", published("horizon"))
    plane.land("Add Horizon")
    assert_login_works(cluster, cloud, tmp_path / "jar")


def test_an_upgrade_under_load_fails_no_request(cluster, cloud, stored, figure, tmp_path):
    stories.upgrade_under_load(cloud, figure, ["keystone", "barbican", "horizon"])
    assert payload(cloud, stored) == "swordfish"
    assert_login_works(cluster, cloud, tmp_path / "jar")


def test_the_clean_removes_an_aged_row(plane, cloud):
    token = cloud.token()
    cloud.json(
        "DELETE", cloud.json("POST", url("barbican", "/v1/secrets"), token, {"name": "aged"})["secret_ref"], token
    )
    stories.assert_task_removes(plane, "barbican-db-clean", "barbican.secrets", "name = 'aged'")


def test_after_a_disaster_the_same_commit_opens_the_same_secrets(cloud, stored, figure):
    stories.recover_from_disaster(cloud, figure)
    assert payload(cloud, stored) == "swordfish"
