"""The tables that an interrupted install leaves. MariaDB commits each DDL statement, so no retry gets past them.

They may be dropped only if they hold nothing, or exactly what the install wrote. Someone may have imported data since.
"""

import pymysql

import notes
import record
from database import Database
from notes import Kind


def note(databases: list[Database]) -> None:
    """Remember what the tables hold now. This is called while the install runs, so that a kill leaves notes too."""
    try:
        known = notes.read(databases[0], Kind.INSTALLED)
        changed = {table: checksum for table, checksum in _checksums(databases).items() if known.get(table) != checksum}
        notes.write(databases[0], Kind.INSTALLED, changed)
    except pymysql.MySQLError as error:
        print(f"Could not note the new tables this time: {error}")


def foreign(databases: list[Database]) -> list[str]:
    """The tables with rows that no install is known to have written."""
    known = notes.read(databases[0], Kind.INSTALLED)
    return [table for table, checksum in _checksums(databases).items() if known.get(table) != checksum]


def drop(databases: list[Database]) -> None:
    for database in databases:
        database.drop(record.service_tables(database))
    notes.clear(databases[0], Kind.INSTALLED)


def _checksums(databases: list[Database]) -> dict[str, str]:
    """Of each table that has rows. Alembic's own says only how far the migrations have come."""
    found: dict[str, str] = {}
    for database in databases:
        tables = [name for name, kind in record.service_tables(database).items() if kind == "TABLE"]
        names = [f"`{name.replace('`', '``')}`" for name in tables if not name.startswith("alembic_version")]
        rows = database.query(f"CHECKSUM TABLE {', '.join(names)}") if names else []
        found |= {table: str(checksum) for table, checksum in rows if checksum}
    return found
