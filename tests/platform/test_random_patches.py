"""Seeded random patches give what the real kustomize gives, down to the order of list items."""

import copy
import json
import random

import pytest

from planes import load
from programs import forgec, run
from random_specs import small_example, stream

# A new item of each list that merges by key, from its number.
ITEMS = {
    "containers": lambda n: {"name": f"new-{n}", "image": "busybox"},
    "initContainers": lambda n: {"name": f"init-{n}", "image": "busybox"},
    "env": lambda n: {"name": f"NEW_{n}", "value": str(n)},
    "volumes": lambda n: {"name": f"new-{n}", "emptyDir": {}},
    "volumeMounts": lambda n: {"name": "tmp", "mountPath": f"/new/{n}"},
    "ports": lambda n: {"containerPort": 9000 + n, "protocol": "UDP" if n % 2 else "TCP"},
    "imagePullSecrets": lambda n: {"name": f"new-{n}"},
    "hostAliases": lambda n: {"ip": f"192.0.2.{n}", "hostnames": ["a"]},
    "topologySpreadConstraints": lambda n: {"topologyKey": f"n{n}", "whenUnsatisfiable": "DoNotSchedule", "maxSkew": 1},
    # These are replaced.
    "tolerations": lambda n: {"key": f"new-{n}", "operator": "Exists"},
    "schedulingGates": lambda n: {"name": f"new-{n}"},
}
KEYS = ["name", "mountPath", "containerPort", "protocol", "ip", "topologyKey", "whenUnsatisfiable"]
CHANGES = {"volumeMounts": {"readOnly": False}, "ports": {"hostPort": 80}, "topologySpreadConstraints": {"maxSkew": 3}}
IN_POD = ["initContainers", "volumes", "imagePullSecrets", "hostAliases", "topologySpreadConstraints"]
IN_CONTAINER = ["env", "volumeMounts", "ports"]
REPLACED = ["tolerations", "schedulingGates"]


def list_patch(dice, name, existing):
    if dice.random() < 0.1:
        return []
    items = [ITEMS[name](number) for number in dice.sample(range(1, 6), dice.randint(0, 3))]
    if name in REPLACED:
        return items
    # Without its volumes, a pod would be invalid.
    may_drop = name != "volumes"
    if existing and may_drop and dice.random() < 0.2:
        return dice.choice([None, [{"$patch": "delete"}], [{"$patch": "replace"}, *items]])

    def key_of(item):
        return {key: item[key] for key in KEYS if key in item}

    items = [item for item in items if key_of(item) not in map(key_of, existing)]
    for item in dice.sample(existing, dice.randint(0, len(existing))):
        is_dropped = may_drop and dice.random() < 0.3
        items.append(key_of(item) | ({"$patch": "delete"} if is_dropped else CHANGES.get(name, {})))
    if existing and dice.random() < 0.2:
        items.append(key_of(ITEMS[name](9)) | {"$patch": "delete"})
    dice.shuffle(items)
    return items


def merge_patch(dice, item):
    pod = item["spec"]["template"]["spec"]
    main = next(container for container in pod["containers"] if container["name"] == "keystone")
    container = {name: list_patch(dice, name, main.get(name, [])) for name in IN_CONTAINER if dice.random() < 0.5}
    container |= dice.choice(
        [{}, {"livenessProbe": None}, {"resources": {"$patch": "replace"}}, {"lifecycle": {"$patch": "delete"}}]
    )
    containers = [{"name": "keystone", **container}, *([ITEMS["containers"](dice.randint(1, 3))] * dice.randint(0, 1))]
    dice.shuffle(containers)
    spec = {name: list_patch(dice, name, pod.get(name, [])) for name in IN_POD + REPLACED if dice.random() < 0.4}
    metadata = {"name": "any", "finalizers": [f"example.com/{n}" for n in dice.sample(range(4), dice.randint(1, 3))]}
    template = {"spec": spec | {"containers": containers}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": template}}


def operations(dice, item):
    """On a list and a block of their own, so that every result is a valid object."""
    base = "/spec/template/spec"
    size = dice.randint(3, 5)
    chosen = [
        {"op": "replace", "path": f"{base}/tolerations", "value": [ITEMS["tolerations"](n) for n in range(size)]},
        {"op": dice.choice(["add", "replace"]), "path": f"{base}/nodeSelector", "value": {"a/b": "c"}},
    ]
    for number in range(dice.randint(1, 3)):
        at, to = (f"{base}/tolerations/{dice.choice([*range(-size, size), -1])}" for _ in range(2))
        operation = dice.choice(
            [
                {"op": "add", "path": dice.choice([at, f"{base}/tolerations/-"]), "value": {"key": f"a{number}"}},
                {"op": "remove", "path": at},
                {"op": "replace", "path": at, "value": {"key": f"r{number}"}},
                {"op": "replace", "path": f"{at}/effect", "value": "NoSchedule"},
                {"op": "replace", "path": f"{base}/nodeSelector/x~1y", "value": "z"},
                {"op": "copy", "from": at, "path": to},
                {"op": "move", "from": at, "path": to},
                {"op": "test", "path": f"{base}/absent", "value": None},
            ]
        )
        size -= operation["op"] == "remove"
        chosen.append(operation)
    return chosen


def render(patches):
    settings = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"patches": patches}}
    return load(run(forgec(), "render", "--file=-", stdin=stream([small_example()[0], settings])).stdout)


def kustomize(folder, item, patches):
    (folder / "object.yaml").write_text(json.dumps(item))
    (folder / "kustomization.yaml").write_text(json.dumps({"resources": ["object.yaml"], "patches": patches}))
    return load(run("kustomize", "build", folder).stdout)[0]


def of_kind(objects, kind):
    return next(item for item in objects if item["kind"] == kind and "k-orc" not in item["apiVersion"])


@pytest.fixture(scope="module")
def unpatched():
    return render([])


@pytest.mark.parametrize("seed", range(60))
def test_a_series_of_patches_gives_what_kustomize_gives(unpatched, tmp_path, seed):
    dice, original = random.Random(seed), of_kind(unpatched, "Deployment")
    patches, expected = [], copy.deepcopy(original)
    for _ in range(3):
        body = dice.choice([merge_patch, merge_patch, operations])(dice, expected)
        patches.append({"target": {"kind": "Deployment"}, "patch": json.dumps(body)})
        expected = kustomize(tmp_path, original, patches)
    assert of_kind(render(patches), "Deployment") == expected


@pytest.mark.parametrize(
    ("kind", "bodies", "options"),
    [
        ("MariaDB", ["spec: {env: [{name: A, value: a}]}", "spec: {env: [{name: B, value: b}]}"], {}),
        ("MariaDB", ["spec: {storage: {$patch: replace, size: 1Gi}, myCnf: null}"], {}),
        ("ServiceAccount", ["imagePullSecrets: [{name: a}]", "imagePullSecrets: [{name: b}]"], {}),
        ("MariaDB", ["metadata: {name: any, labels: {a: 1}, annotations: {b: true}}"], {}),
        ("ServiceAccount", ["secrets: [{name: a}]", "secrets: [{name: b}]"], {}),
        ("PodDisruptionBudget", ["spec: {unhealthyPodEvictionPolicy: AlwaysAllow}"], {"allowNameChange": True}),
        ("PodDisruptionBudget", ["spec: {unhealthyPodEvictionPolicy: AlwaysAllow}"], {"allowKindChange": True}),
    ],
)
def test_other_kinds_and_options_follow_kustomize_too(unpatched, tmp_path, kind, bodies, options):
    original = of_kind(unpatched, kind)
    named = {"kind": kind, "metadata": {"name": "any"}}
    target = {"kind": kind, "name": original["metadata"]["name"]}
    patches = [{"target": target, "patch": json.dumps(named | load(body)[0]), "options": options} for body in bodies]
    assert kustomize(tmp_path, original, patches) in render(patches)
