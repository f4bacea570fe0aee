"""Nothing is accepted and ignored: each leaf of the schema, changed alone, alters the output or the diagnostics.

A block that several services share is one Rust type. It is walked whole at its first place, and by its first leaf at
the others, unless FORGEC_ALL_FIELDS is set.
"""

import copy
import json
import os
import re
import shutil
from functools import cache

import pytest

from planes import S3_AND_NFS, SPECS, load
from programs import forgec, run
from testbed.layout import PROJECT

# Values by a field's `x-format`, or by its name where the schema has only a pattern.
SAMPLES = {
    "absolute-path": ["/srv/one", "/srv/two"],
    "address": ["a.test:1", "b.test:2"],
    "count-or-percent": ["1", "2"],
    "cron": ["0 4 * * *", "0 5 * * *"],
    "duration": ["24h", "168h"],
    "host-and-port": ["a.test", "b.test"],
    "hostname": ["a.example.com", "b.example.com"],
    "http-url": ["https://a.example.com", "https://b.example.com"],
    "image-digest": ["sha256:" + "a" * 64, "sha256:" + "b" * 64],
    "ip-address": ["192.0.2.53", "2001:db8::53"],
    "ipv4-network": ["10.1.0.0/16", "10.2.0.0/16"],
    "python-name": ["ONE", "TWO"],
    "quantity": ["100Gi", "200Gi"],
    "release": ["2026.1", "2026.2"],
    "storage-size": ["3Gi", "4Gi"],
    "url-path": ["/one", "/two"],
    "utc-time": ["2027-01-01T00:00:00Z", "2027-01-02T00:00:00Z"],
    "version": ["9.0.0", "9.1.0"],
    "healthManagers": ["10.1.0.1:5555", "10.1.0.2:5555"],
    "workloads": ["api", "agent", "compute", "controller", "northd"],
    "from": ["../../one", "../../two"],
    "emptyDir": [{}, {"medium": "Memory"}],
    "cidr": ["10.0.0.0/8", "10.0.0.0/9"],
    "except": ["10.1.0.0/16", "10.2.0.0/16"],
}
PATTERNED = [
    "one",
    "two",
    "/one",
    "one/two",
    "one:1",
    "two:2",
    "HTTP_ONE",
    "HTTP_TWO",
    "ldap://a.test",
    "0" * 8 + "-0000" * 3 + "-" + "0" * 12,
]
# What a block needs, beyond its required fields, to be valid and in use. The key is the end of its path.
COMPANIONS = {
    "autoscaling": {"maxReplicas": 50, "targetCPUUtilization": 50},
    "image": {"tag": "custom"},
    "runner": {"image": {"repository": "one", "tag": "custom"}},
    "restore": {"time": "2026-01-01T00:00:00Z"},
    "restore.services.keystone": {"time": "2026-01-01T00:00:00Z"},
    "federationProxyImage": {"tag": "custom"},
    "proxyImage": {"tag": "custom"},
    "api.podDisruptionBudget": {"minAvailable": "1"},
    "tolerations.0": {"key": "taint", "effect": "NoExecute"},
    "dedicatedBackingServices": {"cache": {}},
    "ingress.0": {"podSelector": {}},
    "to.0": {"podSelector": {}},
    "matchExpressions.0": {"operator": "In", "values": ["a"]},
    "injectMetadata": {"properties": {"a": "b"}},
    "extraMounts.0": {"text": "a"},
    "extraMounts.0.volume": {"emptyDir": {}},
    "roleAssignments.0": {"domain": True},
    "patches.0": {
        "target": {"kind": "Deployment|CronJob"},
        "patch": "[{op: add, path: /metadata/labels/a, value: b}]",
    },
}
# What the rest of the plane's spec needs, or the block must lack, for the fields whose path matches.
SETTINGS = [
    (
        r"^restore\.",
        "backup.s3",
        {"endpoint": "https://s3.test", "bucket": "b", "credentialsSecretRef": {"name": "s3"}},
    ),
    (r"(.*extraMounts\.0)\.(?:secretKeyRef|configMapKeyRef|volume|from)", r"\1.text", None),
    (r"(.*extraMounts\.0)\.from", r"\1.from", "../../one"),
    (r"patches\.0\.options", "patches.0.target.kind", "PodDisruptionBudget"),
    (r"patches\.0\.options", "patches.0.patch", "{apiVersion: policy/v1, kind: Other, metadata: {name: other}}"),
    (r"messaging\.tls", "infrastructure.messaging.secretRef.name", "broker"),
    (r"(services\.\w+)\.targetClusterRef", r"\1.namespace.name", "far"),
    (r"(services\.(?!watchdog)\w+)\.targetClusterRef", r"\1.publicEndpoint", "https://far.test"),
    (r"services\.\w+\.targetClusterRef", "services.keystone.publicEndpoint", "https://far.test"),
    (r"services\.\w+\.targetClusterRef", "infrastructure.messaging.secretRef.name", "broker"),
    (r"keystone\.caBundleSecretRef", "services.keystone.targetClusterRef.name", "far"),
    (r"keystone\.caBundleSecretRef", "services.keystone.namespace.name", "far"),
    (r"keystone\.caBundleSecretRef", "services.keystone.publicEndpoint", "https://far.test"),
    (r"keystone\.sharedWith", "services.keystone.publicEndpoint", "https://far.test"),
    (r"keystone\.external", "services.keystone.mode", "External"),
    (r"secretStore\.external", "services.barbican.secretStore.dedicated", None),
    (r"libvirt\.cpuModels", "libvirt.cpuMode", "custom"),
    (r"decompression", "services.glance.staging.unbounded", True),
    (r"(.*(?:ingress|to)\.0)\.ipBlock", r"\1.podSelector", None),
    (r"(.*roleAssignments\.0)\.project", r"\1.domain", None),
    (r"(.*(?:backends\.0|backupBackend))\.rbd", r"\1.nfs", None),
    (r"(.*(?:backends\.0|backupBackend))\.rbd", r"\1.type", "RBD"),
    (r"(.*cinder\.(?:backends\.0|backupBackend))\.ceph", r"\1.nfs", None),
    (r"(.*glance\.backends\.0)\.ceph", r"\1.s3", None),
    (r"(.*(?:backends\.0|backupBackend))\.ceph", r"\1.type", "RBD"),
    (r"keys\.secretRef", "keys.openBaoRef", None),
    (r"physicalNetworks\.0", "services.neutron.physicalNetworks.0.flat", True),
    (r"providerNetworks\.0", "services.neutron.physicalNetworks", [{"name": "one", "flat": True}]),
    (r"idpMetadata\.secretRef", "saml.idpMetadata.inline", None),
    (r"remoteCompute", "infrastructure.messaging.secretRef.name", "broker"),
    (r"remoteCompute", "infrastructure.messaging.tls.caBundleSecretRef.name", "ca"),
    *(
        (r"remoteCompute", f"services.{service}.publicEndpoint", "https://far.test")
        for service in ("keystone", "glance", "placement", "neutron")
    ),
]


@cache
def examples() -> list[dict]:
    files = [
        *sorted(S3_AND_NFS.iterdir()),
        *sorted((PROJECT / "environments/production").glob("*.yaml")),
        SPECS / "federated.yaml",
        SPECS / "external.yaml",
    ]
    return [document for file in files for document in load(file.read_text())]


def kinds() -> list[str]:
    return json.loads(run(forgec(), "schema").stdout)["properties"]["kind"]["examples"]


def example(kind: str, **spec) -> dict:
    return copy.deepcopy(
        next(
            document for document in examples() if document["kind"] == kind and spec.items() <= document["spec"].items()
        )
    )


def plane_with(*names: str) -> dict:
    """A plane with the examples of those `names` that are services, and with the fuller blocks of `s3-and-nfs`."""
    plane = example("ControlPlane")
    fuller, spec = plane["spec"]["services"], {"openStackRelease": "2026.1", "services": {}}
    for file in (path for name in names if (path := PROJECT / f"services/{name}/example/plane.yaml").exists()):
        own = load(file.read_text())[0]["spec"]
        spec |= {**own, "services": spec["services"] | own["services"]}
    for name, block in spec["services"].items():
        spec["services"][name] = {key: value for key, value in fuller.get(name, block).items() if key != "gateway"}
    spec["services"]["keystone"] = {}
    if "messaging" in names:
        spec["infrastructure"] = {"messaging": {}}
    return {**plane, "spec": spec}


def documents_for(kind: str, path: list[str]) -> list[dict]:
    """The least that compiles and uses the field. The first document is the one to change."""
    plane, central = plane_with(*path[:2]), example("OVNCentral")
    rest = [central] if "neutron" in plane["spec"]["services"] else []
    ceph = {**example("Ceph"), "metadata": {"name": "one"}}
    rest += [ceph] if "ceph" in path else []
    monitored = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"monitoring": {}}}
    if "watchdog" in path:
        # The watchdog has its exporter only beside a service with agents.
        plane = plane_with("cinder")
        rest = [monitored]
    if kind == "OVNCentral" and path == ["exporterImage"]:
        return [central, plane, monitored]
    on_ceph = {"backends": [{"name": "ceph", "type": "RBD", "isDefault": True, "ceph": {"name": "one"}}]}
    if kind == "Ceph":
        plane = plane_with("nova", "cinder")
        volumes = {"name": "ceph", "type": "RBD", "ceph": {"name": "one"}}
        plane["spec"]["services"] |= {"glance": on_ceph, "cinder": {"backends": [volumes], "backupBackend": volumes}}
        pool = example("NovaCompute")
        pool["spec"]["libvirt"]["ceph"] = {"name": "one"}
        return [ceph, plane, central, pool]
    if kind == "Libvirt":
        return [example(kind), plane_with("nova"), central, example("NovaCompute")]
    if kind == "NovaCompute" and "ceph" in path:
        plane = plane_with("nova")
        plane["spec"]["services"]["glance"] = on_ceph
        return [example(kind), plane, central, ceph]
    if kind == "ControlPlane":
        profile = {"apiVersion": "c5c3.io/v1alpha1", "kind": "SizingProfile", "metadata": {"name": "one"}, "spec": {}}
        return [plane, *rest, *([profile] if "profileRef" in path else [])]
    if kind == "Environment":
        settings = monitored["spec"] if path[-1] in ("apiProxy", "cacheExporter") else {}
        return [{**example(kind), "metadata": {}, "spec": settings}, plane]
    if kind == "SizingProfile":
        plane["spec"]["sizing"] = {"profileRef": {"name": "one"}}
        return [{"apiVersion": "c5c3.io/v1alpha1", "kind": kind, "metadata": {"name": "one"}, "spec": {}}, plane, *rest]
    if kind == "Keystone":
        keystone = example(kind)
        del keystone["spec"]["bootstrap"]["publicEndpoint"]
        return [keystone]
    if kind == "KeystoneIdentityBackend":
        by_block = {"saml": "SAML", "oidc": "OIDC", "mappings": "OIDC", "groups": "OIDC"}
        return [example(kind, type=by_block.get(path[0], "LDAP")), example("Keystone")]
    if kind == "KeystoneService":
        return [
            {**example(kind), "spec": {**example(kind)["spec"], "controlPlaneRef": {"name": "cloud"}}},
            plane_with(),
        ]
    others = [example(other_kind) for other_kind in ("OVNCentral", "OVNChassis") if other_kind != kind]
    return [example(kind), plane_with(*([] if kind.startswith("OVN") else ["nova"])), *others]


def key_of(schema: dict, path: list[str]) -> str:
    """A key for a map, which is real where keys are checked."""
    if path[-1] in ("extraConfig", "globalExtraConfig"):
        return "oslo_policy" if isinstance(schema["additionalProperties"], dict) else "ONE"
    return {"oslo_policy": "policy_dirs", "services": "keystone", "volume": "emptyDir"}.get(path[-1], "one")


def children(schema: dict, path: list[str]) -> dict[str, dict]:
    if schema.get("type") == "array":
        return {"0": schema["items"]} if isinstance(schema.get("items"), dict) else {}
    if schema.get("additionalProperties"):
        return {
            key_of(schema, path): schema["additionalProperties"] if schema["additionalProperties"] is not True else {}
        }
    return schema.get("properties", {})


def leaves(schema: dict, path: list[str], seen: set[str]):
    """Each leaf's path."""
    below = children(schema, path)
    if not below:
        yield path
    for name, child in below.items():
        # The same block under the same name, or a size of the same shape under any.
        shape = json.dumps([None if "resources" in child.get("properties", {}) else name, child.get("properties")])
        if shape in seen and "properties" in child and not os.environ.get("FORGEC_ALL_FIELDS"):
            yield next(leaves(child, [*path, name], set()))
        else:
            seen.add(shape)
            yield from leaves(child, [*path, name], seen)


def samples(schema: dict, path: list[str]) -> list:
    name, kind = next(part for part in reversed(path) if part != "0"), schema.get("type")
    if "enum" in schema:
        return schema["enum"]
    if kind == "boolean":
        return [True, False]
    if kind == "integer":
        least, step = schema.get("minimum", 0), schema.get("multipleOf", 1)
        return [min(least + step * steps, schema.get("maximum", 10**9)) for steps in (2, 4, 0)]
    if kind == "array":
        return (
            [[sample] for sample in samples(schema.get("items", {}), path)]
            if schema.get("items") is not True
            else [["one"]]
        )
    if kind == "object":
        return [filled(schema, path)]
    found = SAMPLES.get(schema.get("x-format")) or SAMPLES.get(name) or PATTERNED[: None if "pattern" in schema else 2]
    return [sample for sample in found if re.search(schema.get("pattern", ""), str(sample))]


def filled(schema: dict, path: list[str]) -> dict:
    required = {name: samples(schema["properties"][name], [*path, name])[0] for name in schema.get("required", [])}
    companions = (fields for end, fields in COMPANIONS.items() if f".{'.'.join(path)}".endswith(f".{end}"))
    return required | copy.deepcopy(next(companions, {}))


def assign(block: dict, path: list[str], value) -> None:
    for name in path[:-1]:
        block = block[0] if isinstance(block, list) else block.setdefault(name, {})
    if isinstance(block, list):
        block[:1] = [value]
    else:
        block[path[-1]] = value


def prepare(spec: dict, schema: dict, path: list[str]) -> dict:
    """Give `spec` the blocks around the leaf, and return the leaf's schema."""
    block = spec
    for depth, name in enumerate(path[:-1], 1):
        schema = children(schema, ["", *path[: depth - 1]])[name]
        new = [] if schema.get("type") == "array" else filled(schema, path[:depth])
        if schema.get("minItems"):
            new = samples(schema, path[:depth])[0]
        if isinstance(block, list):
            block.extend([] if block else [new])
        block = block[0] if isinstance(block, list) else block.setdefault(name, new)
    return children(schema, ["", *path[:-1]])[path[-1]]


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """The diagnostics' severities, codes, fields and messages, and a hash of the files."""
    root = tmp_path_factory.mktemp("project")
    (root / "environments/test").mkdir(parents=True)
    for name in ("one", "two"):
        (root / name).write_text(name)

    @cache
    def compile_once(text: str):
        shutil.rmtree(root / "out", ignore_errors=True)
        (root / "environments/test/all.yaml").write_text(text)
        # A rollback is judged against an earlier render.
        for _ in range(2 if '"rollback"' in text else 1):
            done = run(forgec(), "-C", root, "render", status=None)
        assert done.returncode in (0, 1), done.stderr
        said = re.findall(r"^(error|warning)\[(.+?)\]: (.*)\n(?:.+\n)*?.*\^+ ?(.*)", done.stderr, re.MULTILINE)
        files = sorted(file for file in (root / "out").rglob("*") if file.is_file())
        return frozenset(said), hash(tuple((file, file.read_bytes()) for file in files))

    return lambda documents: compile_once(
        "\n---\n".join(json.dumps(document, indent=1, sort_keys=True) for document in documents)
    )


def fault(outcome, kind: str, schema: dict, path: list[str]) -> str | None:
    documents, dotted = documents_for(kind, path), ".".join(path)
    leaf = prepare(documents[0]["spec"], schema, path)
    for pattern, target, value in SETTINGS:
        if found := re.search(pattern, dotted):
            assign(documents[0]["spec"], found.expand(target).split("."), value)
    said, files = outcome(documents)
    if errors := [diagnostic for diagnostic in said if diagnostic[0] == "error"]:
        return f"the spec around it is refused: {errors}"
    values = samples(leaf, path)
    # A field that has only one value changes by going away, or is CobaltCore's default and refuses all others.
    for value in [*values, None, "another"] if len(values) == 1 and path[-1] != "0" else values:
        changed = copy.deepcopy(documents)
        assign(changed[0]["spec"], path, value)
        now_said, now_files = outcome(changed)
        if any(code == "invalid-value" for _, code, _, _ in now_said):
            continue
        # A warning at the field, or at a block around it, says why it changes nothing.
        places = [re.sub(r"\[(.*?)\]", r".\1", field) for *_, field in now_said]
        if (now_said, now_files) != (said, files) or any(f"spec.{dotted}.".startswith(f"{place}.") for place in places):
            return None
    return "no value alters the output or the diagnostics"


@pytest.mark.parametrize("kind", sorted(kinds()))
def test_each_leaf_alters_the_output_or_the_diagnostics(outcome, kind):
    def schema_of(kind):
        return json.loads(run(forgec(), "schema", kind).stdout)["properties"]["spec"]

    # The ControlPlane's case covers every leaf of the blocks that other kinds share with it.
    seen, schema = set(), schema_of(kind)
    if kind != "ControlPlane":
        list(leaves(schema_of("ControlPlane"), [""], seen))
    paths = [path[1:] for path in leaves(schema, [""], seen)]
    faults = {".".join(path): fault(outcome, kind, schema, path) for path in paths}
    assert faults
    assert not any(faults.values()), "\n".join(f"{path}: {why}" for path, why in faults.items() if why)


def test_a_field_that_is_ignored_would_be_noticed(outcome):
    def blind(documents):
        return outcome([{**documents[0], "spec": {**documents[0]["spec"], "region": "RegionOne"}}])

    schema = json.loads(run(forgec(), "schema", "ControlPlane").stdout)["properties"]["spec"]
    assert fault(outcome, "ControlPlane", schema, ["region"]) is None
    assert fault(blind, "ControlPlane", schema, ["region"]) == "no value alters the output or the diagnostics"
