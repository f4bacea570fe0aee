"""Running programs and waiting for things."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Argv = Sequence[str | Path]


class CommandError(RuntimeError):
    """A program failed. The message holds the end of its output."""


def run(
    argv: Argv,
    *,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    check: bool = True,
    timeout: float = 300,
) -> subprocess.CompletedProcess[str]:
    """Run a program to its end and capture its output."""
    words = [str(word) for word in argv]
    done = subprocess.run(words, env=env, input=stdin, capture_output=True, text=True, timeout=timeout)
    if check and done.returncode != 0:
        output = (done.stdout[-2000:] + done.stderr[-4000:]).strip()
        raise CommandError(f"{shlex.join(words)} exited with {done.returncode}:\n{output}")
    return done


def build_environment() -> dict[str, str]:
    """The caller's, without PYTHONPATH: a relative `tests` would put a package's own tests ahead of the library."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def wait_for(predicate: Callable[[], T | None], seconds: float, what: str, interval: float = 0.5) -> T:
    """Poll until the predicate returns something true, and return that.

    A failed command, a network error or a missing key counts as "not yet"; the last one becomes the timeout's cause.
    """
    deadline = time.monotonic() + seconds
    while True:
        problem = None
        try:
            if result := predicate():
                return result
        except (CommandError, OSError, LookupError) as error:
            problem = error
        if time.monotonic() >= deadline:
            raise TimeoutError(f"waited {seconds:g} s for {what}") from problem
        time.sleep(interval)
