"""Kubernetes objects that several parts of the test bed make."""

import base64
import json
from collections.abc import Mapping, Sequence
from typing import Any

from .api import Api, Object

# On the EndpointSlice of a stand-in's server: the labels that the operator's pod would have.
POD_LABELS = "testbed.local/pod-labels"


def make(api_version: str, kind: str, name: str, namespace: str | None = None, **fields: Any) -> Object:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def secret(name: str, namespace: str, data: Mapping[str, bytes], kind: str = "Opaque") -> Object:
    encoded = {key: base64.b64encode(value).decode() for key, value in data.items()}
    return make("v1", "Secret", name, namespace, type=kind, data=encoded)


def owned(obj: Object, owner: Object | None) -> Object:
    if owner:
        reference = {key: owner[key] for key in ("apiVersion", "kind")}
        reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
        obj["metadata"]["ownerReferences"] = [reference]
    return obj


def expose(
    api: Api,
    name: str,
    namespace: str,
    address: str,
    ports: Sequence[int],
    *,
    owner: Object | None = None,
    labels: Mapping[str, str] | None = None,
) -> None:
    """Put a Service in front of a process of the node. NetworkPolicies select the process by `labels`."""
    named = [{"name": f"port-{port}", "port": port} for port in ports]
    endpoints = make("discovery.k8s.io/v1", "EndpointSlice", name, namespace, addressType="IPv4")
    endpoints |= {"ports": named, "endpoints": [{"addresses": [address], "conditions": {"ready": True}}]}
    endpoints["metadata"]["labels"] = {"kubernetes.io/service-name": name}
    if labels:
        endpoints["metadata"]["annotations"] = {POD_LABELS: json.dumps(labels)}
    api.apply(owned(endpoints, owner))
    api.apply(owned(make("v1", "Service", name, namespace, spec={"ports": named}), owner))
