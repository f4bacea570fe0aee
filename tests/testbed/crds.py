"""Installs the custom resource definitions."""

import os
from pathlib import Path

import yaml

from . import node, operators
from .api import Api, is_true
from .layout import CACHE
from .process import wait_for


def third_party_folder() -> Path:
    folder = os.environ.get("FORGEC_CRDS")
    if not folder or not any(Path(folder).glob("*.yaml")):
        raise RuntimeError("FORGEC_CRDS must name the folder that holds the third-party CRDs, as *.yaml")
    return Path(folder).resolve()


def install(api: Api) -> None:
    """A real controller gets the CRDs that it was built with, so files that define any of those are left out."""
    chosen: list[Path] = []
    taken: set[str] = set()
    for path in [*sorted((CACHE / "crds").glob("*.yaml")), *operators.crd_files(), *third_party_files()]:
        if taken.isdisjoint(names := _names(path)):
            chosen.append(path)
            taken.update(names)
    node.execute(["kubectl", "apply", "--server-side", *(f"--filename={path}" for path in chosen)])
    wait_for(lambda: all(is_true(crd, "Established") for crd in api.items("CustomResourceDefinition")), 60, "the CRDs")


def third_party_files() -> list[Path]:
    """The files of the folder and of its subfolder `more`. If both have a file of one name, the latter is newer."""
    folder = third_party_folder()
    by_name = {path.name: path for path in [*folder.glob("*.yaml"), *folder.glob("more/*.yaml")]}
    return [by_name[name] for name in sorted(by_name)]


def _names(path: Path) -> list[str]:
    return [crd["metadata"]["name"] for crd in yaml.load_all(path.read_text(), yaml.CBaseLoader) if crd]
