"""Run a maintenance task, unless an install or upgrade has the schema."""

import argparse
import sys
from dataclasses import dataclass

import guard
import record
import steps
from database import Database


@dataclass(frozen=True)
class TaskCommand:
    """`TaskCommand` in src/model/scripts/mod.rs writes this command line."""

    release: str
    deadline: int
    # This schema holds the guard's record. It is None if the task does not use the database.
    database: Database | None
    run: list[steps.Step]

    @classmethod
    def parse(cls, arguments: list[str]) -> "TaskCommand":
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--release", required=True)
        parser.add_argument("--deadline", type=int, required=True)
        parser.add_argument("--database", type=Database.parse)
        steps.add_options(parser, "run")
        return cls(**vars(parser.parse_args(arguments)))


def main() -> int:
    command = TaskCommand.parse(sys.argv[1:])
    try:
        if command.database:
            current = record.read(command.database)
            if current is None or not guard.serves(current, command.release):
                # A skipped run must not count as a success, so that a task that is always skipped becomes overdue.
                raise guard.RefusalError(
                    "Skipped", guard.describe(current) if current else "the schema is not installed"
                )
        steps.Runner(command.deadline).run(command.run, "TaskFailed")
    except guard.RefusalError as refusal:
        steps.report(refusal.reason, str(refusal))
        return steps.FINAL
    except steps.StepFailedError as failure:
        steps.report(failure.reason, str(failure))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
