"""Run a maintenance task, unless an install or upgrade has the schema."""

import argparse
import sys

import guard
import record
import steps
from database import Database


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", required=True)
    parser.add_argument("--deadline", type=int, required=True)
    parser.add_argument("--database", type=Database.parse, help="the schema that holds the guard's record")
    steps.add_options(parser, "run")
    args = parser.parse_args()
    try:
        if args.database:
            found = record.read(args.database)
            if found is None or not guard.serves(found, args.release):
                # Not a success, so that a task which keeps skipping becomes overdue.
                raise guard.RefusalError("Skipped", guard.describe(found) if found else "the schema is not installed")
        steps.Runner(args.deadline).run(args.run, "TaskFailed")
    except guard.RefusalError as refusal:
        steps.report(refusal.reason, str(refusal))
        return steps.FINAL
    except steps.StepFailedError as failure:
        steps.report(failure.reason, str(failure))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
