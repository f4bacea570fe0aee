"""Writes services/*/catalogs/RELEASE.json from the test bed's images, which it builds if they are missing.

PYTHONPATH=tests python tools/update_catalogs.py [SERVICE...]
"""

import json
import subprocess
import sys
import tarfile
import tempfile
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
            target.write_bytes(catalog(images.service_image(service, release), package))
            print(f"wrote {target.relative_to(PROJECT)}")


def folder(service: str) -> Path:
    return PROJECT / "services" / service / "catalogs"


def catalog(image: Path, package: str) -> bytes:
    """The image's last layer is a virtual environment of this machine's Python, so it runs where it is unpacked."""
    with tempfile.TemporaryDirectory() as root, tarfile.open(image) as archive:
        archive.extract("manifest.json", root)
        layer = json.loads(Path(root, "manifest.json").read_text())[0]["Layers"][-1]
        with tarfile.open(fileobj=archive.extractfile(layer)) as files:
            files.extractall(root)
        python = Path(root, "var/lib/openstack/bin/python")
        return subprocess.run([python, "-I", SCRIPT, package], check=True, stdout=subprocess.PIPE).stdout


if __name__ == "__main__":
    main(sys.argv[1:])
