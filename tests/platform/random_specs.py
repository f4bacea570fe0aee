"""Changes to a spec, drawn from the schema that forgec prints. FORGEC_PROPERTY_SEED picks other ones."""

import copy
import json
import os
import random
import re
from collections.abc import Iterator
from functools import cache

from planes import S3_AND_NFS, SPECS, load
from programs import forgec, run
from testbed.layout import PROJECT

SEED = int(os.environ.get("FORGEC_PROPERTY_SEED", "1"))

# Values at the edges of each format, and some beyond them.
FORMATS = {
    "absolute-path": ["/srv/a", "/srv/a b/c"],
    "address": ["cache.test:11211", "[::1]:11211"],
    "count-or-percent": ["0", "1", "50%", "100%"],
    "utc-time": ["2027-01-01T00:00:00Z"],
    "cron": ["@daily", "*/5 * * * *", "0 0 29 2 *", "0 9 ? * Mon-Fri"],
    "dns-label": ["a", "0", "y", "n" * 63],
    "dns-subdomain": ["a", "0", "on", "a.b", ".".join(["n" * 63] * 3 + ["n" * 61])],
    "duration": ["24h", "168h", "1m", "1.5h", "1ns"],
    "host": ["db.test", "10.0.0.1", "::1"],
    "host-and-port": ["mon.test", "10.0.0.1:6789"],
    "hostname": ["a.test", "0.test", "b.test"],
    "http-url": ["https://a.test", "http://b.test:8080/", "https://[::1]/a"],
    "image-digest": ["sha256:" + "0" * 64],
    "image-repository": ["r", "registry.test:5000/a/b"],
    "image-tag": ["latest", "2026.1-p1", "1e3"],
    "ip-address": ["192.0.2.53", "2001:db8::53"],
    "ipv4-network": ["10.0.0.0/8", "0.0.0.0/0"],
    "label-value": ["", "a", "true", "n" * 63],
    "qualified-name": ["a", "example.com/a", "y"],
    "quantity": ["0", "1", "1.5", "100m", "1n", "2Gi", "1e3", "7Ei", ".5"],
    "release": ["2026.1", "2026.2"],
    "service-name": ["a", "y", "n" * 30, "n" * 63],
    "storage-size": ["1Mi", "9999Ti"],
    "url-path": ["/", "/a/b", "/%20"],
}
TEXTS = ["a", "A_1", "/a", "", " ", "a b", "é", "0", "cpu", "memory", "a.b/c", "n" * 64, "n" * 300]

Path = tuple[str | int, ...]


@cache
def schema(kind: str) -> dict:
    return json.loads(run(forgec(), "schema", kind).stdout)


def example() -> list[dict]:
    """The documents of the plane on S3 and NFS. An alias in them would tie one field to another."""
    files = [*sorted(S3_AND_NFS.iterdir()), PROJECT / "environments/production/environment.yaml"]
    documents = json.loads(json.dumps([document for file in files for document in load(file.read_text())]))
    for document in documents:
        document["spec"].pop("patches", None)
    return documents


def fixture(name: str) -> list[dict]:
    return json.loads(json.dumps(load((SPECS / f"{name}.yaml").read_text())))


def small_example(*services: str) -> list[dict]:
    """The same with only these services, which is far quicker to compile."""
    plane, settings = (
        next(document for document in example() if document["kind"] == kind) for kind in ("ControlPlane", "Environment")
    )
    declared = {name: plane["spec"]["services"][name] for name in ("keystone", *services)}
    plane["spec"] = {"openStackRelease": "2026.1", "services": declared, "infrastructure": {"messaging": {}}}
    return [plane, settings]


def leaves(field: dict, path: Path = ()) -> Iterator[tuple[Path, dict]]:
    """Each field that holds no others. A list stands for its first item, and a map for the key `*`."""
    if "properties" in field:
        # An option's value may be text as well as a block.
        if is_text(field):
            yield path, field
        for name, child in field["properties"].items():
            yield from leaves(child, (*path, name))
    elif isinstance(field.get("items"), dict):
        yield from leaves(field["items"], (*path, 0))
    elif isinstance(field.get("additionalProperties"), dict):
        yield from leaves(field["additionalProperties"], (*path, "*"))
    elif field.get("type") != "null":
        yield path, field


def fields(documents: list[dict]) -> Iterator[tuple[int, Path, dict]]:
    """The leaves of each document's `spec`, without those of services that are not declared."""
    for index, document in enumerate(documents):
        known = schema(document["kind"])["properties"]["spec"]
        absent = set(known["properties"].get("services", {}).get("properties", {}))
        absent -= set(document["spec"].get("services", {}))
        for path, field in leaves(known, ("spec",)):
            if not (path[1] in ("services", "sizing") and path[2] in absent):
                yield index, path, field


def is_text(field: dict) -> bool:
    return "string" in field.get("type", [])


def draw(field: dict, dice: random.Random):
    """A value that the schema is likely to allow."""
    if "enum" in field:
        return dice.choice(field["enum"])
    if is_text(field):
        every = [*TEXTS, *(text for texts in FORMATS.values() for text in texts)]
        fitting = [text for text in every if "pattern" in field and re.search(field["pattern"], text)]
        return dice.choice(fitting or FORMATS.get(field.get("x-format"), TEXTS))
    match field.get("type"):
        case "integer" | "number":
            least = field.get("minimum", -1)
            return dice.choice([least, least + 1, least + 2, field.get("maximum", 2**31 - 1)])
        case "boolean":
            return dice.choice([True, False])
        case "array":
            return [draw(field["items"], dice) for _ in range(field.get("minItems", 0))]
        case "object":
            return {name: draw(field["properties"][name], dice) for name in field.get("required", [])}
    return dice.choice([1, "a", [], {}, True])


def changed(documents: list[dict], index: int, path: Path, value, dice: random.Random) -> list[dict]:
    """A copy with `value` at `path`. A block that is new on the way there gets the fields that it requires."""
    documents = copy.deepcopy(documents)
    node, field = documents[index], schema(documents[index]["kind"])
    for depth, step in enumerate(path, start=1):
        if step == 0:
            field = field["items"]
            node.extend([] if node else [draw(field, dice)])
        elif step in field.get("properties", {}):
            field = field["properties"][step]
        else:
            step = draw({"type": "string", **field.get("propertyNames", {})}, dice) if step == "*" else step
            field = field.get("additionalProperties", {})
        if depth == len(path):
            node[step] = value
        elif "properties" in field and is_text(field):
            node[step] = {}
        elif step != 0 and step not in node:
            node[step] = draw(field, dice)
        node = node[step]
    return documents


def stream(documents: list[dict]) -> str:
    """JSON, with every character escaped that YAML would not take as it is."""
    text = "\n---\n".join(json.dumps(document, indent=1, ensure_ascii=False) for document in documents)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff]", lambda found: f"\\u{ord(found[0]):04x}", text)
