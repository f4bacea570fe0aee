"""provider_networks.py URL NETWORKS: create or update each network of a JSON list. None is ever deleted.

K-ORC cannot do this, because its networks have no provider attributes.
"""

import json
import sys

import openstack_api
import steps

# A change to one of these would cut the network's ports off.
FIXED = ("provider:network_type", "provider:physical_network", "provider:segmentation_id")


def main(url: str, networks: str) -> int:
    neutron = openstack_api.client(f"{url}/v2.0")
    for wanted in json.loads(networks):
        # Any user can give a network the same name, so only our own project counts.
        own = {"name": wanted["name"], "project_id": neutron.get_project_id()}
        existing = neutron.get("/networks", params=own).json()["networks"]
        if not existing:
            neutron.post("/networks", json={"network": wanted})
            print(f"Created the network {wanted['name']}.")
        for network in existing:
            if any(network[field] != wanted.get(field) for field in FIXED):
                found = ", ".join(str(network[field]) for field in FIXED)
                steps.report("NetworkDiffers", f"the network {wanted['name']} exists as {found}; choose another name")
                return steps.FINAL
            if changes := {field: value for field, value in wanted.items() if network[field] != value}:
                neutron.put(f"/networks/{network['id']}", json={"network": changes})
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
