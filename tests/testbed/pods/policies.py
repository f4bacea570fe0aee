"""Enforces the ingress rules of NetworkPolicies with nftables. What the node's own processes send is always let in."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from ..api import Object
from ..objects import POD_LABELS
from ..process import run
from .mirror import Mirror

TABLE = """\
table ip policies
delete table ip policies
table ip policies {{
  chain ingress {{
    ct state established,related accept
    iif lo accept
    {rules}
  }}
  chain to_pods {{ type filter hook forward priority 10; jump ingress; }}
  chain to_servers {{ type filter hook input priority 10; jump ingress; }}
}}
"""


@dataclass(frozen=True)
class Member:
    """A pod, or a stand-in's server that takes the place of one."""

    namespace: str
    labels: Mapping[str, str]


class Firewall:
    def __init__(self) -> None:
        self._members: dict[str, Member] = {}
        self._lock = threading.Lock()
        self._applied = ""
        with self._lock:
            self._namespaces = Mirror("Namespace")
            self._policies = Mirror("NetworkPolicy", lambda _policy, _is_gone: self._apply())
            Mirror("EndpointSlice", self._add_server)

    def add(self, address: str, pod: Object) -> None:
        self._members[address] = Member(pod["metadata"]["namespace"], pod["metadata"].get("labels", {}))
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
            allowed: list[str] = []
            isolated: set[str] = set()
            for policy in self._policies.all():
                spec, namespace = policy["spec"], policy["metadata"]["namespace"]
                targets = self._addresses({"podSelector": spec.get("podSelector", {})}, namespace, members)
                if targets and "Ingress" in spec["policyTypes"]:
                    isolated.update(targets)
                    for rule in spec.get("ingress", []):
                        allowed += self._rules(rule, targets, namespace, members)
            denied = [f"ip daddr {_set(sorted(isolated))} counter drop"] if isolated else []
            table = TABLE.format(rules="\n    ".join(allowed + denied))
            if table != self._applied:
                run(["nft", "-f", "-"], stdin=table)
                self._applied = table

    def _rules(self, rule: Object, targets: list[str], namespace: str, members: dict[str, Member]) -> list[str]:
        sources = [address for peer in rule.get("from", []) for address in self._addresses(peer, namespace, members)]
        if rule.get("from") and not sources:
            return []
        hosts = f"ip daddr {_set(targets)}" + (f" ip saddr {_set(sources)}" if sources else "")
        ports = [
            f"{port['protocol'].lower()} dport {port['port']}" + (f"-{port['endPort']}" if "endPort" in port else "")
            for port in rule.get("ports", [])
        ]
        return [f"{hosts} {port} accept" for port in ports or [""]]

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
