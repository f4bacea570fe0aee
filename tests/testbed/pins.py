"""What a service's folder says about its image. `forgec service containerfile` reads the same."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from .layout import PROJECT, tool
from .process import build_environment, run

SERVICES = PROJECT / "services"
IN_EVERY_IMAGE = (SERVICES / "_common/requirements.txt").read_text().split()


def releases() -> list[tuple[str, str]]:
    """Every (service, release) for which a descriptor names a Python package."""
    services = sorted(path.parent.name for path in SERVICES.glob("*/service.yaml"))
    return [(service, release) for service in services for release in _pins(service)]


def packages(service: str, release: str) -> list[str]:
    pins = _pins(service)
    if release not in pins:
        raise ValueError(f"services/{service}/service.yaml names no package for release {release}")
    return pins[release]


def system_packages(service: str) -> list[str]:
    return list(_descriptor(service).get("systemPackages", []))


def constraints(service: str, release: str) -> Path:
    return SERVICES / service / "constraints" / f"{release}.txt"


def image_script(service: str) -> Path | None:
    return next((SERVICES / service).glob("image.sh"), None)


def freeze(service: str, release: str, wanted: Sequence[str], upper: Path | None = None) -> None:
    """Resolve the packages anew, within OpenStack's upper constraints if given, and write the freeze."""
    limits = ["--constraint", str(upper)] if upper else []
    command = [tool("uv"), "pip", "compile", "-q", "--python=/usr/bin/python3", "--no-header", "--no-annotate"]
    requirements = "\n".join([*wanted, *IN_EVERY_IMAGE])
    resolved = run([*command, *limits, "-"], env=build_environment(), stdin=requirements, timeout=900)
    constraints(service, release).parent.mkdir(exist_ok=True)
    constraints(service, release).write_text(resolved.stdout)


def _descriptor(service: str) -> dict[str, Any]:
    return dict(yaml.safe_load((SERVICES / service / "service.yaml").read_text()))


def _pins(service: str) -> dict[str, list[str]]:
    return {
        release: [entry["package"], *entry.get("extraPackages", [])]
        for release, entry in _descriptor(service).get("releases", {}).items()
        if entry and "package" in entry
    }
