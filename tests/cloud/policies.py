"""What the NetworkPolicies have done to the connections of a story."""

import json

from testbed.pods.policies import RECORD

# The stand-in for the hypervisors has a pod's address. For real ones, a user admits the nodes' network.
WITH_FAKE_POOL = {"ingress": [{"podSelector": {"matchLabels": {"app.kubernetes.io/name": "nova-compute"}}}]}


def listed(cluster, kind):
    rows = json.loads(cluster.run(["nft", "--json", "list", "table", "ip", "policies"]).stdout)["nftables"]
    return [row[kind] for row in rows if kind in row]


def dropped(cluster):
    """The source, the destination and the port of each connection that was dropped."""
    names, (connections,) = json.loads(RECORD.read_text())["pods"], listed(cluster, "set")
    return {tuple(names.get(part, part) for part in element["concat"]) for element in connections.get("elem", [])}


def unused_egress(cluster):
    """The egress rules that no connection has used, among those whose pods have run."""
    rules = json.loads(RECORD.read_text())["rules"]
    unused = [rules[counter["name"]] for counter in listed(cluster, "counter") if not counter["packets"]]
    return [(rule["policy"], rule["egress"]) for rule in unused if "egress" in rule]
