"""Three RabbitMQ nodes under the real cluster operator move to TLS, under load."""

import json
from base64 import b64encode

import pytest

from live import issuer, members, stories
from live.cloud import call
from live.plane import NAMESPACE
from testbed import operators

NODES = "app.kubernetes.io/name=openstack-rabbitmq"
LINKS = "[Protocol || Node <- nodes(), {ok, {_, _, _, Protocol, _}} <- [net_kernel:node_info(Node, address)]]."
QUEUE = "waiting"


@pytest.fixture(scope="module")
def plane(cluster):
    plane = members.plane_without_tls(cluster, operators.RABBITMQ, "keystone", "heat")
    plane.set("infrastructure.messaging", {})
    plane.set("sizing.messaging", {"replicas": 3, "resources": {"requests": {"cpu": "50m"}}})
    # The operator's webhook, which would choose an image, does not run here.
    plane.control("images.servers.messaging", "docker.io/library/rabbitmq:4.2")
    return plane


def link_protocols(plane):
    return plane.kubectl("exec", "openstack-rabbitmq-server-0", "--", "rabbitmqctl", "eval", LINKS).strip()


def manage(cloud, method, path, body):
    """Call the broker's management API."""
    login = cloud.plane.cluster.secret("openstack-rabbitmq-default-user", NAMESPACE)
    basic = b64encode(f"{login['username']}:{login['password']}".encode()).decode()
    address = f"http://openstack-rabbitmq.{NAMESPACE}.svc:15672/api/{path}"
    answer = cloud.send(call(method, address, body=body, Authorization=f"Basic {basic}"))
    assert answer["status"] < 300, answer
    return json.loads(answer["text"] or "null")


def test_a_plane_without_tls_installs(plane, cloud, figure):
    stories.install(plane, figure, "heat")
    assert link_protocols(plane) == "[tcp,tcp]"

    manage(cloud, "PUT", f"queues/%2F/{QUEUE}", {"durable": True, "arguments": {"x-queue-type": "quorum"}})
    message = {"routing_key": QUEUE, "payload": "kept", "payload_encoding": "string", "properties": {}}
    assert manage(cloud, "POST", "exchanges/%2F/amq.default/publish", message) == {"routed": True}


def test_the_nodes_turn_tls_on_and_fail_no_request(cluster, plane, cloud, figure):
    old = members.ready(cluster, NODES)
    members.move_to(cloud, figure, "Offered")
    assert len(members.ready(cluster, NODES) - old) == 3, "every stage was ready before the nodes were"
    assert link_protocols(plane) == "[tls,tls]"


@pytest.mark.parametrize("mode", ["Used", "Required"])
def test_the_clients_follow_and_fail_no_request(cloud, figure, mode):
    members.move_to(cloud, figure, mode)


def test_a_node_joins_again_after_the_change_to_an_intermediate_ca(cluster, plane, cloud, figure):
    with members.load(cloud) as result:
        issuer.change(plane)
        plane.kubectl("delete", "pod", "openstack-rabbitmq-server-0")
        cluster.wait_for(lambda: len(members.ready(cluster, NODES)) == 3, 400, "the node to join again")
    members.assert_none_failed(figure, "while the issuer changed", result)
    assert issuer.has_signed(plane, "openstack-rabbitmq-tls")
    assert link_protocols(plane) == "[tls,tls]"


def test_the_way_back_fails_no_request(plane, cloud, figure):
    with members.load(cloud) as result:
        members.move_back(plane)
    members.assert_none_failed(figure, "on the way back", result)
    assert link_protocols(plane) == "[tcp,tcp]"


def test_a_message_from_before_the_move_is_still_there(cloud):
    options = {"count": 9, "ackmode": "ack_requeue_false", "encoding": "auto"}
    assert [message["payload"] for message in manage(cloud, "POST", f"queues/%2F/{QUEUE}/get", options)] == ["kept"]
