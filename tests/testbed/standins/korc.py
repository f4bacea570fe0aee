"""Stand-in for K-ORC's identity kinds, against the real Keystone."""

import math
import time

import yaml

from ..api import Api, Object, is_true
from .base import StandIn, Waiting, is_deleted, seconds_of, state
from .keystone_client import KeystoneClient
from .korc_rows import REFERENCES, NoMatch, Row, Terminal, assign, assignment_path, remove

GROUP = "openstack.k-orc.cloud"
KINDS = ("Domain", "Role", "Project", "User", "RoleAssignment", "Service", "Endpoint")
SECRET_FINALIZER = f"{GROUP}/credentials"
RETRY_SECONDS = 3
IMPORT_SECONDS = 15


class KorcStandIn(StandIn):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._objects: list[Object] = []
        self._clients: dict[tuple[bytes, str, str], KeystoneClient] = {}
        self._guarded: set[tuple[str, str]] = set()  # credential Secrets that carry the finalizer
        self._due: dict[tuple[str, int], float] = {}  # by uid and generation, which a deletion raises too

    def poll(self) -> None:
        self._objects = [obj for kind in KINDS for obj in self.api.items(f"{kind}.{GROUP}", cached=True)]
        self.each(self._objects, self._reconcile)
        for credentials in self._guarded - {_credentials(obj) for obj in self._objects}:
            if found := self.api.find("Secret", *credentials):
                self.set_finalizer(found, SECRET_FINALIZER, False)
            self._guarded.remove(credentials)

    def _reconcile(self, obj: Object) -> None:
        version = (obj["metadata"]["uid"], obj["metadata"]["generation"])
        if time.monotonic() < self._due.get(version, 0):
            return
        try:
            if is_deleted(obj):
                self._delete(obj)
                return
            self.set_finalizer(obj, _finalizer(obj), True)
            status = self._sync(obj)
        except Terminal as error:
            self._conclude(obj, "InvalidConfiguration", error)
            pause = math.inf
        except Waiting as error:
            self._conclude(obj, "Progressing", error)
            pause = IMPORT_SECONDS if isinstance(error, NoMatch) else 0
        except OSError as error:
            self._conclude(obj, "TransientError", error)
            pause = RETRY_SECONDS
        else:
            self._conclude(obj, "Success", "OpenStack resource is up to date", **status)
            pause = seconds_of(obj["spec"].get("resyncPeriod", "")) or math.inf
        self._due[version] = time.monotonic() + pause

    def _conclude(self, obj: Object, reason: str, message: object, **status: object) -> None:
        if reason == "Success" or is_true(obj, "Available"):  # a row that exists stays available
            available = state("Available", True, "Success", "OpenStack resource is available", observed=obj)
        else:
            available = state("Available", False, reason, message, observed=obj)
        progressing = reason in ("Progressing", "TransientError")
        self.report(obj, state("Progressing", progressing, reason, message, observed=obj), available, **status)

    def _sync(self, obj: Object) -> Object:
        """Bring the row about, and return the status fields that record it."""
        spec, status, keystone = obj["spec"], obj.get("status", {}), self._keystone(obj)
        fields = self._fields(obj)
        if obj["kind"] == "RoleAssignment":
            if not _is_managed(obj) or "user_id" not in fields:
                raise Terminal("the stand-in knows only managed assignments to users")
            assign(keystone, fields)
            return {"resource": {name.replace("_id", "ID"): value for name, value in fields.items()}}

        row = Row(keystone, obj["kind"], fields)
        known_id = status.get("id") or spec.get("import", {}).get("id")
        existing = row.fetch(known_id) if known_id else None
        if not _is_managed(obj):
            if known_id and not existing:
                raise Terminal("referenced resource does not exist in OpenStack")
            return {"id": (existing or row.import_())["id"]}

        wanted = spec["resource"].get("passwordRef")
        password = {"password": self.secret_value(obj, wanted, "password").decode()} if wanted else {}
        if existing := existing or row.adopt():
            # Only a new name sends the password again. An adopted user keeps the one it had.
            applied = status.get("resource", {}).get("appliedPasswordRef", wanted)
            row.update(existing, password if applied != wanted else {})
        else:
            existing = row.create(password)
        return {"id": existing["id"], **({"resource": {"appliedPasswordRef": wanted}} if wanted else {})}

    def _fields(self, obj: Object) -> Object:
        managed = _is_managed(obj)
        source = obj["spec"]["resource"] if managed else obj["spec"]["import"].get("filter", {})
        is_named = managed and obj["kind"] not in ("Endpoint", "RoleAssignment")
        fields = {"name": obj["metadata"]["name"]} if is_named else {}
        for name, value in source.items():
            if name in REFERENCES:
                kind, field = REFERENCES[name]
                fields[field] = self._id_of(kind, value, obj["metadata"]["namespace"])
            elif name != "passwordRef":
                fields[name] = value
        return fields

    def _id_of(self, kind: str, name: str, namespace: str) -> str:
        for other in self._objects:
            if _identity(other) == (kind, name, namespace) and is_true(other, "Available"):
                return str(other["status"]["id"])
        raise Waiting(f"Waiting for {kind}/{name} to be available")

    def _delete(self, obj: Object) -> None:
        if _finalizer(obj) not in obj["metadata"].get("finalizers", []):
            return
        for other in self._objects:
            if _identity(obj) in _references(other):
                raise Waiting(f"Waiting for {other['kind']}/{other['metadata']['name']} to be deleted")
        keystone, status = self._keystone(obj), obj.get("status", {})
        keystone.log_in()
        really = _is_managed(obj) and obj["spec"].get("managedOptions", {}).get("onDelete", "delete") == "delete"
        if "id" in status:
            remove(keystone, f"{obj['kind'].lower()}s/{status['id']}", really=really)
        elif "resource" in status:
            fields = {name.replace("ID", "_id"): value for name, value in status["resource"].items()}
            remove(keystone, assignment_path(fields), really=really)
        self.set_finalizer(obj, _finalizer(obj), False)

    def _keystone(self, obj: Object) -> KeystoneClient:
        credentials, cloud = _credentials(obj), obj["spec"]["cloudCredentialsRef"]["cloudName"]
        clouds = self.secret_value(obj, credentials[0], "clouds.yaml")
        if credentials not in self._guarded:
            if not is_deleted(found := self.api.get("Secret", *credentials)):
                self.set_finalizer(found, SECRET_FINALIZER, True)
            self._guarded.add(credentials)
        # The stand-in outlives a cluster that a story loses, and the new plane has another CA.
        ca = self.api.secret(*credentials).get("cacert", b"").decode()
        if (clouds, cloud, ca) not in self._clients:
            known = yaml.safe_load(clouds)["clouds"]
            if cloud not in known:
                raise Waiting(f"clouds.yaml has no cloud {cloud}")
            self._clients[clouds, cloud, ca] = KeystoneClient(known[cloud], ca or None)
        return self._clients[clouds, cloud, ca]


def _is_managed(obj: Object) -> bool:
    return bool(obj["spec"]["managementPolicy"] == "managed")


def _finalizer(obj: Object) -> str:
    return f"{GROUP}/{obj['kind'].lower()}"


def _credentials(obj: Object) -> tuple[str, str]:
    return obj["spec"]["cloudCredentialsRef"]["secretName"], obj["metadata"]["namespace"]


def _identity(obj: Object) -> tuple[str, str, str]:
    return obj["kind"], obj["metadata"]["name"], obj["metadata"]["namespace"]


def _references(obj: Object) -> list[tuple[str, str, str]]:
    resource, namespace = obj["spec"].get("resource", {}), obj["metadata"]["namespace"]
    return [(kind, resource[name], namespace) for name, (kind, _) in REFERENCES.items() if name in resource]
