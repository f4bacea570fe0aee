"""What the stand-ins share: the loop over objects, conditions and finalizers."""

import logging
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from ..api import Api, NotFound, Object, condition
from ..net import HttpError

# A container's part of Pod Security's `restricted` level.
RESTRICTED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


class Waiting(Exception):
    """Something that the object needs is not there yet."""


class StandIn(ABC):
    def __init__(self, api: Api) -> None:
        self.api = api
        self._ensured: dict[tuple[str, str, str], Object] = {}

    @abstractmethod
    def poll(self) -> None:
        """One pass over all objects."""

    def each(self, objects: Iterable[Object], reconcile: Callable[[Object], None]) -> None:
        """One object's trouble never holds up another."""
        for obj in objects:
            try:
                reconcile(obj)
            except Exception as error:
                is_race = isinstance(error, NotFound) or (isinstance(error, HttpError) and error.status == 409)
                logging.error("%s %s: %s", obj["kind"], key_of(obj), error, exc_info=not is_race)

    def ensure(self, made: Object, source: Object) -> None:
        """Apply an object that follows from `source`, unless this very one was applied before."""
        key = (source["metadata"]["uid"], made["kind"], made["metadata"]["name"])
        if self._ensured.get(key) != made:
            self.api.apply(made)
            self._ensured[key] = made

    def report(self, obj: Object, *conditions: Object, **fields: object) -> None:
        """Write the status, if it differs."""
        stamped = []
        for new in conditions:
            old = condition(obj, new["type"])
            since = old["lastTransitionTime"] if old.get("status") == new["status"] else now()
            stamped.append({**new, "lastTransitionTime": since})
        status: Object = {"conditions": stamped, **fields}
        if any(obj.get("status", {}).get(name) != value for name, value in status.items()):
            obj.update(self.api.patch(obj, {"metadata": {"uid": obj["metadata"]["uid"]}, "status": status}, "status"))
            first = conditions[0]
            logging.info("%s %s: %s=%s %s", obj["kind"], key_of(obj), first["type"], first["status"], first["message"])

    def set_finalizer(self, obj: Object, name: str, present: bool) -> None:
        finalizers = obj["metadata"].get("finalizers", [])
        if (name in finalizers) != present:
            changed = [*finalizers, name] if present else [each for each in finalizers if each != name]
            metadata = {"finalizers": changed, "resourceVersion": obj["metadata"]["resourceVersion"]}
            obj.update(self.api.patch(obj, {"metadata": metadata}))

    def secret_value(self, obj: Object, name: str, key: str) -> bytes:
        """A value from a Secret in the object's namespace."""
        try:
            return self.api.secret(name, obj["metadata"]["namespace"])[key]
        except LookupError:
            raise Waiting(f"waiting for key {key} of Secret {name}") from None

    def selected(self, obj: Object, selector: Object) -> str:
        return self.secret_value(obj, selector["name"], selector["key"]).decode()


def state(kind: str, holds: bool, reason: str, message: object = "", *, observed: Object | None = None) -> Object:
    """A condition. It carries observedGeneration only if given the object that was observed."""
    generation = {"observedGeneration": observed["metadata"]["generation"]} if observed else {}
    return {"type": kind, "status": str(holds), "reason": reason, "message": str(message)[:2000], **generation}


def pod_security(user: int) -> Object:
    """A pod's part of the `restricted` level."""
    identity = dict.fromkeys(("runAsUser", "runAsGroup", "fsGroup"), user)
    return {**identity, "runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}


def key_of(obj: Object) -> str:
    return f"{obj['metadata'].get('namespace', '')}/{obj['metadata']['name']}"


def host_of(obj: Object) -> str:
    return f"{obj['metadata']['name']}.{obj['metadata']['namespace']}.svc"


def is_deleted(obj: Object) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def seconds_of(duration: str) -> float:
    """A Go duration, such as `1h30m`."""
    units = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
    return sum(float(number) * units[unit] for number, unit in re.findall(r"([\d.]+)(ms|s|m|h)", duration))
