"""Root's way into the stand-in's MariaDB servers: their Unix sockets, which need no Secret."""

import hashlib
from pathlib import Path
from typing import Any

import pymysql
from pymysql.constants import CLIENT

from .layout import STATE

SOCKETS = STATE / "sql"


def socket_of(server: str) -> Path:
    """The socket of the server `NAMESPACE/NAME`. A hash keeps the path under the kernel's limit."""
    return SOCKETS / f"{hashlib.sha256(server.encode()).hexdigest()[:8]}.sock"


def query(statements: str, server: str | None, database: str | None) -> list[tuple[Any, ...]]:
    connection = pymysql.connect(
        unix_socket=str(find_socket(server)),
        user="root",
        database=database,
        autocommit=True,
        client_flag=CLIENT.MULTI_STATEMENTS,
        read_timeout=300,
    )
    with connection, connection.cursor() as cursor:
        cursor.execute(statements)
        rows = cursor.fetchall()
        while cursor.nextset():
            rows = cursor.fetchall()
        return list(rows)


def find_socket(server: str | None) -> Path:
    if server:
        return socket_of(server)
    running = list(SOCKETS.glob("*.sock"))
    if len(running) != 1:
        raise LookupError(f"{len(running)} MariaDB servers run: name one as NAMESPACE/NAME")
    return running[0]
