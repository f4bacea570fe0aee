"""drain.py URL POOL NODE...: move every instance off these nodes, and enable the pool's other drained nodes again."""

import sys
import time

from keystoneauth1 import adapter

import openstack_api
import steps
from openstack_api import Object


def servers_on(nova: adapter.Adapter, host: str) -> list[Object]:
    return list(nova.get("/servers/detail", params={"all_tenants": True, "host": host}).json()["servers"])


def settled(nova: adapter.Adapter, server_id: str) -> Object:
    """Wait until Nova has no task running for the server, and return it."""
    while True:
        time.sleep(2)
        server: Object = nova.get(f"/servers/{server_id}").json()["server"]
        if server["OS-EXT-STS:task_state"] is None:
            return server


def move(nova: adapter.Adapter, server_id: str) -> None:
    """A running instance is migrated live and a stopped one cold. Any other needs a decision by its owner."""
    actions, status = f"/servers/{server_id}/action", settled(nova, server_id)["status"]
    print(f"The instance {server_id} is {status}.", flush=True)
    if status in ("ACTIVE", "PAUSED"):
        nova.post(actions, json={"os-migrateLive": {"host": None, "block_migration": "auto"}})
    elif status == "SHUTOFF":
        nova.post(actions, json={"migrate": None})
        if settled(nova, server_id)["status"] == "VERIFY_RESIZE":
            nova.post(actions, json={"confirmResize": None})
    settled(nova, server_id)


def main(url: str, pool: str, *nodes: str) -> int:
    nova, reason = openstack_api.compute(url), f"Drained by forgec: {pool}"
    services = nova.get("/os-services", params={"binary": "nova-compute"}).json()["services"]
    # All nodes are disabled first, so that no instance moves to another of them.
    for service in services:
        if service["host"] in nodes and service["status"] == "enabled":
            nova.put(f"/os-services/{service['id']}", json={"status": "disabled", "disabled_reason": reason})
        elif service["host"] not in nodes and service["disabled_reason"] == reason:
            nova.put(f"/os-services/{service['id']}", json={"status": "enabled"})
    for node in set(nodes) - {service["host"] for service in services}:
        print(f"Nova knows no node named {node}. It has left the pool, or its name is misspelt.")
    for node in nodes:
        for server in servers_on(nova, node):
            move(nova, server["id"])
    if left := [f"{server['id']} ({server['status']})" for node in nodes for server in servers_on(nova, node)]:
        steps.report("DrainIncomplete", f"these instances did not move: {', '.join(left)}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
