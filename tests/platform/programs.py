"""Runs real programs, apart from the developer's clusters, tokens and proxies."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from testbed.layout import PROJECT, tool


def run(*command: str | Path, stdin: str = "", env: dict[str, str] | None = None, status: int | None = 0):
    """Runs a program of the test bed's cache, or the one at a path. It must exit with `status`, unless that is None."""
    program = command[0] if isinstance(command[0], Path) else tool(command[0])
    env = {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "LC_ALL": "C.UTF-8", **(env or {})}
    result = subprocess.run([program, *command[1:]], input=stdin, env=env, capture_output=True, text=True, timeout=600)
    assert status in (None, result.returncode), f"{command} exited {result.returncode}\n{result.stdout}{result.stderr}"
    return result


@cache
def forgec() -> Path:
    """The program that FORGEC names, or else a build of the working tree, so that no test meets an old one."""
    if named := os.environ.get("FORGEC"):
        return Path(named)
    command = ["cargo", "build", "--locked", "--all-features", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True, check=True).stdout
    built = next(Path(path) for line in messages.splitlines() if (path := json.loads(line).get("executable")))
    return built.with_name("forgec")


def yaml_files(setting: str, below: str = "") -> list[Path]:
    """The files of the folder that an environment variable names."""
    files = sorted(Path(os.environ[setting], below).resolve().glob("*.yaml")) if os.environ.get(setting) else []
    if not files:
        raise RuntimeError(f"{setting} must name a folder with {Path(below, '*.yaml')}: see docs/testing.md")
    return files


def free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def server(folder: Path, name: str, *arguments: str, ready: Callable[[], bool]) -> Iterator[None]:
    log = folder / f"{name}.log"
    with log.open("w") as output:
        env = {"HOME": str(folder), "PATH": os.environ["PATH"]}
        process = subprocess.Popen([tool(name), *arguments], cwd=folder, env=env, stdout=output, stderr=output)
    try:
        wait_for(lambda: process.poll() is not None or ready(), f"{name}, whose log is {log}")
        assert process.poll() is None, log.read_text()[-3000:]
        yield
    finally:
        process.kill()
        process.wait()


def wait_for(ready: Callable[[], bool], what: str) -> None:
    for _ in range(1200):
        try:
            if ready():
                return
        except OSError:
            pass  # It does not listen yet.
        time.sleep(0.25)
    raise TimeoutError(f"gave up waiting for {what}")
