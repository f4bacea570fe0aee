"""Read and write the guard's record.

The record is one InnoDB row in the service's own schema, so restoring a dump also restores the record.

The row is also a lease. It is changed by compare-and-swap, because Galera's locks are local to one node. The lease has
no heartbeat, because Galera stalls commits during DDL, so a silent holder may still be working. Another Job gets the
lease only when it is released or has expired. A retry of the same Job gets it at once.
"""

from dataclasses import astuple, dataclass
from typing import Any

from pymysql.cursors import Cursor

import notes
from database import Database
from guard import Phase, Record, RefusalError, State

TABLE = "forgec_release"
OWN_TABLES = (TABLE, notes.TABLE)
COLUMNS = "state, installed, target, phase, irreversible"


class LeaseLostError(Exception):
    """Another Job has taken over the lease."""


def read(database: Database) -> Record | None:
    rows = database.query(f"SELECT {COLUMNS} FROM {TABLE}") if TABLE in database.tables() else []
    return parse(rows[0]) if rows else None


def create(database: Database, record: Record) -> None:
    """Write the first record, unless another Job was faster."""
    database.query(
        f"""CREATE TABLE IF NOT EXISTS {TABLE} (
            id TINYINT PRIMARY KEY,
            state VARCHAR(16) NOT NULL,
            installed VARCHAR(32) NOT NULL,
            target VARCHAR(32) NOT NULL,
            phase VARCHAR(16) NOT NULL,
            irreversible BOOLEAN NOT NULL,
            holder VARCHAR(64),
            lease_until DATETIME,
            revision BIGINT NOT NULL DEFAULT 0
        ) ENGINE=InnoDB"""
    )
    database.query(f"INSERT IGNORE INTO {TABLE} (id, {COLUMNS}) VALUES (1, %s, %s, %s, %s, %s)", *_values(record))


def service_tables(database: Database) -> dict[str, str]:
    return {name: kind for name, kind in database.tables().items() if name not in OWN_TABLES}


@dataclass
class Lease:
    database: Database
    holder: str
    record: Record

    @classmethod
    def acquire(cls, database: Database, holder: str, seconds: int) -> "Lease | None":
        # The update and the read share one connection, because another Galera node might not show the last holder's
        # writes yet.
        def take(cursor: Cursor) -> "Lease | None":
            taken = cursor.execute(
                f"""UPDATE {TABLE}
                    SET holder = %s, lease_until = UTC_TIMESTAMP() + INTERVAL %s SECOND, revision = revision + 1
                    WHERE holder IS NULL OR holder = %s OR lease_until < UTC_TIMESTAMP()""",
                (holder, seconds, holder),
            )
            cursor.execute(f"SELECT {COLUMNS} FROM {TABLE}")
            return cls(database, holder, parse(cursor.fetchall()[0])) if taken else None

        return database.attempt(take)

    def write(self, record: Record) -> None:
        if not self._update("state = %s, installed = %s, target = %s, phase = %s, irreversible = %s", *_values(record)):
            raise LeaseLostError("the lease ran out and another Job took it")
        self.record = record

    def release(self) -> None:
        self._update("holder = NULL, lease_until = NULL")

    def _update(self, assignments: str, *values: object) -> bool:
        statement = f"UPDATE {TABLE} SET {assignments}, revision = revision + 1 WHERE holder = %s"
        return bool(self.database.attempt(lambda cursor: cursor.execute(statement, (*values, self.holder))))


def _values(record: Record) -> list[object]:
    return [str(value) if isinstance(value, str) else value for value in astuple(record)]


def parse(row: tuple[Any, ...]) -> Record:
    state, installed, target, phase, irreversible = row
    try:
        return Record(State(state), installed, target, Phase(phase), bool(irreversible))
    except ValueError as error:
        raise RefusalError("VersionParseError", f"the table {TABLE} is unreadable: {error}") from error
