#!/usr/bin/env python3
"""Measure `forgec render` and `forgec diff` on projects that are generated here, beside `kustomize build` and `cp -r`.

    cargo build --release && tests/benchmark.py target/release/forgec

Each figure is the median of several runs, and two commands that are compared take turns. CPU time includes git's.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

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


class Cost(NamedTuple):
    wall_ms: float
    cpu_ms: float
    peak_mib: float


def timed(command: list[str], folder: Path, status: int = 0) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, ended, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ended)
        if process.returncode != status:
            errors.seek(0)
            raise SystemExit(f"{command} exited with {process.returncode}:\n{errors.read().decode()}")
    return Cost(wall * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)


@dataclass(frozen=True)
class Project:
    program: Path
    root: Path
    services: Spec
    regions: int

    def write(self, release: str) -> None:
        """Each region has names of its own, so no two share a rendered file."""
        for index in range(self.regions):
            services = {
                name: {**service, "gateway": gateway(f"{name}.r{index}")} for name, service in self.services.items()
            }
            spec = {"openStackRelease": release, "region": f"r{index}", "services": services}
            documents: list[Spec] = [SETTINGS]
            if "nova" in services:
                spec["infrastructure"] = {"messaging": {}}
                documents.append(OVN)
            metadata = {"name": f"r{index}", "namespace": f"openstack-r{index}"}
            plane = {"apiVersion": "c5c3.io/v1alpha1", "kind": "ControlPlane", "metadata": metadata, "spec": spec}
            folder = self.root / f"environments/region-{index}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "plane.yaml").write_text("\n---\n".join(json.dumps(document) for document in [plane, *documents]))

    def commit(self) -> None:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        settings = [*identity, "-c", "commit.gpgsign=false", "-c", "gc.auto=0"]
        self.run("render")
        # Packed, as in a fresh clone.
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Render"], ["gc", "-q"]):
            subprocess.run(["git", *settings, *command], cwd=self.root, check=True)

    def run(self, *arguments: str, status: int = 0) -> Cost:
        return timed([str(self.program), *arguments], self.root, status)

    def first_render(self) -> Cost:
        self.set_aside("out")
        return self.run("render")

    def copy(self) -> Cost:
        self.set_aside("copy")
        return timed(["cp", "-r", "out", "copy"], self.root)

    def set_aside(self, name: str) -> None:
        """Not deleted, since ext4 is slow to create files for seconds after a large deletion."""
        if (self.root / name).exists():
            (self.root / name).rename(tempfile.mkdtemp(dir=self.root.parent))
        os.sync()

    def list_objects(self) -> int:
        """Writes a kustomization of every object, each once, though a hashed ConfigMap is in two stages."""
        manifests = (file for file in self.root.glob("out/**/*.yaml") if file.name != "kustomization.yaml")
        files = {(file.relative_to(self.root).parts[2], file.name): file for file in sorted(manifests)}
        resources = [str(file.relative_to(self.root)) for file in files.values()]
        (self.root / "kustomization.yaml").write_text(json.dumps({"resources": resources}))
        return len(resources)


@contextmanager
def project(program: Path, services: Spec, regions: int) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        made = Project(program, Path(folder, "project"), services, regions)
        made.write("2026.1")
        yield made


def gateway(host: str) -> Spec:
    return {"parentRef": {"name": "public", "namespace": "gateways"}, "hostname": f"{host}.example.com"}


def report(size: Project, runs: int, commands: dict[str, Callable[[], Cost]]) -> None:
    turns = [[run() for run in commands.values()] for _ in range(runs)]
    for what, costs in zip(commands, zip(*turns, strict=True), strict=True):
        figures = " | ".join(f"{statistics.median(column):,.0f}" for column in zip(*costs, strict=True))
        print(f"| {what} | {size.regions:,} of {len(size.services)} | {figures} |", flush=True)


def first_render(sample: Project, runs: int) -> None:
    report(sample, runs, {"first `render`": sample.first_render, "`cp -r` of its result": sample.copy})


def second_render(sample: Project, runs: int) -> None:
    sample.commit()
    kustomize = f"`kustomize build` of its {sample.list_objects()} objects"
    again = {
        "`render` again": lambda: sample.run("render"),
        kustomize: lambda: timed(["kustomize", "build"], sample.root),
    }
    report(sample, runs, again)


def diff(sample: Project, runs: int) -> None:
    sample.commit()
    report(sample, runs, {"`diff`, no change": lambda: sample.run("diff", "--exit-code")})
    sample.write("2026.2")
    report(
        sample,
        runs,
        {"`diff`, release upgrade": lambda: sample.run("diff", "--exit-code", "--format=markdown", status=3)},
    )


CASES = {
    "plane": [(first_render, FIVE, 1, 21), (first_render, EIGHT, 1, 21), (second_render, EIGHT, 1, 21)],
    "diff": [(diff, FIVE, 1, 21), (diff, EIGHT, 1, 21), (diff, FIVE, 100, 3), (diff, EIGHT, 100, 3)],
    "fleet": [(first_render, EIGHT, 200, 3), (first_render, EIGHT, 1000, 1)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("forgec", type=Path, help="a release build")
    parser.add_argument("--only", choices=CASES, help="one group of cases; `fleet` needs 6 GB of disk")
    arguments = parser.parse_args()
    if not shutil.which("kustomize"):
        raise SystemExit("kustomize is not on the PATH; tests/platform/install.sh installs it")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Command | Planes of services | Wall, ms | CPU, ms | Peak, MiB |\n|---|---|---:|---:|---:|")
    for group in [arguments.only] if arguments.only else CASES:
        for measure, services, regions, runs in CASES[group]:
            with project(arguments.forgec.resolve(), services, regions) as sample:
                measure(sample, runs)


if __name__ == "__main__":
    main()
