"""What the K-ORC stand-in does in Keystone for one object."""

from ..api import Object
from ..net import HttpError
from .base import Waiting
from .keystone_client import KeystoneClient

# A reference in a spec: the kind it names, and Keystone's field for that object's ID.
REFERENCES = {
    "domainRef": ("Domain", "domain_id"),
    "defaultProjectRef": ("Project", "default_project_id"),
    "projectRef": ("Project", "project_id"),
    "serviceRef": ("Service", "service_id"),
    "roleRef": ("Role", "role_id"),
    "userRef": ("User", "user_id"),
}
ADOPT_BY = {
    "Domain": ("name",),
    "Role": ("name", "domain_id"),
    "Project": ("name", "domain_id"),
    "User": ("name", "domain_id"),
    "Service": ("name", "type"),
    "Endpoint": ("service_id", "interface", "url"),
}
MUTABLE = ("name", "description", "enabled", "type", "interface", "url", "tags")


class Terminal(Exception):
    """An error that latches: nothing is tried again until the object's generation changes."""


class NoMatch(Waiting):
    """An import found nothing."""


class Row:
    """The row behind a managed or imported object. `fields` is its resource or filter, in Keystone's words."""

    def __init__(self, keystone: KeystoneClient, kind: str, fields: Object) -> None:
        self._keystone, self._kind, self._fields = keystone, kind, fields
        self._member, self._collection = kind.lower(), f"{kind.lower()}s"

    def fetch(self, row_id: str) -> Object | None:
        try:
            return dict(self._keystone.request("GET", f"{self._collection}/{row_id}")[self._member])
        except HttpError as error:
            if error.status != 404:
                raise
            return None

    def import_(self) -> Object:
        if row := self._only(self._fields):
            return row
        raise NoMatch("Waiting for OpenStack resource to be created externally")

    def adopt(self) -> Object | None:
        return self._only({name: self._fields[name] for name in ADOPT_BY[self._kind] if name in self._fields})

    def create(self, extra: Object) -> Object:
        return dict(
            _write(self._keystone, "POST", self._collection, {self._member: self._fields | extra})[self._member]
        )

    def update(self, row: Object, extra: Object) -> None:
        changes = {
            name: self._fields[name] for name in MUTABLE if self._fields.get(name, row.get(name)) != row.get(name)
        }
        if changes := changes | extra:
            _write(self._keystone, "PATCH", f"{self._collection}/{row['id']}", {self._member: changes})

    def _only(self, filters: Object) -> Object | None:
        rows = self._keystone.search(self._collection, filters)
        if len(rows) > 1:
            raise Terminal(f"found more than one matching OpenStack resource: {filters}")
        return rows[0] if rows else None


def assign(keystone: KeystoneClient, fields: Object) -> None:
    keystone.log_in()  # outside the write, since a failed login does not latch
    _write(keystone, "PUT", assignment_path(fields), None)


def assignment_path(fields: Object) -> str:
    scope = f"projects/{fields['project_id']}" if "project_id" in fields else f"domains/{fields['domain_id']}"
    return f"{scope}/users/{fields['user_id']}/roles/{fields['role_id']}"


def remove(keystone: KeystoneClient, path: str, *, really: bool) -> None:
    """Even a row that stays is looked up first, so Keystone has to answer."""
    try:
        keystone.request("DELETE" if really else "GET", path)
    except HttpError as error:
        if error.status != 404:
            raise


def _write(keystone: KeystoneClient, method: str, path: str, body: Object | None) -> Object:
    try:
        return keystone.request(method, path, body)
    except OSError as error:
        if isinstance(error, HttpError) and error.status not in (409, 501):
            raise
        raise Terminal(f"invalid configuration: {error}") from error
