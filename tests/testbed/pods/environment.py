"""A container's variables and command, as the kubelet works them out."""

import re
from collections.abc import Mapping

from ..api import Object
from .host import Place
from .store import Image
from .volumes import Sources, field

API_SERVER = {"KUBERNETES_SERVICE_HOST": "10.96.0.1", "KUBERNETES_SERVICE_PORT": "443"}


def variables(container: Object, image: Image, pod: Object, place: Place, sources: Sources) -> dict[str, str]:
    if "envFrom" in container:
        raise NotImplementedError("the pod runner has no envFrom")
    values = API_SERVER | {"HOSTNAME": hostname(pod), "HOME": "/"}
    values |= dict(entry.split("=", 1) for entry in image.config.get("Env", []))
    for entry in container.get("env", []):
        if "valueFrom" not in entry:
            values[entry["name"]] = _expand(entry.get("value", ""), values)
            continue
        ((kind, reference),) = entry["valueFrom"].items()
        if kind == "fieldRef":
            values[entry["name"]] = field(pod, place, reference["fieldPath"])
            continue
        source = {"secretKeyRef": "Secret", "configMapKeyRef": "ConfigMap"}[kind]
        data = sources.data(source, reference, pod["metadata"]["namespace"])
        if reference["key"] in data or not reference.get("optional"):
            values[entry["name"]] = data[reference["key"]].decode()
    return values


def command(container: Object, image: Image, values: Mapping[str, str]) -> list[str]:
    program = container.get("command") or image.config.get("Entrypoint", [])
    arguments = container.get("args") or ([] if "command" in container else image.config.get("Cmd", []))
    return [_expand(word, values) for word in program + arguments]


def hostname(pod: Object) -> str:
    if pod["spec"].get("hostNetwork"):
        return str(pod["spec"]["nodeName"])
    return str(pod["spec"].get("hostname") or pod["metadata"]["name"])[:63].rstrip("-.")


def _expand(text: str, values: Mapping[str, str]) -> str:
    """Kubernetes reduces `$$` to `$`, and replaces `$(NAME)` if that variable is set."""
    return re.sub(r"\$\$|\$\((\w+)\)", lambda match: values.get(match[1], match[0]) if match[1] else "$", text)
