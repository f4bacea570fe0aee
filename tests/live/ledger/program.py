"""A service whose release N keeps its entries in the column `vN`.

So old code breaks on a contracted schema, and new code on one that is not expanded. The test steers each schema
command through the schema `control`, and reads there which commands ran.
"""

import configparser
import importlib.metadata
import os
import sys
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pymysql

RELEASE = int(importlib.metadata.version("ledger")[0])
NEW, OLD = f"v{RELEASE}", f"v{RELEASE - 1}"
COMMANDS = {
    "sync": [f"CREATE TABLE IF NOT EXISTS entries (id SERIAL, {NEW} TEXT)"],
    "expand": [
        f"ALTER TABLE entries ADD COLUMN IF NOT EXISTS {NEW} TEXT",
        f"CREATE TABLE IF NOT EXISTS added_in_{NEW} (id SERIAL)",
        f"""CREATE TRIGGER IF NOT EXISTS mirror BEFORE INSERT ON entries FOR EACH ROW
            SET NEW.{NEW} = COALESCE(NEW.{NEW}, NEW.{OLD}), NEW.{OLD} = COALESCE(NEW.{OLD}, NEW.{NEW})""",
    ],
    "migrate": [f"UPDATE entries SET {NEW} = {OLD} WHERE {NEW} IS NULL"],
    "contract": ["DROP TRIGGER IF EXISTS mirror", f"ALTER TABLE entries DROP COLUMN IF EXISTS {OLD}"],
    "audit": [f"SELECT {NEW} FROM entries"],
}


def sql(statement: str) -> list[Any]:
    url = urlsplit(os.environ["OS_DATABASE__CONNECTION"])
    login = {"host": url.hostname, "user": url.username, "password": unquote(url.password or "")}
    login["read_default_file"] = dict(parse_qsl(url.query)).get("read_default_file")
    with pymysql.connect(**login, database="ledger", autocommit=True) as connection, connection.cursor() as cursor:  # type: ignore[call-overload]
        cursor.execute(statement)
        return list(cursor.fetchall())


def application(environ: dict[str, str], start_response: Callable[..., object]) -> list[bytes]:
    if environ["PATH_INFO"] != "/health":
        sql(f"INSERT INTO entries ({NEW}) VALUES ('entry')")
        if sql(f"SELECT id FROM entries WHERE {NEW} IS NULL"):
            raise RuntimeError("an entry was not migrated")
    config = configparser.ConfigParser()
    config.read("/etc/ledger/ledger.conf")
    body = f"{NEW} {config['ledger']['motto']}".encode()
    start_response("200 OK", [("Content-Length", str(len(body)))])
    return [body]


def manage(command: str) -> int:
    for statement in COMMANDS[command]:
        sql(statement)
    if not sql("SHOW DATABASES LIKE 'control'"):
        return 0
    sql(f"INSERT INTO control.journal (event) VALUES ('{command} {NEW}')")
    while (orders := sql(f"SELECT action FROM control.orders WHERE command = '{command}'")) == [("hang",)]:
        time.sleep(0.5)
    return 1 if orders else 0


if __name__ == "__main__":
    sys.exit(manage(sys.argv[1]))
