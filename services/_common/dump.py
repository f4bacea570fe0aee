"""Check a file from mariadb-dump without changing anything, and then load it with the service's own logins."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import notes
import record
from database import Database
from guard import Record, RefusalError

USE = re.compile(rb"USE `(.+)`")
# The guard's tables hold the lease of the Job that is loading the dump. So the dump's copies of these tables are only
# read, and never replace the real ones.
OWN_TABLE = re.compile(rb"[^`]*`(%b)`" % "|".join(record.OWN_TABLES).encode())
# These statements are not needed: the schema already exists, and nothing else uses it during the load.
SKIPPED = (b"CREATE DATABASE", b"LOCK TABLES", b"UNLOCK TABLES")
# This clause is removed, so that a trigger or view belongs to the login that loads it.
DEFINER = re.compile(rb"DEFINER=`[^`]*`@`[^`]*`")


@dataclass
class Contents:
    record: Record | None
    has_tables: bool
    keys: dict[str, str]


class Dump:
    def __init__(self, file: Path, key: str) -> None:
        self.file, self.key = file, key

    def inspect(self, databases: list[Database]) -> Contents:
        """Read the whole dump, and refuse it if it is truncated or belongs to another service."""
        names = [database.name for database in databases]
        schemas, guard_statements, has_tables = set(), [], False
        for schema, statement in self._statements():
            schemas.add(schema)
            if schema == databases[0].name and OWN_TABLE.match(statement):
                guard_statements.append(statement)
            elif schema in names and statement.startswith(b"CREATE TABLE"):
                has_tables = True
        if missing := [name for name in names if name not in schemas]:
            raise self.unusable(f"does not hold the schema {missing[0]}")

        # A temporary table hides the real table of the same name, on this connection only.
        with databases[0].connect() as connection, connection.cursor() as cursor:
            created = set()
            for statement in guard_statements:
                if statement.startswith(b"CREATE TABLE"):
                    connection.query(statement.replace(b"CREATE TABLE", b"CREATE TEMPORARY TABLE", 1))
                    created.add(statement.split(b"`")[1].decode())
                elif statement.startswith(b"INSERT INTO") and statement.split(b"`")[1].decode() in created:
                    connection.query(statement)
            contents = Contents(None, has_tables, {})
            if record.TABLE in created and cursor.execute(f"SELECT {record.COLUMNS} FROM {record.TABLE}"):
                contents.record = record.parse(cursor.fetchall()[0])
            if notes.TABLE in created:
                cursor.execute(f"SELECT name, value FROM {notes.TABLE} WHERE kind = %s", (str(notes.Kind.KEY),))
                contents.keys = dict(cursor.fetchall())
        return contents

    def load(self, databases: list[Database]) -> None:
        """Replace the service's tables with those of the dump.

        All tables are dropped first. Otherwise, tables that a later release added would survive.
        """
        for database in databases:
            database.drop(record.service_tables(database))
        by_name, settings = {database.name: database for database in databases}, []
        for schema, part in groupby(self._statements(), key=lambda entry: entry[0]):
            statements = (statement for _, statement in part if not statement.startswith(SKIPPED))
            if schema is None:
                settings = list(statements)
            elif schema in by_name:
                with by_name[schema].connect() as connection:
                    for setting in settings:
                        connection.query(setting)
                    for statement in statements:
                        if not OWN_TABLE.match(statement):
                            connection.query(DEFINER.sub(b"", statement) if statement.startswith(b"/*") else statement)
                    connection.commit()

    def unusable(self, why: str) -> RefusalError:
        return RefusalError("BackupUnusable", f"{self.key} {why}; name another dump in spec.restore")

    def _statements(self) -> Iterator[tuple[str | None, bytes]]:
        """Yield each statement with the name of its schema.

        A statement can only end at the end of a line, because line breaks in data are escaped.
        """
        schema, delimiter, is_complete = None, b";", False
        lines: list[bytes] = []
        for line in self._lines():
            if not lines and (line.startswith((b"--", b"/*M!999999")) or not line.strip()):
                is_complete = is_complete or line.startswith(b"-- Dump completed")
            elif not lines and line.startswith(b"DELIMITER "):
                delimiter = line.split()[1]
            elif line.rstrip().endswith(delimiter):
                statement, lines = b"".join([*lines, line]).rstrip().removesuffix(delimiter), []
                if use := USE.fullmatch(statement):
                    schema = use[1].decode()
                yield schema, statement
            else:
                lines.append(line)
        if not is_complete:
            raise self.unusable("is not a whole dump")

    def _lines(self) -> Iterator[bytes]:
        try:
            with gzip.open(self.file) if self.key.endswith(".gz") else self.file.open("rb") as lines:
                yield from lines
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise self.unusable(f"cannot be unpacked: {error}") from None
