"""Stand-in for mariadb-operator's Database, User and Grant."""

import time

import pymysql

from .. import sql
from ..api import Api, Object, is_true
from .base import Waiting, is_deleted, seconds_of, state
from .mariadb import MariaDBClient

WATCH_LABEL = "k8s.mariadb.com/watch"
PERIOD = "10h"
NO_SUCH_GRANT = (1141, 1147)


class SqlStandIn(MariaDBClient):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._applied: dict[str, tuple[object, float]] = {}  # by uid: what was applied, and when it is due again

    def poll(self) -> None:
        for kind in ("Database", "User", "Grant"):
            self.each(self.api.items(f"{kind}.k8s.mariadb.com", cached=True), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        finalizer = f"{obj['kind'].lower()}.k8s.mariadb.com/finalizer"
        try:
            if is_deleted(obj):
                if finalizer in obj["metadata"].get("finalizers", []):
                    self._clean_up(obj)
                    self.set_finalizer(obj, finalizer, False)
                return
            inputs = (obj["metadata"]["generation"], self._watched_version(obj))
            applied, due = self._applied.get(obj["metadata"]["uid"], (None, 0.0))
            if is_true(obj) and applied == inputs and time.monotonic() < due:
                return
            sql.query(self.api, self.ready_server_of(obj), self._creation(obj))
            self.set_finalizer(obj, finalizer, True)
            period = seconds_of(obj["spec"].get("requeueInterval", PERIOD))
            self._applied[obj["metadata"]["uid"]] = (inputs, time.monotonic() + period)
            self.report(obj, state("Ready", True, "Created", "Created"))
        except (Waiting, NotImplementedError, OSError, pymysql.MySQLError) as error:
            self.report(obj, state("Ready", False, "Failed", error))

    def _watched_version(self, obj: Object) -> str | None:
        """A changed password is applied at once only if its Secret has the label. Otherwise it waits for the period."""
        if selector := obj["spec"].get("passwordSecretKeyRef"):
            found = self.api.find("Secret", selector["name"], obj["metadata"]["namespace"])
            if found and WATCH_LABEL in found["metadata"].get("labels", {}):
                return str(found["metadata"]["resourceVersion"])
        return None

    def _creation(self, obj: Object) -> str:
        """The operator pastes each value into its SQL without escaping it, and so does this."""
        spec = obj["spec"]
        if obj["kind"] == "Database":
            encoding = f"CHARACTER SET '{spec['characterSet']}' COLLATE '{spec['collate']}'"
            return f"CREATE DATABASE IF NOT EXISTS `{_name(obj)}` {encoding}"
        if obj["kind"] == "Grant":
            return f"GRANT {_privileges(spec)} TO {_account(obj)}{' WITH GRANT OPTION' if spec['grantOption'] else ''}"
        if "passwordSecretKeyRef" not in spec or spec.get("require", {}).keys() - {"ssl"}:
            raise NotImplementedError(
                "the stand-in knows only users with passwordSecretKeyRef, who require at most ssl"
            )
        requirement = "REQUIRE SSL" if spec.get("require", {}).get("ssl") else ""
        password, limit = self.selected(obj, spec["passwordSecretKeyRef"]), spec["maxUserConnections"]
        definition = f"{_account(obj)} IDENTIFIED BY '{password}' {requirement} WITH MAX_USER_CONNECTIONS {limit}"
        return f"CREATE USER IF NOT EXISTS {definition}; ALTER USER {definition}"

    def _clean_up(self, obj: Object) -> None:
        mariadb = self.server_of(obj)
        if obj["spec"].get("cleanupPolicy") == "Skip" or mariadb is None:
            return
        try:
            sql.query(self.api, mariadb, _removal(obj))
        except pymysql.MySQLError as error:
            if error.args[0] not in NO_SUCH_GRANT:
                raise


def _removal(obj: Object) -> str:
    if obj["kind"] == "Database":
        return f"DROP DATABASE IF EXISTS `{_name(obj)}`"
    if obj["kind"] == "Grant":
        return f"REVOKE {_privileges(obj['spec'])} FROM {_account(obj)}"
    return f"DROP USER IF EXISTS {_account(obj)}"


def _name(obj: Object) -> str:
    return str(obj["spec"].get("name") or obj["metadata"]["name"])


def _account(obj: Object) -> str:
    return f"'{obj['spec'].get('username') or _name(obj)}'@'{obj['spec'].get('host') or '%'}'"


def _privileges(spec: Object) -> str:
    target = ".".join(name if name == "*" else f"`{name}`" for name in (spec["database"], spec["table"]))
    return f"{', '.join(spec['privileges'])} ON {target}"
