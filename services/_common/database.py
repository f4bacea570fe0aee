"""Connect to a service's schema with the URL that the service itself uses."""

import os
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote, urlsplit

import pymysql

from database_tls import connect_options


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
        """Read `VARIABLE`, or `VARIABLE/schema` for another schema of the same login."""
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

    def query(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statement, values or None)
            return list(cursor.fetchall())

    def tables(self) -> dict[str, str]:
        """Each table's or view's name, and which of the two it is."""
        return {name: "VIEW" if kind == "VIEW" else "TABLE" for name, kind in self.query("SHOW FULL TABLES")}

    def drop(self, tables: dict[str, str]) -> None:
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute("SET foreign_key_checks = 0")
            for name, kind in tables.items():
                cursor.execute(f"DROP {kind} IF EXISTS `{name.replace('`', '``')}`")
