"""Root's way into the MariaDB servers: through a Service, with the password that the MariaDB object names."""

from typing import Any

import pymysql
from pymysql.constants import CLIENT

from . import pki
from .api import Api, Object
from .net import connect

KIND = "MariaDB.k8s.mariadb.com"
PORT = 3306


def find_server(api: Api, name: str | None = None) -> Object:
    """The MariaDB `NAMESPACE/NAME`, or the only one."""
    if name:
        return api.get(KIND, *reversed(name.split("/")))
    servers = api.items(KIND)
    if len(servers) != 1:
        raise LookupError(f"there are {len(servers)} MariaDB servers: name one as NAMESPACE/NAME")
    return servers[0]


def root_selector(server: Object) -> Object:
    default = {"name": f"{server['metadata']['name']}-root", "key": "password", "generate": True}
    return dict(server["spec"].get("rootPasswordSecretKeyRef", default))


def root_password(api: Api, server: Object) -> str:
    selector = root_selector(server)
    return api.secret(selector["name"], server["metadata"]["namespace"])[selector["key"]].decode()


def is_galera(server: Object) -> bool:
    return bool(server["spec"].get("galera", {}).get("enabled"))


def address(api: Api, server: Object) -> str:
    """The address of the Service that takes writes."""
    name = server["metadata"]["name"] + ("-primary" if is_galera(server) else "")
    return str(api.get("Service", name, server["metadata"]["namespace"])["spec"]["clusterIP"])


def query(api: Api, server: Object, statements: str, database: str | None = None) -> list[tuple[Any, ...]]:
    """Run statements, and return the last one's rows."""
    connection = pymysql.connect(
        user="root",
        password=root_password(api, server).encode(),
        database=database,
        autocommit=True,
        client_flag=CLIENT.MULTI_STATEMENTS,
        read_timeout=300,
        ssl_ca=str(pki.CA) if server["spec"].get("tls", {}).get("required") else None,
        defer_connect=True,
    )
    connection.connect(connect(address(api, server), PORT, 5))
    with connection, connection.cursor() as cursor:
        cursor.execute(statements)
        rows = cursor.fetchall()
        while cursor.nextset():
            rows = cursor.fetchall()
        return list(rows)
