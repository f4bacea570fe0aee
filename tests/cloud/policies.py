"""What the NetworkPolicies have done to the connections of a story."""

import json
import re

from testbed.pods.policies import RECORD

# The stand-in for the hypervisors has a pod's address. For real ones, a user admits the nodes' network.
WITH_FAKE_POOL = {"ingress": [{"podSelector": {"matchLabels": {"app.kubernetes.io/name": "nova-compute"}}}]}
# Why a rule may go unused, by a pattern of `<policy> to <peer>`.
REASONS = {
    r".* to cloud-\w+": "A service calls another only for some requests, upgrade checks or options.",
    r".*-(db-sync|db-contract|register-limits|trust-flush) to openstack-rabbitmq": "These may send notifications.",
    r"cloud-(cinder|neutron|nova|octavia)-.* to openstack-rabbitmq": "These connect only once they have a message.",
    r"cloud-nova-(conductor|metadata|scheduler) to openstack-memcached": "These cache only what concerns servers.",
    r"cloud-(heat-api|octavia-worker) to openstack-db": "These connect only when a request needs the database.",
    r".* to a namespace": "This rule covers a Service whose pods have another port than its URL.",
    r"cloud-barbican-api to 8200|cloud-glance-api to (443|8333)": "These are used to store a secret or an image.",
    r"cloud-neutron-periodic-workers to 6641": "Some of the periodic tasks read OVN's databases.",
    r"cloud-octavia-.* to 9443": "This is the port of an amphora.",
}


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


def peer_of(rule):
    if "to" not in rule:
        return rule["ports"][0]["port"]
    labels = rule["to"][0].get("podSelector", {}).get("matchLabels")
    if not labels:
        return rule["to"][0].get("ipBlock", {}).get("cidr", "a namespace")
    return labels.get("forgec.dev/service") or next(iter(labels.values()))


def without_a_reason(unused):
    described = {f"{policy} to {peer_of(rule)}" for policy, rule in unused}
    return {rule for rule in described if not any(re.fullmatch(pattern, rule) for pattern in REASONS)}
