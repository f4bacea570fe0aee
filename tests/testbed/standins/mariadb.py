"""Stand-in for mariadb-operator's MariaDB: one real server, without Galera, whose data is never deleted."""

import secrets
import shutil
from pathlib import Path
from typing import Any

import pymysql

from .. import pki, sql
from ..api import Api, Object, is_true
from ..layout import VOLUMES, tool
from ..objects import secret
from ..process import run
from .base import StandIn, Waiting, host_of, key_of, state
from .servers import Servers

KIND = "MariaDB.k8s.mariadb.com"
PORT = 3306
DEFAULTS = "[mariadb]\ncharacter-set-server=utf8mb4\n"
FORCED = ["--user=root", "--skip-name-resolve", "--innodb-use-native-aio=0"]


class MariaDBClient(StandIn):
    """A stand-in that logs in as the operator does: through the Service, with the password in the Secret."""

    def root_password(self, mariadb: Object) -> str:
        return self.selected(mariadb, root_selector(mariadb))

    def execute(self, mariadb: Object, *statements: tuple[str, list[Any]]) -> None:
        password = self.root_password(mariadb).encode()
        connection = pymysql.connect(
            host=host_of(mariadb),
            user="root",
            password=password,
            ssl_ca=str(pki.CA) if _has_tls(mariadb) else None,
            connect_timeout=3,
            read_timeout=60,
            autocommit=True,
        )
        with connection, connection.cursor() as cursor:
            for statement, arguments in statements:
                cursor.execute(statement, arguments)

    def server_of(self, obj: Object) -> Object | None:
        reference = obj["spec"]["mariaDbRef"]
        return self.api.find(KIND, reference["name"], reference.get("namespace") or obj["metadata"]["namespace"])

    def ready_server_of(self, obj: Object) -> Object:
        mariadb = self.server_of(obj)
        if not mariadb or not is_true(mariadb):
            raise Waiting(f"waiting for MariaDB {obj['spec']['mariaDbRef']['name']}")
        return mariadb


class MariaDBStandIn(MariaDBClient):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._servers = Servers(api, PORT)
        sql.SOCKETS.mkdir(exist_ok=True)

    def poll(self) -> None:
        self.each(self._servers.retain(self.api.items(KIND, cached=True)), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        config = obj["spec"].get("myCnf", "") + _tls_options(obj)
        try:
            if not self._servers.runs(obj, config):
                self._generate_password(obj)
                password = self.root_password(obj)
                self.report(obj, state("Ready", False, "StatefulSetNotReady", "starting"))
                self._start(obj, config, password)
            elif not is_true(obj):
                self.execute(obj)
                self.report(obj, state("Ready", True, "StatefulSetReady", "Running"))
        except (Waiting, pymysql.MySQLError) as error:
            self.report(obj, state("Ready", False, "StatefulSetNotReady", error))

    def _generate_password(self, obj: Object) -> None:
        selector, namespace = root_selector(obj), obj["metadata"]["namespace"]
        if selector.get("generate") and not self.api.find("Secret", selector["name"], namespace):
            self.api.apply(secret(selector["name"], namespace, {selector["key"]: secrets.token_hex(16).encode()}))

    def _start(self, obj: Object, config: str, password: str) -> None:
        folder = VOLUMES / "mariadb" / key_of(obj)
        if not (folder / "initialised").exists():
            _initialise(folder, key_of(obj), password)
        if _has_tls(obj):
            pki.issue(folder / "tls", "/CN=mariadb", [f"DNS:{host_of(obj)}"], ["serverAuth"])
        (folder / "my.cnf").write_text(DEFAULTS + config + "\n")
        options = [f"--defaults-file={folder}/my.cnf", *_places(folder, key_of(obj))]
        listen = [f"--bind-address={self._servers.address(obj)}", f"--port={PORT}"]
        self._servers.start(obj, [tool("mariadbd"), *options, *listen, *FORCED], config)


def root_selector(mariadb: Object) -> Object:
    default = {"name": f"{mariadb['metadata']['name']}-root", "key": "password", "generate": True}
    return dict(mariadb["spec"].get("rootPasswordSecretKeyRef", default))


def _has_tls(mariadb: Object) -> bool:
    return bool(mariadb["spec"].get("tls", {}).get("enabled"))


def _tls_options(mariadb: Object) -> str:
    """The test CA signs the server's certificate, whichever issuer the object names."""
    if not _has_tls(mariadb):
        return ""
    stem, required = VOLUMES / "mariadb" / key_of(mariadb) / "tls", bool(mariadb["spec"]["tls"].get("required"))
    files = f"ssl_ca={pki.CA}\nssl_cert={stem}.crt\nssl_key={stem}.key"
    return f"\n[mariadb]\n{files}\nrequire_secure_transport={int(required)}\n"


def _places(folder: Path, server: str) -> list[str]:
    return [f"--datadir={folder}/data", f"--socket={sql.socket_of(server)}", f"--pid-file={folder}/pid"]


def _initialise(folder: Path, server: str, password: str) -> None:
    """Only an empty data folder takes its root password from the Secret."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    run([tool("mariadb-install-db"), "--no-defaults", f"--datadir={folder}/data", "--skip-test-db", *FORCED])
    literal = pymysql.converters.escape_string(password)
    statements = f"FLUSH PRIVILEGES;\nGRANT ALL ON *.* TO root@'%' IDENTIFIED BY '{literal}' WITH GRANT OPTION;\n"
    run([tool("mariadbd"), "--no-defaults", "--bootstrap", *_places(folder, server), *FORCED], stdin=statements)
    (folder / "initialised").touch()
