"""Upload or download the archive of the data that a service keeps outside its database."""

import argparse
import gzip
import os
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import bucket
import steps
from guard import RefusalError

KIND = "archive"


@dataclass(frozen=True)
class ArchiveCommand:
    """`ArchiveCommand` in src/model/scripts/mod.rs writes this command line."""

    action: str
    # For `upload`, this is the number of days to keep archives. For `download`, it is the key of an archive, or a time.
    argument: str

    @classmethod
    def parse(cls, arguments: list[str]) -> "ArchiveCommand":
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("action", choices=["upload", "download"])
        parser.add_argument("argument")
        return cls(**vars(parser.parse_args(arguments)))


def upload(file: Path, packed: Path, retention_days: int) -> None:
    now = datetime.now(UTC)
    key = f"{os.environ['BUCKET_FOLDER']}/archive/{KIND}.{bucket.stamp(now)}.gz"
    packed.write_bytes(gzip.compress(file.read_bytes()))
    bucket.upload(packed, key)
    print(f"Uploaded {key}.")
    for created_at, old_key in bucket.backups(KIND):
        if created_at < bucket.stamp(now - timedelta(days=retention_days)):
            bucket.delete(old_key)


def main() -> int:
    command = ArchiveCommand.parse(sys.argv[1:])
    file = Path(os.environ["FORGEC_ARCHIVE"])
    packed = file.with_suffix(".gz")
    try:
        if command.action == "upload":
            upload(file, packed, int(command.argument))
        else:
            bucket.download(KIND, command.argument, packed)
            file.write_bytes(gzip.decompress(packed.read_bytes()))
    except (RefusalError, steps.StepFailedError) as error:
        steps.report(error.reason, str(error))
        return steps.FINAL if isinstance(error, RefusalError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
