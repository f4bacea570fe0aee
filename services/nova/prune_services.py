"""prune_services.py URL SECONDS: delete the records of services that have been gone for that long.

These are the records of replaced conductor and scheduler pods, and those of nodes that were drained and have left.
"""

import sys
from datetime import UTC, datetime, timedelta

import openstack_api
from openstack_api import Object


def is_stale(service: Object, age: timedelta) -> bool:
    if service["state"] != "down" or not service["updated_at"]:
        return False
    is_drained = (service["disabled_reason"] or "").startswith("Drained by forgec")
    last_seen = datetime.fromisoformat(service["updated_at"]).replace(tzinfo=UTC)
    return (service["binary"] != "nova-compute" or is_drained) and datetime.now(UTC) - last_seen > age


def main(url: str, seconds: str) -> None:
    nova = openstack_api.compute(url)
    for service in nova.get("/os-services").json()["services"]:
        if not is_stale(service, timedelta(seconds=int(seconds))):
            continue
        servers = nova.get("/servers", params={"all_tenants": True, "host": service["host"]}).json()["servers"]
        if not servers:
            nova.delete(f"/os-services/{service['id']}")
            print(f"Deleted the record of {service['binary']} on {service['host']}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
