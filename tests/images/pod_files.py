"""Renders a service's example, and lays a pod's files and variables out in a folder, as a kubelet would."""

import base64
import json
import os
import subprocess
from pathlib import Path

import yaml

from testbed.layout import PROJECT

FORGEC = os.environ.get("FORGEC", PROJECT / "target/debug/forgec")


def example(folder, release):
    documents = list(yaml.safe_load_all((PROJECT / "services" / folder / "example/plane.yaml").read_text()))
    documents[0]["spec"]["openStackRelease"] = release
    return documents


def forgec(*arguments, documents, cwd=None):
    text = "\n---\n".join(map(json.dumps, documents))
    return subprocess.run([FORGEC, *arguments, "--file=-"], input=text, capture_output=True, text=True, cwd=cwd)


def diagnostics(documents):
    return json.loads(forgec("check", "--format=json", documents=documents).stdout)["diagnostics"]


def render(documents, cwd=None):
    done = forgec("render", documents=documents, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return list(yaml.load_all(done.stdout, yaml.CSafeLoader))


def config_map_files(objects, source):
    config_map = next(
        item for item in objects if (item["kind"], item["metadata"]["name"]) == ("ConfigMap", source["name"])
    )
    data = {key: text.encode() for key, text in config_map.get("data", {}).items()}
    data |= {key: base64.b64decode(text) for key, text in config_map.get("binaryData", {}).items()}
    return {item["path"]: data[item["key"]] for item in source["items"]} if "items" in source else data


def mount(objects, pod, container, root):
    """Writes what the container gets from ConfigMaps below `root`. Its other volumes are empty folders."""
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    for entry in container["volumeMounts"]:
        volume, target = volumes[entry["name"]], Path(f"{root}{entry['mountPath']}")
        sources = [
            source["configMap"]
            for source in volume.get("projected", {"sources": [volume]})["sources"]
            if "configMap" in source
        ]
        if "subPath" in entry:
            target = target.parent
        target.mkdir(parents=True, exist_ok=True)
        for source in sources:
            for path, content in config_map_files(objects, source).items():
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                (target / path).write_bytes(content)


def variables(container, secret):
    """`secret` gives the value of a Secret's key."""

    def value(variable):
        if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
            return secret(reference["name"], reference["key"])
        return variable.get("value", "192.0.2.1").replace("$$", "$")

    return {variable["name"]: value(variable) for variable in container.get("env", [])}
