"""tempest_runner.py RECORD REGEX...: runs in Tempest's venv, and writes a JSON line [outcome, id, detail] per event.

Lines are written at once, so a run that is cut off leaves what it had.
"""

import json
import re
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any, TextIO


class Recorder(unittest.TestResult):
    def __init__(self, file: TextIO, ids: list[str]) -> None:
        super().__init__()
        self._file, self._ids = file, ids
        for name in ids:
            self._write("selected", name, "")

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._record("passed", test, "")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self._record("skipped", test, reason)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self._record("failed", test, "".join(traceback.format_exception(*err)))

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def _record(self, outcome: str, test: unittest.TestCase, detail: str) -> None:
        """What happens while a class is set up happens to each of its tests."""
        setup = re.fullmatch(r"setUpClass \((.+)\)", test.id())
        for name in [each for each in self._ids if each.startswith(f"{setup[1]}.")] if setup else [test.id()]:
            self._write(outcome, name, detail)

    def _write(self, *fields: str) -> None:
        print(json.dumps(fields), file=self._file, flush=True)


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for each in suite:
        if isinstance(each, unittest.TestSuite):
            yield from flatten(each)
        else:
            yield each


def main(record: str, *regexes: str) -> None:
    loader = unittest.TestLoader()
    tests = list(flatten(loader.loadTestsFromName("tempest.test_discover.test_discover")))
    if loader.errors:
        sys.exit("\n".join(map(str, loader.errors)))
    for regex in regexes:
        if not any(re.search(regex, test.id()) for test in tests):
            sys.exit(f"no test matches {regex}")
    selected = [test for test in tests if any(re.search(regex, test.id()) for regex in regexes)]
    with open(record, "w") as file:
        unittest.TestSuite(selected).run(Recorder(file, [test.id() for test in selected]))


if __name__ == "__main__":
    main(*sys.argv[1:])
