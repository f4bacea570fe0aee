"""build_assets.py IMAGE_FOLDER POD_FOLDER [--themes]: fill the pod's folder of static files.

This script copies the image's files. It compiles them again only for a theme or a plugin that the image was built
without.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import panels


def main(source: str, target: str, *flags: str) -> None:
    # The copies are newer than the packages' files, so `collectstatic` keeps them. That includes a mounted logo.
    for file in Path(source).rglob("*"):
        if file.is_file():
            copy = Path(target, file.relative_to(source))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    if "--themes" in flags or panels.waiting():
        for command in (["collectstatic", "--noinput", "-v", "0"], ["compress", "--force"]):
            django = [sys.executable, "-m", "django", *command, "--settings", "openstack_dashboard.settings"]
            subprocess.run(django, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
