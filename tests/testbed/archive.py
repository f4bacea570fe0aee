"""Writes the docker-archive format that `ctr images import` reads."""

import hashlib
import io
import json
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path


def write_archive(
    target: Path, tag: str, config: Mapping[str, object], layers: Sequence[Path], aliases: Sequence[str] = ()
) -> None:
    digests = [_digest(layer) for layer in layers]
    documents = {
        "config.json": {
            "architecture": "amd64",
            "os": "linux",
            "config": config,
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
        },
        "manifest.json": [
            {"Config": "config.json", "RepoTags": [tag, *aliases], "Layers": [f"{d}.tar" for d in digests]}
        ],
    }
    with tarfile.open(target, "w") as archive:
        for name, document in documents.items():
            data = json.dumps(document).encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for layer, digest in zip(layers, digests, strict=True):
            archive.add(layer, f"{digest}.tar")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
