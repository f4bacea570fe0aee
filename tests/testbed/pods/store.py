"""The images that the pod runner knows. Layers are unpacked once, and outlast the cluster."""

import json
import tarfile
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..api import Object
from ..layout import CACHE, STATE
from ..process import run

LAYERS = CACHE / "layers"
TAGS = STATE / "tags"


@dataclass(frozen=True)
class Image:
    config: Object
    # The lowest comes first.
    layers: list[str]


def add(archive: Path) -> None:
    """Take an archive from `images`, under all of its tags."""
    with tarfile.open(archive) as members:
        (manifest,) = _document(members, "manifest.json")
        config = _document(members, "config.json")["config"]
    image = Image(config, [str(_unpack(archive, layer)) for layer in manifest["Layers"]])
    TAGS.mkdir(exist_ok=True)
    for tag in manifest["RepoTags"]:
        _record(tag).write_text(json.dumps(asdict(image)))


def find(tag: str) -> Image:
    """The image with this tag. Nothing is ever pulled."""
    if not _record(tag).exists():
        raise LookupError(f"the image {tag} was not loaded")
    return Image(**json.loads(_record(tag).read_text()))


def _record(tag: str) -> Path:
    return TAGS / quote(tag, safe="")


def _document(members: tarfile.TarFile, name: str) -> Any:
    file = members.extractfile(name)
    assert file is not None
    return json.load(file)


def _unpack(archive: Path, layer: str) -> Path:
    folder = LAYERS / layer.removesuffix(".tar")
    if not folder.exists():
        LAYERS.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=LAYERS))
        pipeline = 'tar -xOf "$1" "$2" | tar -x --numeric-owner -C "$3"'
        run(["bash", "-o", "pipefail", "-c", pipeline, "bash", archive, layer, partial], timeout=900)
        partial.chmod(0o755)
        partial.rename(folder)
    return folder
