"""Find and drop the tables that an interrupted install leaves behind.

MariaDB commits each DDL statement, so a retry of the install would fail on these tables. They may be dropped only if
they are empty or hold exactly what the install wrote, because someone may have imported data since.
"""

import pymysql

import notes
import record
from database import Database
from notes import Kind


def save_checksums(databases: list[Database]) -> None:
    """Save the checksums of the tables as they are now.

    This is called repeatedly while the install runs, so that an install that is killed leaves checksums too.
    """
    try:
        known = notes.read(databases[0], Kind.INSTALLED)
        changed = {table: checksum for table, checksum in _checksums(databases).items() if known.get(table) != checksum}
        notes.write(databases[0], Kind.INSTALLED, changed)
    except pymysql.MySQLError as error:
        print(f"Could not note the new tables this time: {error}")


def tables_with_unknown_rows(databases: list[Database]) -> list[str]:
    """Return the tables with rows that no install is known to have written."""
    known = notes.read(databases[0], Kind.INSTALLED)
    return [table for table, checksum in _checksums(databases).items() if known.get(table) != checksum]


def drop(databases: list[Database]) -> None:
    for database in databases:
        database.drop(record.service_tables(database))
    notes.clear(databases[0], Kind.INSTALLED)


def _checksums(databases: list[Database]) -> dict[str, str]:
    """Return the checksum of each table that has rows.

    Alembic's version tables are left out, because they only say which migrations have run.
    """
    checksums: dict[str, str] = {}
    for database in databases:
        tables = [name for name, kind in record.service_tables(database).items() if kind == "TABLE"]
        names = [f"`{name.replace('`', '``')}`" for name in tables if not name.startswith("alembic_version")]
        rows = database.query(f"CHECKSUM TABLE {', '.join(names)}") if names else []
        checksums |= {table: str(checksum) for table, checksum in rows if checksum}
    return checksums
