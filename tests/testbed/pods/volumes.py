"""A pod's volumes as folders, and the Secrets, ConfigMaps and fields that they and its variables are filled from."""

import base64
import os
import re
import shutil
import time
from pathlib import Path
from urllib.parse import quote

from ..api import Api, Object
from ..hypervisors import disk
from ..layout import VOLUMES
from .host import Place
from .mirror import Mirror

NFS_DRIVER = "nfs.csi.k8s.io"
# The volumes whose files come from the API server.
FILLED_KINDS = ("secret", "configMap", "downwardAPI", "projected")
# By path: the content and the mode.
Files = dict[str, tuple[bytes, int]]


class Sources:
    def __init__(self, api: Api) -> None:
        self.api = api
        self._mirrors = {kind: Mirror(kind) for kind in ("Secret", "ConfigMap")}

    def data(self, kind: str, reference: Object, namespace: str) -> dict[str, bytes]:
        """The entries of the object that `reference` names. A LookupError makes the pod wait for it."""
        name = reference.get("secretName") or reference["name"]
        found = self._mirrors[kind].get(name, namespace)
        if found is None:
            if reference.get("optional"):
                return {}
            raise LookupError(f"the {kind} {name} does not exist")
        decode = base64.b64decode if kind == "Secret" else str.encode
        return {key: decode(value) for key, value in found.get("data", {}).items()}


def field(pod: Object, place: Place, path: str) -> str:
    """A field of the downward API."""
    if entry := re.fullmatch(r"metadata\.(labels|annotations)\['(.+)'\]", path):
        return str(pod["metadata"].get(entry[1], {}).get(entry[2], ""))
    part, name = path.split(".")
    return str(
        {"podIP": place.pod_address, "hostIP": place.node_address}[name] if part == "status" else pod[part][name]
    )


class Volumes:
    def __init__(self, pod: Object, place: Place, folder: Path, sources: Sources) -> None:
        self._pod, self._place, self._folder, self._sources = pod, place, folder, sources
        self._namespace = pod["metadata"]["namespace"]
        security = pod["spec"].get("securityContext", {})
        self._group = security.get("fsGroup", 0)
        self._added_mode = 0o440 if "fsGroup" in security else 0
        self._written: dict[str, Files] = {}
        self._token = ""
        self.paths: dict[str, Path] = {}

    def update(self) -> None:
        """Make each volume, or bring its files up to date."""
        for volume in self._pod["spec"].get("volumes", []):
            name = volume["name"]
            (kind,) = volume.keys() - {"name"}
            if name not in self.paths:
                self.paths[name] = self._make(name, kind, volume[kind])
            if kind in FILLED_KINDS:
                self._write(name, self._files(kind, volume[kind]))

    def _make(self, name: str, kind: str, source: Object) -> Path:
        if kind == "hostPath":
            return self._make_on_node(source)
        if kind == "persistentVolumeClaim":
            claim = self._sources.api.get("PersistentVolumeClaim", source["claimName"], self._namespace)
            volume = self._sources.api.get("PersistentVolume", claim["spec"]["volumeName"])
            folder = Path(volume["spec"]["hostPath"]["path"])
        elif kind == "csi" and source["driver"] == NFS_DRIVER:
            # A folder stands in for the export.
            folder = VOLUMES / "nfs" / quote("{server}:{share}".format_map(source["volumeAttributes"]), safe="")
        elif kind in ("emptyDir", *FILLED_KINDS):
            folder = self._folder / name
        else:
            raise NotImplementedError(f"the pod runner has no {kind} volumes")
        folder.mkdir(parents=True, exist_ok=True)
        os.chown(folder, -1, self._group)
        folder.chmod(0o2777)
        return folder

    def _make_on_node(self, source: Object) -> Path:
        path: Path = disk(self._pod["spec"]["nodeName"]) / source["path"].lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if source.get("type") == "FileOrCreate":
            path.touch()
        else:
            path.mkdir(exist_ok=True)
        return path

    def _files(self, kind: str, source: Object) -> Files:
        mode = source["defaultMode"]
        files: Files = {}
        for part in source["sources"] if kind == "projected" else [{kind: source}]:
            ((part_kind, reference),) = part.items()
            if part_kind == "serviceAccountToken":
                account = self._pod["spec"]["serviceAccountName"]
                self._token = self._token or self._sources.api.token(account, self._namespace)
                files[reference["path"]] = (self._token.encode(), mode)
            elif part_kind == "downwardAPI":
                for item in reference["items"]:
                    files[item["path"]] = (
                        field(self._pod, self._place, item["fieldRef"]["fieldPath"]).encode(),
                        mode,
                    )
            else:
                data = self._sources.data(
                    "Secret" if part_kind == "secret" else "ConfigMap", reference, self._namespace
                )
                for item in reference.get("items") or [{"key": key, "path": key} for key in data]:
                    if item["key"] in data or not reference.get("optional"):
                        files[item["path"]] = (data[item["key"]], item.get("mode", mode))
        return files

    def _write(self, name: str, files: Files) -> None:
        """As the kubelet does, write all files into a new folder, and then move the link `..data` to it."""
        if self._written.get(name) == files:
            return
        root, version = self.paths[name], f"..{time.time_ns()}"
        (root / version).mkdir()
        for path, (content, mode) in files.items():
            target = root / version / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            os.chown(target, 0, self._group)
            target.chmod(mode | self._added_mode)
        (root / "..data_tmp").symlink_to(version)
        (root / "..data_tmp").rename(root / "..data")
        entries = {Path(path).parts[0] for path in files}
        for entry in root.iterdir():
            if entry.name not in {*entries, version, "..data"}:
                (os.unlink if entry.is_symlink() else shutil.rmtree)(entry)
        for entry_name in entries - set(os.listdir(root)):
            (root / entry_name).symlink_to(f"..data/{entry_name}")
        self._written[name] = files
