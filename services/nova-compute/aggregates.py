"""aggregates.py URL: put the node NODE_NAME into its pool's host aggregates, and then sleep.

The variable AGGREGATES maps the name of each aggregate to its metadata, as JSON. Nova accepts a host only after its
nova-compute has registered, so this script runs beside nova-compute and retries.
"""

import json
import os
import signal
import sys
import time

from keystoneauth1 import adapter, exceptions

import openstack_api

# This metadata marks the aggregates whose hosts forgec manages. The hosts of other aggregates are left alone.
MARK = {"managed-by": "forgec"}


def synchronize(nova: adapter.Adapter, host: str, wanted: dict[str, dict[str, str]]) -> None:
    def act(aggregate: openstack_api.Object, action: str, **arguments: object) -> None:
        nova.post(f"/os-aggregates/{aggregate['id']}/action", json={action: arguments})

    existing = {aggregate["name"]: aggregate for aggregate in nova.get("/os-aggregates").json()["aggregates"]}
    # The host leaves first, because it cannot be in two availability zones.
    for name, aggregate in existing.items():
        if name not in wanted and host in aggregate["hosts"] and MARK.items() <= aggregate["metadata"].items():
            act(aggregate, "remove_host", host=host)
            print(f"Left the aggregate {name}.", flush=True)
    for name, metadata in wanted.items():
        if name not in existing:
            existing[name] = nova.post("/os-aggregates", json={"aggregate": {"name": name}}).json()["aggregate"]
        aggregate, metadata = existing[name], metadata | MARK
        current = aggregate.get("metadata", {})
        if current != metadata:
            # Nova deletes a key whose value is null.
            act(aggregate, "set_metadata", metadata=dict.fromkeys(current) | metadata)
        if host not in aggregate.get("hosts", []):
            act(aggregate, "add_host", host=host)
            print(f"Joined the aggregate {name}.", flush=True)


def main(url: str) -> None:
    # A container's first process ignores the signals that it does not handle.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    nova = openstack_api.compute(url)
    while True:
        try:
            synchronize(nova, os.environ["NODE_NAME"], json.loads(os.environ["AGGREGATES"]))
            signal.pause()
        except exceptions.ClientException as error:
            print(f"Waiting for Nova to accept this node: {error}", flush=True)
            time.sleep(5)


if __name__ == "__main__":
    main(sys.argv[1])
