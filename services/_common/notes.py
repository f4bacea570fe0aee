"""Store what the Jobs must remember in addition to the guard's record.

The notes are a table in the service's schema, so every dump of the schema includes them.
"""

from enum import StrEnum

from database import Database

TABLE = "forgec_notes"


class Kind(StrEnum):
    # The checksum of each table that an unfinished install has written to.
    INSTALLED = "installed"
    # The fingerprint of each key or password that the stored data depends on.
    KEY = "key"
    # The restores that have run.
    RESTORE = "restore"


def read(database: Database, kind: Kind) -> dict[str, str]:
    if TABLE not in database.tables():
        return {}
    return dict(database.query(f"SELECT name, value FROM {TABLE} WHERE kind = %s", str(kind)))


def write(database: Database, kind: Kind, entries: dict[str, str]) -> None:
    if entries and TABLE not in database.tables():
        database.query(
            f"""CREATE TABLE IF NOT EXISTS {TABLE} (
                kind VARCHAR(16) NOT NULL,
                name VARCHAR(255) NOT NULL,
                value VARCHAR(255) NOT NULL,
                PRIMARY KEY (kind, name)
            ) ENGINE=InnoDB"""
        )
    for name, value in entries.items():
        database.query(f"REPLACE INTO {TABLE} VALUES (%s, %s, %s)", str(kind), name, value)


def clear(database: Database, kind: Kind) -> None:
    if TABLE in database.tables():
        database.query(f"DELETE FROM {TABLE} WHERE kind = %s", str(kind))
