"""Keystone and Heat, with a real RabbitMQ."""

import pytest

from . import stories
from .plane import Plane, published

# The handle makes Heat create a project and a user in its own domain.
TEMPLATE = {
    "heat_template_version": "wallaby",
    "resources": {"word": {"type": "OS::Heat::RandomString"}, "handle": {"type": "OS::Heat::WaitConditionHandle"}},
    "outputs": {"word": {"value": {"get_attr": ["word", "value"]}}},
}


@pytest.fixture(scope="module")
def plane(cluster):
    plane = Plane(cluster, {name: published(name) for name in ("keystone", "heat")})
    plane.set("infrastructure.messaging", {})
    return plane


def settled(cloud, stack):
    def show():
        found = cloud.json("GET", stack, cloud.token())["stack"]
        return None if found["stack_status"].endswith("IN_PROGRESS") else found

    return cloud.cluster.wait_for(show, 120, "the stack", interval=2)


def test_an_empty_cluster_converges_and_builds_a_stack_with_a_user_of_its_own(plane, cloud, stored, figure):
    stories.install(plane, figure, "heat")

    stacks = cloud.endpoint("orchestration") + "/stacks"
    made = cloud.json("POST", stacks, cloud.token(), {"stack_name": "kept", "template": TEMPLATE})
    stored["url"] = f"{stacks}/kept/{made['stack']['id']}"
    stored["stack"] = settled(cloud, stored["url"])
    assert stored["stack"]["stack_status"] == "CREATE_COMPLETE", stored["stack"]
    assert len(cloud.openstack("user", "list", "--domain=heat", "-f", "json")) == 2


def test_an_upgrade_under_load_fails_no_request_and_the_stack_can_still_be_decrypted(cloud, stored, figure):
    stories.upgrade_under_load(cloud, figure, ["keystone", "heat"])

    assert len(stored["stack"]["outputs"][0]["output_value"]) == 32
    assert settled(cloud, stored["url"])["outputs"] == stored["stack"]["outputs"]


def test_a_deleted_stack_takes_its_user_along_and_is_purged(plane, cloud, stored):
    cloud.json("DELETE", stored["url"], cloud.token())
    row = "name = 'kept' AND action = 'DELETE' AND status = 'COMPLETE' AND deleted_at IS NOT NULL"
    cloud.cluster.wait_for(lambda: cloud.cluster.sql(f"SELECT id FROM heat.stack WHERE {row}"), 120, "the deletion")

    assert [user["Name"] for user in cloud.openstack("user", "list", "--domain=heat", "-f", "json")] == [
        "heat-stack-admin"
    ]
    stories.assert_task_removes(plane, "heat-db-purge", "heat.stack", row)
