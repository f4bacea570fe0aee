"""Installs the custom resource definitions."""

import os
from pathlib import Path

import yaml

from . import node
from .api import Api, is_true
from .layout import CACHE
from .process import wait_for


def third_party_folder() -> Path:
    folder = os.environ.get("FORGEC_CRDS")
    if not folder or not any(Path(folder).glob("*.yaml")):
        raise RuntimeError("FORGEC_CRDS must name the folder that holds the third-party CRDs, as *.yaml")
    return Path(folder).resolve()


def install(api: Api) -> None:
    """Flux and ESO get the CRDs that they were built with, so files that define any of those are left out."""
    own = sorted((CACHE / "crds").glob("*.yaml"))
    taken = {name for path in own for name in _names(path)}
    others = [path for path in sorted(third_party_folder().glob("*.yaml")) if taken.isdisjoint(_names(path))]
    node.execute(["kubectl", "apply", "--server-side", *(f"--filename={path}" for path in own + others)])
    wait_for(lambda: all(is_true(crd, "Established") for crd in api.items("CustomResourceDefinition")), 60, "the CRDs")


def _names(path: Path) -> list[str]:
    return [crd["metadata"]["name"] for crd in yaml.load_all(path.read_text(), yaml.CBaseLoader) if crd]
