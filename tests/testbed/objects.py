"""Kubernetes objects that several parts of the test bed make."""

import base64
from collections.abc import Mapping
from typing import Any

from .api import Api, Object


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
    api: Api, name: str, namespace: str, address: str, port: int, *, owner: Object | None = None, headless: bool = False
) -> None:
    """Put a Service in front of a process of the node."""
    spec = {"ports": [{"port": port}], **({"clusterIP": "None"} if headless else {})}
    endpoints = make("discovery.k8s.io/v1", "EndpointSlice", name, namespace, addressType="IPv4")
    endpoints |= {"ports": [{"port": port}], "endpoints": [{"addresses": [address], "conditions": {"ready": True}}]}
    endpoints["metadata"]["labels"] = {"kubernetes.io/service-name": name}
    api.apply(owned(endpoints, owner))
    api.apply(owned(make("v1", "Service", name, namespace, spec=spec), owner))
