"""The planes that every test runs over, rendered into a temporary project."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml

from programs import forgec, run, yaml_files
from testbed.layout import PROJECT

S3_AND_NFS = PROJECT / "tests/specs/s3-and-nfs"
SPECS = Path(__file__).parent / "specs"
SHARING_A_KEYSTONE = {"eu-1", "us-1"}
QUICK_START = "docs-quick-start-controlplane-1.yaml"


@dataclass(frozen=True)
class Plane:
    root: Path
    name: str

    @property
    def out(self) -> Path:
        return self.root / "out" / self.name

    def stages(self) -> dict[Path, Path]:
        """The folder that each Flux Kustomization applies, by that Kustomization's file."""
        files = sorted((self.out / "flux").glob("kustomization-*.yaml"))
        assert files
        return {file: self.root / load(file.read_text())[0]["spec"]["path"] for file in files}

    def folders(self) -> list[Path]:
        return [*self.stages().values(), self.out / "flux"]

    def objects(self, kind: str | None = None) -> list[dict]:
        found = [item for folder in self.folders() for item in objects_in(folder)]
        return [item for item in found if kind in (None, item["kind"])]


class Loader(yaml.CSafeLoader):
    """Reads a bare `=` or `<<` value as text, as Kubernetes does. PyYAML alone refuses both."""


for tag in ("value", "merge"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", Loader.construct_yaml_str)


def load(stream: str) -> list[dict]:
    return [document for document in yaml.load_all(stream, Loader) if document]


def manifests_in(folder: Path) -> list[Path]:
    """The suffix of a folder is a fingerprint. Such a folder only refers to the one without it."""
    return [file for file in sorted(folder.with_suffix("").glob("*.yaml")) if file.name != "kustomization.yaml"]


def objects_in(folder: Path) -> list[dict]:
    return [item for file in manifests_in(folder) for item in load(file.read_text())]


def corpus() -> list[Path]:
    return yaml_files("FORGEC_CORPUS", "valid")


def completed(file: Path) -> str:
    """The file's text. CobaltCore applies Neutron's OVNCentral separately, and forgec needs it in the environment."""
    text = file.read_text()
    for plane in (document for document in load(text) if document["kind"] == "ControlPlane"):
        if neutron := (plane["spec"].get("services") or {}).get("neutron"):
            central = {"apiVersion": "ovn.openstack.c5c3.io/v1alpha1", "kind": "OVNCentral"}
            central["metadata"] = {"name": neutron["ovn"]["centralRef"]["name"]}
            central["spec"] = {"tls": {"issuerRef": {"name": "ovn-ca"}}}
            text += "\n---\n" + yaml.safe_dump(central)
    return text


def sources() -> dict[str, list[Path]]:
    """The input files of each environment."""
    examples = {folder.name: sorted(folder.iterdir()) for folder in (PROJECT / "environments").glob("[!_.]*")}
    examples["s3-and-nfs"] = sorted(S3_AND_NFS.iterdir())
    examples |= {f"{file.parts[-3]}-example": [file] for file in sorted(PROJECT.glob("services/*/example/plane.yaml"))}
    return examples | {file.stem: [file] for file in [*sorted(SPECS.glob("*.yaml")), *corpus()]}


def render(root: Path, name: str, files: list[Path]) -> Plane:
    (root / "environments" / name).mkdir(parents=True, exist_ok=True)
    # An example may refer to a base or to another example.
    for other in (PROJECT / "environments").iterdir():
        if other.name.startswith("_") or {name, other.name} == SHARING_A_KEYSTONE:
            shutil.copytree(other, root / "environments" / other.name, dirs_exist_ok=True)
    for file in files:
        copy = root / "environments" / name / file.name
        if file in corpus():
            copy.write_text(completed(file))
        else:
            (shutil.copytree if file.is_dir() else shutil.copyfile)(file, copy)
    run(forgec(), "-C", root, "render", name)
    return Plane(root, name)


def render_longest(root: Path) -> Plane:
    """The eight core services, with the longest name and namespace that forgec allows."""
    (plane,) = load((S3_AND_NFS / "controlplane.yaml").read_text())
    (settings,) = load((PROJECT / "environments/production/environment.yaml").read_text())
    settings["spec"].pop("patches", None)
    plane["metadata"] = {"name": "n" * 63, "namespace": "s" * 63}
    file = root / "longest.yaml"
    file.write_text(yaml.safe_dump_all([plane, settings]))
    file.write_text(completed(file))
    refusal = run(forgec(), "render", "--file", file, status=1).stderr
    plane["metadata"]["name"] = "n" * int(re.search(r"can have at most (\d+)", refusal)[1])
    file.write_text(yaml.safe_dump_all([plane, settings]))
    file.write_text(completed(file))
    return render(root, "longest", [file])
