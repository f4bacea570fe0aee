"""Replace a service's schemas with a dump, once. Nothing is changed until the dump is known to be usable."""

from dataclasses import dataclass
from pathlib import Path

import bucket
import guard
import notes
from database import Database
from dump import Dump
from guard import Record, State
from notes import Kind
from record import Lease
from schema_command import SchemaCommand

FILE = Path("/tmp/dump")


@dataclass
class Restore:
    id: str
    dump: Dump
    # After the restore, the schema has this record and these key fingerprints.
    record: Record
    keys: dict[str, str]

    @classmethod
    def prepare(cls, command: SchemaCommand, source: str, restore_id: str) -> "Restore":
        dump = Dump(FILE, bucket.download("backup", source, FILE))
        contents = dump.inspect(command.database)
        record = contents.record or guard.first_record(contents.has_tables, command.adopt)
        if record.state in (State.INSTALLING, State.RESTORING):
            raise dump.unusable("is from before the schema was installed, or from the middle of a restore")
        guard.before_rollout(record, command.release)
        return cls(restore_id, dump, record, contents.keys)

    def load(self, databases: list[Database], lease: Lease) -> None:
        print(f"Loading {self.dump.key}.")
        self.dump.load(databases)
        notes.clear(databases[0], Kind.INSTALLED)
        notes.clear(databases[0], Kind.KEY)
        notes.write(databases[0], Kind.KEY, self.keys)
        lease.write(self.record)
        # No pod starts before this Job ends. So after a crash before this line, it is safe to load the dump again.
        notes.write(databases[0], Kind.RESTORE, {self.id: self.dump.key[-255:]})
        FILE.unlink()


def has_run(database: Database, restore_id: str) -> bool:
    return restore_id in notes.read(database, Kind.RESTORE)
