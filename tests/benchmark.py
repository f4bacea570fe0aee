#!/usr/bin/env python3
"""Measure `forgec render` and `forgec diff` on projects that are generated here.

    cargo build --release && tests/benchmark.py target/release/forgec

Each figure is the median of several runs. CPU time includes git's, and is the one to trust on a busy machine.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Spec = dict[str, Any]

S3 = {"endpoint": "https://s3.example.com", "bucket": "images", "credentialsSecretRef": {"name": "s3"}}
NFS = {"name": "filer", "type": "NFS", "nfs": {"server": "nfs.example.com", "path": "/volumes"}}
FIVE: Spec = {
    "keystone": {},
    "placement": {},
    "horizon": {},
    "glance": {"backends": [{"name": "main", "type": "S3", "isDefault": True, "s3": S3}]},
    "barbican": {"secretStore": {"dedicated": {}}},
}
EIGHT: Spec = {**FIVE, "neutron": {"ovn": {"centralRef": {"name": "ovn"}}}, "nova": {}, "cinder": {"backends": [NFS]}}
OVN = {
    "apiVersion": "ovn.openstack.c5c3.io/v1alpha1",
    "kind": "OVNCentral",
    "metadata": {"name": "ovn"},
    "spec": {"tls": {"issuerRef": {"name": "ovn-ca"}}},
}
SETTINGS = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"backup": {"s3": S3}}}


@dataclass(frozen=True)
class Project:
    program: Path
    root: Path
    services: Spec
    regions: int

    def write(self, release: str) -> None:
        """Each region has names of its own, so no two share a rendered file."""
        for index in range(self.regions):
            services = {name: {**it, "gateway": gateway(f"{name}.r{index}")} for name, it in self.services.items()}
            spec = {"openStackRelease": release, "region": f"r{index}", "services": services}
            documents: list[Spec] = [SETTINGS]
            if "nova" in services:
                spec["infrastructure"] = {"messaging": {}}
                documents.append(OVN)
            metadata = {"name": f"r{index}", "namespace": f"openstack-r{index}"}
            plane = {"apiVersion": "c5c3.io/v1alpha1", "kind": "ControlPlane", "metadata": metadata, "spec": spec}
            folder = self.root / f"environments/region-{index}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "plane.yaml").write_text("\n---\n".join(json.dumps(it) for it in [plane, *documents]))

    def commit(self) -> None:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        settings = [*identity, "-c", "commit.gpgsign=false", "-c", "gc.auto=0"]
        self.run("render")
        # Packed, as in a fresh clone.
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Render"], ["gc", "-q"]):
            subprocess.run(["git", *settings, *command], cwd=self.root, check=True)

    def run(self, *arguments: str, status: int = 0) -> tuple[float, float, float]:
        """Wall and CPU time in milliseconds, and peak memory in MiB."""
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            command = [str(self.program), *arguments]
            process = subprocess.Popen(command, cwd=self.root, stdout=subprocess.DEVNULL, stderr=errors)
            _, ended, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(ended)
            if process.returncode != status:
                errors.seek(0)
                raise SystemExit(f"{command} exited with {process.returncode}:\n{errors.read().decode()}")
        return wall * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024


def gateway(host: str) -> Spec:
    return {"parentRef": {"name": "public", "namespace": "gateways"}, "hostname": f"{host}.example.com"}


def report(what: str, runs: int, run: Callable[[], tuple[float, float, float]]) -> None:
    wall, cpu, memory = map(statistics.median, zip(*(run() for _ in range(runs)), strict=True))
    print(f"| {what} | {wall:.0f} | {cpu:.0f} | {memory:.0f} |", flush=True)


def measure(project: Project, runs: int) -> None:
    size = f"{project.regions} of {len(project.services)} services"

    def from_nothing() -> tuple[float, float, float]:
        shutil.rmtree(project.root / "out", ignore_errors=True)
        return project.run("render")

    project.write("2026.1")
    if project.regions == 1:
        report(f"`render`, {size}, every file written", runs, from_nothing)
    project.commit()
    report(f"`render`, {size}, nothing to write", runs, lambda: project.run("render"))
    report(f"`diff`, {size}, no change", runs, lambda: project.run("diff", "--exit-code"))
    project.write("2026.2")
    upgrade = ["diff", "--exit-code", "--format=markdown"]
    report(f"`diff`, {size}, release upgrade", runs, lambda: project.run(*upgrade, status=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("forgec", type=Path, help="a release build")
    program = parser.parse_args().forgec.resolve()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Command, environments, case | Wall, ms | CPU, ms | Peak, MiB |\n|---|---:|---:|---:|")
    for services, regions, runs in [(FIVE, 1, 21), (EIGHT, 1, 21), (FIVE, 100, 3)]:
        with tempfile.TemporaryDirectory() as folder:
            measure(Project(program, Path(folder), services, regions), runs)


if __name__ == "__main__":
    main()
