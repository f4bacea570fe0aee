"""Enforces NetworkPolicies with nftables, and records their use. The node's own processes are always let in."""

import hashlib
import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from ..api import Object
from ..layout import STATE
from ..objects import POD_LABELS
from ..process import run
from .mirror import Mirror

# The name of the pod that last had each address, and the rule that each counter belongs to.
RECORD = STATE / "policies.json"
# Both directions must allow a connection, so each has its own base chains. The counters and the set outlive a flush.
TABLE = """\
table ip policies {{
  set dropped {{ type ipv4_addr . ipv4_addr . inet_service; flags dynamic; }}
  {counters}
}}
flush table ip policies
table ip policies {{
  chain egress {{
    ct state established,related accept
    {egress}
  }}
  chain ingress {{
    ct state established,related accept
    iif lo accept
    {ingress}
  }}
  chain from_pods {{ type filter hook forward priority 9; jump egress; }}
  chain from_pods_to_node {{ type filter hook input priority 9; iif lo accept; jump egress; }}
  chain to_pods {{ type filter hook forward priority 10; jump ingress; }}
  chain to_servers {{ type filter hook input priority 10; jump ingress; }}
}}
"""
RECORD_DROP = "ct state new meta l4proto { tcp, udp } add @dropped { ip saddr . ip daddr . th dport }"


@dataclass(frozen=True)
class Direction:
    name: str
    # The key of a rule's peers.
    peers: str
    # Which address of a packet is the selected pod's, and which is the peer's.
    own: str
    other: str


INGRESS, EGRESS = Direction("ingress", "from", "daddr", "saddr"), Direction("egress", "to", "saddr", "daddr")


@dataclass(frozen=True)
class Member:
    """A pod, or a stand-in's server that takes the place of one."""

    namespace: str
    labels: Mapping[str, str]


class Firewall:
    def __init__(self) -> None:
        self._members: dict[str, Member] = {}
        self._names: dict[str, str] = {}
        self._counted: dict[str, Object] = {}
        self._lock = threading.Lock()
        self._applied = ""
        with self._lock:
            self._namespaces = Mirror("Namespace")
            self._policies = Mirror("NetworkPolicy", lambda _policy, _is_gone: self._apply())
            Mirror("EndpointSlice", self._add_server)

    def add(self, address: str, pod: Object) -> None:
        self._members[address] = Member(pod["metadata"]["namespace"], pod["metadata"].get("labels", {}))
        self._names[address] = pod["metadata"]["name"]
        self._apply()

    def remove(self, address: str) -> None:
        del self._members[address]
        self._apply()

    def _add_server(self, endpoints: Object, is_gone: bool) -> None:
        metadata = endpoints["metadata"]
        if (labels := metadata.get("annotations", {}).get(POD_LABELS)) and not is_gone:
            self._members[endpoints["endpoints"][0]["addresses"][0]] = Member(metadata["namespace"], json.loads(labels))
            self._apply()

    def _apply(self) -> None:
        with self._lock:
            members = self._members.copy()
            chains = {direction.name: "\n    ".join(self._chain(direction, members)) for direction in (INGRESS, EGRESS)}
            table = TABLE.format(counters="\n  ".join(f"counter {name} {{}}" for name in self._counted), **chains)
            if table != self._applied:
                run(["nft", "-f", "-"], stdin=table)
                RECORD.write_text(json.dumps({"pods": self._names.copy(), "rules": self._counted}))
                self._applied = table

    def _chain(self, direction: Direction, members: dict[str, Member]) -> list[str]:
        allowed: list[str] = []
        isolated: set[str] = set()
        for policy in self._policies.all():
            spec, namespace = policy["spec"], policy["metadata"]["namespace"]
            selected = self._addresses({"podSelector": spec.get("podSelector", {})}, namespace, members)
            if selected and direction.name.title() in spec["policyTypes"]:
                isolated.update(selected)
                for rule in spec.get(direction.name, []):
                    counter = self._counter({"policy": policy["metadata"]["name"], direction.name: rule})
                    for match in self._matches(direction, rule, namespace, members):
                        allowed.append(f"ip {direction.own} {_set(selected)} {match} counter name {counter} accept")
        pods = f"ip {direction.own} {_set(sorted(isolated))}"
        return allowed + ([f"{pods} {RECORD_DROP}", f"{pods} drop"] if isolated else [])

    def _counter(self, rule: Object) -> str:
        name = "rule_" + hashlib.sha256(json.dumps(rule, sort_keys=True).encode()).hexdigest()[:12]
        self._counted[name] = rule
        return name

    def _matches(self, direction: Direction, rule: Object, namespace: str, members: dict[str, Member]) -> list[str]:
        peers = rule.get(direction.peers, [])
        addresses = [address for peer in peers for address in self._addresses(peer, namespace, members)]
        if peers and not addresses:
            return []
        hosts = f"ip {direction.other} {_set(addresses)}" if addresses else ""
        ports = [
            f"{port['protocol'].lower()} dport {port['port']}" + (f"-{port['endPort']}" if "endPort" in port else "")
            for port in rule.get("ports", [])
        ]
        return [f"{hosts} {port}" for port in ports or [""]]

    def _addresses(self, peer: Object, namespace: str, members: dict[str, Member]) -> list[str]:
        if "ipBlock" in peer:
            return [peer["ipBlock"]["cidr"]]

        def is_in_scope(name: str) -> bool:
            if "namespaceSelector" not in peer:
                return name == namespace
            found = self._namespaces.get(name)
            return found is not None and selects(peer["namespaceSelector"], found["metadata"]["labels"])

        return [
            address
            for address, member in members.items()
            if is_in_scope(member.namespace) and selects(peer.get("podSelector", {}), member.labels)
        ]


def selects(selector: Object, labels: Mapping[str, str]) -> bool:
    def holds(expression: Object) -> bool:
        key, values = expression["key"], expression.get("values", [])
        return {
            "In": labels.get(key) in values,
            "NotIn": labels.get(key) not in values,
            "Exists": key in labels,
            "DoesNotExist": key not in labels,
        }[expression["operator"]]

    has_labels: bool = selector.get("matchLabels", {}).items() <= labels.items()
    return has_labels and all(map(holds, selector.get("matchExpressions", [])))


def _set(addresses: list[str]) -> str:
    return "{ " + ", ".join(dict.fromkeys(addresses)) + " }"
