"""Run a descriptor's commands, and tell Kubernetes how the Job ended."""

import argparse
import re
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

# On this exit status, the Job's podFailurePolicy fails the Job at once. Any other failure is retried.
FINAL = 3

TERMINATION_LOG = Path("/dev/termination-log")


class StepFailedError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass
class Step:
    command: list[str]
    accept: list[int] = field(default_factory=lambda: [0])
    repeat: list[int] = field(default_factory=list)


def expand_dates(word: str, now: datetime) -> str:
    """Replace `{days-ago:N:FORMAT}` with a date. Some commands take a date, while the spec gives an age in days."""
    return re.sub(
        r"\{days-ago:([0-9]+):([^}]+)\}", lambda match: format(now - timedelta(days=int(match[1])), match[2]), word
    )


def add_options(parser: argparse.ArgumentParser, *groups: str) -> None:
    """Each `--GROUP=COMMAND` adds a step. `--accept` and `--repeat` take exit statuses for the step before them."""
    steps: list[Step] = []

    def step(text: str) -> Step:
        steps.append(Step([expand_dates(word, datetime.now(UTC)) for word in shlex.split(text)]))
        return steps[-1]

    class SetStatuses(argparse.Action):
        def __call__(self, _parser: object, _namespace: object, statuses: object, _option: object = None) -> None:
            setattr(steps[-1], self.dest, [int(status) for status in str(statuses).split(",")])

    for group in groups:
        parser.add_argument(f"--{group}", type=step, action="append", default=[])
    for name in ("accept", "repeat"):
        parser.add_argument(f"--{name}", action=SetStatuses, default=argparse.SUPPRESS)


class Runner:
    """Runs steps until a deadline.

    After SIGTERM, it lets the current step finish, because MariaDB cannot roll back DDL.
    """

    def __init__(self, seconds: float) -> None:
        self.allow(seconds)
        self._stopping = False
        signal.signal(signal.SIGTERM, self._stop)

    def allow(self, seconds: float) -> None:
        """Set the deadline to `seconds` from now."""
        self._deadline = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def run(self, steps: list[Step], reason: str, watch: Callable[[], None] = lambda: None) -> None:
        """Run the steps in order. `watch` is called every second while a step runs, and when the step has ended."""
        for step in steps:
            while (status := self._once(step, reason, watch)) in step.repeat:
                pass
            if status not in step.accept:
                raise StepFailedError(reason, f"`{shlex.join(step.command)}` exited with status {status}")

    def wait(self, what: str) -> None:
        print(f"Waiting for {what}.")
        self.check()
        time.sleep(2)

    def check(self) -> None:
        if self._stopping:
            raise StepFailedError("Interrupted", "the pod was asked to stop")
        if self.seconds_left <= 0:
            raise StepFailedError("DeadlineExceeded", "the Job's time is over")

    def _once(self, step: Step, reason: str, watch: Callable[[], None]) -> int:
        self.check()
        print("+", shlex.join(step.command))
        try:
            process = subprocess.Popen(step.command)
        except OSError as error:
            raise StepFailedError(reason, str(error)) from error
        while process.returncode is None:
            if self.seconds_left <= 0:
                process.kill()
                process.wait()
                watch()
                raise StepFailedError(reason, f"`{shlex.join(step.command)}` timed out")
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            watch()
        return process.returncode

    def _stop(self, *_: object) -> None:
        self._stopping = True


def report(reason: str, message: str) -> None:
    """Add a line to the log and to the container's termination message."""
    print(f"{reason}: {message}", file=sys.stderr)
    with TERMINATION_LOG.open("a") as log:
        print(f"{reason}: {message}", file=log)
