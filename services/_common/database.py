"""Connect to a service's schema with the URL that the service itself uses."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import pymysql

from database_tls import connect_options

# Galera returns this error when a write loses a conflict with a write on another member. The losing write has no
# effect.
DEADLOCK = 1213
TRIES = 10

Result = TypeVar("Result")


@dataclass(frozen=True)
class Database:
    url: str = field(repr=False)
    name: str

    @classmethod
    def from_environment(cls, variable: str) -> "Database":
        url = os.environ[variable]
        return cls(url, urlsplit(url).path.lstrip("/"))

    @classmethod
    def parse(cls, argument: str) -> "Database":
        """Parse `VARIABLE`, or `VARIABLE/schema`, which names another schema that the same login can use."""
        variable, _, name = argument.partition("/")
        database = cls.from_environment(variable)
        return replace(database, name=name or database.name)

    def connect(self) -> "pymysql.Connection[Any]":
        url = urlsplit(self.url)
        options = connect_options(url.query)
        return pymysql.connect(
            host=url.hostname,
            port=url.port or 3306,
            user=unquote(url.username or ""),
            password=unquote(url.password or "").encode(),
            database=self.name,
            autocommit=True,
            **options,
        )

    def attempt(self, work: "Callable[[pymysql.cursors.Cursor], Result]") -> Result:
        """Run `work` on one connection, and retry if it loses a write conflict. `work` must be safe to repeat."""
        tries = 1
        while True:
            try:
                with self.connect() as connection, connection.cursor() as cursor:
                    return work(cursor)
            except pymysql.OperationalError as error:
                if error.args[0] != DEADLOCK or tries == TRIES:
                    raise
            time.sleep(0.1 * tries)
            tries += 1

    def query(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        def rows(cursor: pymysql.cursors.Cursor) -> list[tuple[Any, ...]]:
            cursor.execute(statement, values or None)
            return list(cursor.fetchall())

        return self.attempt(rows)

    def tables(self) -> dict[str, str]:
        """Map the name of each table or view to its kind, which is `TABLE` or `VIEW`."""
        return {name: "VIEW" if kind == "VIEW" else "TABLE" for name, kind in self.query("SHOW FULL TABLES")}

    def drop(self, tables: dict[str, str]) -> None:
        def drop_each(cursor: pymysql.cursors.Cursor) -> None:
            cursor.execute("SET foreign_key_checks = 0")
            for name, kind in tables.items():
                cursor.execute(f"DROP {kind} IF EXISTS `{name.replace('`', '``')}`")

        self.attempt(drop_each)
