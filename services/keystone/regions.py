"""Give each region in the JSON list OTHER_REGIONS its own endpoints for this Keystone, at the public URL.

A client looks for Keystone in its own region. K-ORC cannot create these endpoints, because it would adopt the first
region's, which have the same URL.
"""

import json
import os
import uuid
from typing import Any

import in_process

INTERFACES = ("public", "internal")
# This field marks the endpoints that may be deleted when their region is retired.
MARKER = {"managed_by": "forgec"}


def register(catalog: Any, regions: list[str], url: str) -> None:
    service = next(service["id"] for service in catalog.list_services() if service["type"] == "identity")
    missing = {(region, interface) for region in regions for interface in INTERFACES}
    for endpoint in catalog.list_endpoints():
        if endpoint["service_id"] != service or not MARKER.items() <= endpoint.items():
            continue
        place = (endpoint["region_id"], endpoint["interface"])
        if place not in missing:
            catalog.delete_endpoint(endpoint["id"])
        elif endpoint["url"] != url:
            catalog.update_endpoint(endpoint["id"], {"url": url})
        missing.discard(place)

    for region in set(regions) - {region["id"] for region in catalog.list_regions()}:
        catalog.create_region({"id": region})
    for region, interface in sorted(missing):
        row = {"id": uuid.uuid4().hex, "service_id": service, "region_id": region, "interface": interface, "url": url}
        catalog.create_endpoint(row["id"], row | {"enabled": True} | MARKER)


if __name__ == "__main__":
    other_regions = json.loads(os.environ.get("OTHER_REGIONS", "[]"))
    register(in_process.load().catalog_api, other_regions, os.environ["OS_BOOTSTRAP_PUBLIC_URL"])
