"""Keystone and Octavia, with a real RabbitMQ. Nova, Neutron and Glance are absent, so no load balancer is built."""

import pytest

from . import stories
from .plane import NAME, Plane, published


@pytest.fixture(scope="module")
def plane(cluster):
    octavia = {**published("octavia"), "amphora": stories.AMPHORA, "housekeeping": {"intervalSeconds": 2}}
    plane = Plane(cluster, {"keystone": published("keystone"), "octavia": octavia})
    plane.leave_out("nova", "neutron", "glance")
    plane.set("infrastructure.messaging", {})
    plane.given["certificates"] = stories.AMPHORA_CERTIFICATES
    return plane


def test_an_empty_cluster_converges_and_the_api_answers_only_with_a_token(plane, cloud, figure):
    stories.install(plane, figure, "octavia")

    balancers = cloud.endpoint("load-balancer") + "/v2/lbaas/loadbalancers"
    assert cloud.json("GET", balancers, cloud.token())["loadbalancers"] == []
    assert cloud.send({"method": "GET", "url": balancers, "headers": {}, "body": None})["status"] == 401
    providers = cloud.json("GET", balancers.replace("loadbalancers", "providers"), cloud.token())["providers"]
    assert [provider["name"] for provider in providers] == ["amphora"]
    # Its workers are children, so their failure restarts no container.
    assert "ERROR" not in plane.kubectl("logs", f"deploy/{NAME}-octavia-worker")


def test_the_housekeeper_removes_an_aged_row_and_no_other(cluster, plane):
    for name, days in (("aged", 100), ("recent", 1)):
        cluster.sql(
            "INSERT INTO octavia.load_balancer (id, provisioning_status, operating_status, enabled, updated_at) "
            f"VALUES ('{name}', 'DELETED', 'OFFLINE', 0, UTC_TIMESTAMP() - INTERVAL {days} DAY)"
        )
    cluster.wait_for(lambda: cluster.sql("SELECT id FROM octavia.load_balancer") == [("recent",)], 60, "the sweep")
    assert list(plane.serving("octavia").values()) == [0, 0, 0, 0]


def test_an_upgrade_under_load_fails_no_request(plane, cloud, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "octavia"])
    assert list(plane.serving("octavia").values()) == [0, 0, 0, 0]
