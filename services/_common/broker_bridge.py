"""broker_bridge.py EXCHANGE READY_FILE: carry a service's messages between the shared virtual host and its own.

While a service moves, some of its pods use one virtual host and some the other. The bridge gives each of the service's
queues a twin in the other virtual host, with the same bindings. Whenever only one twin has consumers, the bridge moves
the other's messages to it. A message is removed only after the broker has confirmed its copy.
"""

import base64
import json
import os
import signal
import sys
import time
import urllib.request
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import amqp

MANAGEMENT_PORT = 15672
SCAN_SECONDS, IDLE_SECONDS = 1.0, 0.05
# These are the arguments with which oslo.messaging declares a reply queue.
REPLY_ARGUMENTS = {"x-queue-type": "quorum", "x-expires": 1_800_000}

Row = dict[str, Any]


class VirtualHost:
    def __init__(self, url: str, administrator_url: str) -> None:
        parts, self.administrator = urlsplit(url), urlsplit(administrator_url)
        self.name = unquote(parts.path[1:]) or "/"
        login = {"userid": unquote(parts.username or ""), "password": unquote(parts.password or "")}
        self.connection = amqp.Connection(
            f"{parts.hostname}:{parts.port}", virtual_host=self.name, confirm_publish=True, read_timeout=60, **login
        )
        self.connection.connect()
        self.channel = self.connection.channel()

    def list(self, kind: str) -> list[Row]:
        """Ask the management API, because AMQP cannot list anything."""
        admin = self.administrator
        login = base64.b64encode(f"{unquote(admin.username or '')}:{unquote(admin.password or '')}".encode()).decode()
        url = f"http://{admin.hostname}:{MANAGEMENT_PORT}/api/{kind}/{quote(self.name, safe='')}?disable_stats=true"
        request = urllib.request.Request(url, headers={"Authorization": f"Basic {login}"})
        with urllib.request.urlopen(request, timeout=30) as response:
            return [*json.load(response)]

    def declare(self, queue: str, arguments: Row) -> None:
        self.channel.queue_declare(queue, durable=True, auto_delete=False, arguments=arguments)

    def counts(self, queue: str) -> tuple[int, int]:
        """Return the numbers of waiting messages and of consumers. A queue that has been deleted has neither."""
        try:
            _, messages, consumers = self.channel.queue_declare(queue, passive=True)
        except amqp.NotFound:
            self.channel = self.connection.channel()
            return 0, 0
        return messages, consumers


def bindings_of(exchange: str, bindings: list[Row]) -> dict[str, list[Row]]:
    """Return the service's bindings by queue: those of its exchange, and those of its topics' fanout exchanges."""
    topics = {binding["routing_key"] for binding in bindings if binding["source"] == exchange}
    sources = {exchange} | {f"{topic}_fanout" for topic in topics}
    by_queue = defaultdict(list)
    for binding in bindings:
        if binding["source"] in sources:
            by_queue[binding["destination"]].append(binding)
    return by_queue


def create_twins(exchange: str, source: VirtualHost, target: VirtualHost) -> set[str]:
    """Give the service's queues in `source` their twins, and return the names of all queues that both have."""
    queues = {queue["name"]: queue for queue in source.list("queues")}
    existing = {queue["name"] for queue in target.list("queues")}
    bound = bindings_of(exchange, source.list("bindings"))
    exchanges = {row["name"]: row for row in source.list("exchanges")}
    for name in (bound.keys() & queues.keys()) - existing:
        target.declare(name, queues[name]["arguments"])
        for binding in bound[name]:
            row = exchanges[binding["source"]]
            target.channel.exchange_declare(
                row["name"], row["type"], durable=row["durable"], auto_delete=row["auto_delete"]
            )
            target.channel.queue_bind(name, row["name"], binding["routing_key"])
        existing.add(name)
    return existing & queues.keys()


def reply_queue(body: str | bytes) -> str | None:
    """Return the queue in which the sender of a call waits for the answer."""
    try:
        queue = json.loads(json.loads(body)["oslo.message"])["_reply_q"]
    except (KeyError, TypeError, ValueError):
        return None
    return str(queue)


def move(queue: str, source: VirtualHost, target: VirtualHost, twins: set[str]) -> int:
    moved = 0
    while message := source.channel.basic_get(queue):
        replies = reply_queue(message.body)
        if replies and replies not in twins:
            target.declare(replies, REPLY_ARGUMENTS)
            twins.add(replies)
        target.channel.basic_publish(message, routing_key=queue, mandatory=True)
        source.channel.basic_ack(message.delivery_tag)
        moved += 1
    print(f"Moved {moved} from {queue} in {source.name} to {target.name}.")
    return moved


def carry(shared: VirtualHost, own: VirtualHost, twins: set[str]) -> None:
    for queue in sorted(twins):
        (shared_messages, shared_consumers), (own_messages, own_consumers) = shared.counts(queue), own.counts(queue)
        if shared_messages and own_consumers and not shared_consumers:
            move(queue, shared, own, twins)
        if own_messages and shared_consumers and not own_consumers:
            move(queue, own, shared, twins)


def main(exchange: str, ready_file: str) -> None:
    # Stopping between two passes delivers no message twice.
    stop: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stop.append(number))
    shared_url = os.environ["SHARED_BROKER_URL"]
    shared, own = VirtualHost(shared_url, shared_url), VirtualHost(os.environ["OWN_BROKER_URL"], shared_url)
    while not stop:
        twins = create_twins(exchange, shared, own) | create_twins(exchange, own, shared)
        Path(ready_file).touch()
        next_scan = time.monotonic() + SCAN_SECONDS
        while time.monotonic() < next_scan:
            carry(shared, own, twins)
            time.sleep(IDLE_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
