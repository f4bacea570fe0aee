"""Writes services/*/catalogs/RELEASE.json from the test bed's images, which it builds if they are missing.

PYTHONPATH=tests python tools/update_catalogs.py [SERVICE...]
"""

import subprocess
import sys
from pathlib import Path

from testbed import images, pins
from testbed.layout import PROJECT

SCRIPT = PROJECT / "src/onboard/option_catalog.py"


def main(wanted: list[str]) -> None:
    known = [(service, release) for service, release in pins.releases() if folder(service).is_dir()]
    if unknown := set(wanted) - {service for service, _ in known}:
        sys.exit(f"no service with releases and a catalogs/ folder is named {', '.join(sorted(unknown))}")
    for service, release in known:
        if service in wanted or not wanted:
            package = pins.packages(service, release)[0].split("==")[0]
            target = folder(service) / f"{release}.json"
            command: list[str | Path] = [images.service_python(service, release), "-I", SCRIPT, package]
            target.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            print(f"wrote {target.relative_to(PROJECT)}")


def folder(service: str) -> Path:
    return PROJECT / "services" / service / "catalogs"


if __name__ == "__main__":
    main(sys.argv[1:])
