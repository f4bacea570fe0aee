"""The real oslo.config reads in each workload what the user wrote, for seeded random options of the catalogs."""

import configparser
import fnmatch
import json
import random
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from pod_files import diagnostics, example, mount, render, variables
from testbed import images, pins
from testbed.layout import PROJECT

SERVICES = [pair for pair in pins.releases() if (PROJECT / "services" / pair[0] / "catalogs").is_dir()]
# The example that also has what inherits the service's options.
FOLLOWERS = {"nova": "nova-compute", "neutron": "neutron-metadata-agent"}
TEXTS = ["plain", "two words", " padded ", '"quoted"', "a = b # c", "[x", "naïve; 100%", "back\\slash", "on"]
SEEDS = range(6)


class Wish:
    """One option as the user writes it, and what the service must then read under the option's present name."""

    def __init__(self, dice, section, name, definition, may_be_secret):
        self.field, self.secret = (section, name), None
        renamed = re.match(r"\[(.+?)\] ([^,]+)", definition.get("renamed", ""))
        self.name = renamed.groups() if renamed else self.field
        form = definition.get("list")
        items = [item(dice, definition) for _ in range(dice.randint(1, 3) if form else 1)]
        if form and form != "repeated":
            # As a pair, a text also suits an option that is a dictionary.
            is_text = "type" not in definition and "choices" not in definition
            items = [f"k{index}:v{index}" if is_text else value for index, value in enumerate(items)]
        self.expected = items if form else items[0]
        self.written = [str(value) for value in items] if form else str(items[0])
        if definition.get("secret") or (may_be_secret and form in (None, "repeated") and dice.random() < 0.15):
            if form in (None, "repeated") and isinstance(items[0], str) and "choices" not in definition:
                items = [f"{value}$x" for value in items]
                self.expected = items if form else items[0]
            self.secret = ("\n" if form == "repeated" else ",").join(map(str, items))
            self.written = {"secretKeyRef": {"name": "mine", "key": f"{section}.{name}".replace(":", "-")}}

    def is_met_by(self, value):
        # An option may be a dictionary, or a list of them.
        parts = value if isinstance(value, list) else [value]
        if parts and all(isinstance(part, dict) for part in parts):
            value = [f"{key}:{inner}" for part in parts for key, inner in part.items()]
        return value == self.expected or as_text(value) == as_text(self.expected)


def as_text(value):
    return [str(inner) for inner in value] if isinstance(value, list) else str(value)


def item(dice, definition):
    if choices := [choice for choice in definition.get("choices", []) if choice]:
        return dice.choice(choices)
    match definition.get("type"):
        case "boolean":
            return dice.random() < 0.5
        case "integer" | "number":
            least = int(definition.get("min", 1))
            return dice.randint(least, int(min(definition.get("max", least + 99), least + 99)))
    return dice.choice(TEXTS)


def workloads(objects, folders):
    runs_pods = (item for item in objects if item["kind"] in ("Deployment", "DaemonSet"))
    return [item for item in runs_pods if item["metadata"]["labels"]["app.kubernetes.io/name"] in folders]


def computed_options(objects, folders):
    """Whatever forgec sets in a file or a variable is where the user's value is most likely to lose."""
    names = set()
    for item in objects:
        if item["kind"] == "ConfigMap" and item["metadata"]["labels"].get("app.kubernetes.io/name") in folders:
            for text in (text for key, text in item.get("data", {}).items() if key.endswith(".conf")):
                parser = configparser.RawConfigParser(strict=False, default_section="none")
                parser.read_string(text)
                names |= {(section, name) for section in parser.sections() for name in parser[section]}
    for section, name in re.findall(r"\bOS_([A-Z_]+?)__([A-Z_]+)", json.dumps(workloads(objects, folders))):
        names.add((section if section == "DEFAULT" else section.lower(), name.lower()))
    return names


def wishes(dice, catalog, computed):
    listed = {(section, name): entry for section, names in catalog["sections"].items() for name, entry in names.items()}
    anywhere = {name: entry for (_, name), entry in listed.items() if "renamed" not in entry}
    targets = {f"[{section}] {name}" for section, name in computed}
    groups = [
        sorted(computed),
        [name for name, entry in listed.items() if entry.get("renamed") in targets],
        [name for name, entry in listed.items() if entry.get("list") == "repeated"],
        [name for name, entry in listed.items() if entry.get("list") in ("commas", "brackets", "braces")],
        list(listed),
    ]
    chosen = sorted({name for group in groups for name in dice.sample(group, min(len(group), 10))})
    # These steer oslo.config itself.
    chosen = [(section, name) for section, name in chosen if not name.startswith(("config_", "shell_completion"))]
    definitions = {name: listed.get(name, anywhere.get(name[1], {})) for name in chosen}
    # Some workloads are given no secret of these sections.
    without_secrets = ("api_database", "keystone_authtoken")
    made = [Wish(dice, *name, entry, name[0] not in without_secrets) for name, entry in definitions.items()]
    return [wish for wish in made if not (wish.secret and wish.name[0] in without_secrets)]


def accepted(documents, service, wanted):
    """Writes the wishes into the spec, without those that forgec refuses. Returns them, and its warnings."""
    for _ in range(5):
        options = documents[0]["spec"]["services"][service]["extraConfig"] = {}
        for wish in wanted:
            options.setdefault(wish.field[0], {})[wish.field[1]] = wish.written
        found = diagnostics(documents)
        errors = [problem for problem in found if problem["severity"] == "error"]
        if not errors:
            return wanted, found
        assert {error["code"] for error in errors} <= {"protected-option", "conflict", "service-rule"}, errors
        wanted = [wish for wish in wanted if not any(is_about(error, wish) for error in errors)]
    raise AssertionError(errors)


def is_about(problem, wish):
    return problem["field"].endswith("[{}][{}]".format(*wish.field))


def is_inherited(folder, wish):
    patterns = yaml.safe_load((PROJECT / "services" / folder / "service.yaml").read_text()).get("notInherited", [])
    deciding = [pattern for pattern in patterns if fnmatch.fnmatch("/".join(wish.field), pattern.lstrip("!"))]
    return not deciding or deciding[-1].startswith("!")


def lay_out(objects, workload, wanted, root):
    """What `oslo_reader.py` has to know of the workload's program."""
    secrets = {wish.written["secretKeyRef"]["key"]: wish.secret for wish in wanted if wish.secret}

    def secret(name, key):
        # This stands in for External Secrets, whose copy has each `$` doubled.
        return secrets[key].replace("$", "$$") if name.endswith("-from-mine") else "provided"

    pod = workload["spec"]["template"]["spec"]
    for container in [*pod.get("initContainers", []), *pod["containers"]]:
        mount(objects, pod, container, root)
        if container["name"] == "complete-config":
            script = re.sub(r" /(etc|mnt)/", rf" {root}/\1/", container["command"][-1].replace("$$", "$"))
            subprocess.run([*container["command"][:-1], script], env=variables(container, secret), check=True)
    (main,) = pod["containers"]
    env = variables(main, secret)
    arguments = [
        f"{flag}={root}{path}" for flag, path in re.findall(r"(--config-\w+)=(\S+)", " ".join(main["command"]))
    ]
    folder = next((value for name, value in env.items() if name.endswith("_CONFIG_DIR")), "/")
    named = next((value.split(";") for name, value in env.items() if name.endswith("_CONFIG_FILES")), None)
    files = named and [f"{root}{Path(folder, name)}" for name in named if name.endswith(".conf")]
    return {"root": str(root), "env": env, "arguments": arguments, "files": files}


@pytest.mark.parametrize(("service", "release"), SERVICES)
def test_each_workload_reads_what_the_user_wrote(service, release, tmp_path):
    folders = {service, FOLLOWERS.get(service, service)}
    catalog = json.loads((PROJECT / f"services/{service}/catalogs/{release}.json").read_text())
    documents = example(FOLLOWERS.get(service, service), release)
    documents[0]["spec"]["infrastructure"] = {"messaging": {}}
    computed = computed_options(render(documents), folders)

    pods, expectations = [], []
    for seed in SEEDS:
        wanted, warnings = accepted(documents, service, wishes(random.Random(seed), catalog, computed))
        assert len(wanted) >= 10
        objects = render(documents)
        for workload in workloads(objects, folders):
            name, folder = workload["metadata"]["name"], workload["metadata"]["labels"]["app.kubernetes.io/name"]
            unreached = [warning for warning in warnings if f"does not reach {folder}" in warning["message"]]
            here = [
                wish
                for wish in wanted
                if is_inherited(folder, wish) and not any(is_about(each, wish) for each in unreached)
            ]
            pod = lay_out(objects, workload, wanted, tmp_path / f"{seed}-{name}")
            pods.append(pod | {"options": [wish.name for wish in here]})
            expectations.append((seed, name, here))

    reader = [Path(__file__).with_name("oslo_reader.py"), PROJECT / "src/onboard/option_catalog.py", service]
    done = subprocess.run(
        [images.service_python(service, release), "-I", *reader], input=json.dumps(pods), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    wrong = [
        (seed, name, wish.field, wish.expected, value)
        for (seed, name, here), values in zip(expectations, json.loads(done.stdout), strict=True)
        for wish, value in zip(here, values, strict=True)
        if not wish.is_met_by(value)
    ]
    assert wrong == []
