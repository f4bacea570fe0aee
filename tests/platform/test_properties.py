"""What holds for any spec. The samples are seeded: see random_specs.py."""

import ast
import base64
import json
import random
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

import pytest
from oslo_config import cfg, iniparser

import api_server
from planes import load
from programs import forgec, run
from random_specs import SEED, changed, draw, example, fields, fixture, is_text, small_example, stream

BASES = {
    "keystone": small_example,
    "glance": lambda: small_example("glance"),
    "horizon": lambda: small_example("horizon", "barbican"),
    "cinder": lambda: small_example("cinder"),
    "all": example,
    "federated": lambda: fixture("federated"),
    "placed": lambda: fixture("placed"),
    "external": lambda: fixture("external"),
}
STEPS = 25

MARK = "zq7"
AWKWARD = [
    f"{MARK}: #a 'b' \"c\" \\n \\ [d] {{e}} *f &g !h %i @j `k` |",
    f"{MARK} $a ${{b}} $(c) $$ %(d)s {{{{ e }}}} {{% f %}}",
    f' "{MARK} é 雲 👩\u200d🔬\u00a0\t" ',
    f"{MARK}\n[a]\nb = c\r\n---\n\x85\u2028\x1b\x7f\ufeff ",
]
FREE_FORMATS = (None, "line", "openstack-name", "option-value")


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server.start(tmp_path_factory.mktemp("kubernetes")) as api:
        yield api


def is_accepted(documents: list[dict], what: str) -> bool:
    """Whatever the spec, the answer is a report, and never a crash or a built-in descriptor's failure."""
    result = run(forgec(), "check", "--file=-", "--format=json", stdin=stream(documents), status=None)
    assert result.returncode in (0, 1), f"{what}\n{result.stderr}"
    errors = [
        diagnostic for diagnostic in json.loads(result.stdout)["diagnostics"] if diagnostic["severity"] == "error"
    ]
    assert bool(errors) == bool(result.returncode), what
    assert all(error["code"] != "descriptor" and error["help"] for error in errors), f"{what}\n{errors}"
    return not errors


@pytest.mark.parametrize("base", BASES)
def test_any_spec_gets_an_answer_and_what_is_accepted_the_api_server_accepts(api, base):
    dice, documents, kept = random.Random(f"{SEED} {base}"), BASES[base](), []
    # Sizing has most of the fields, so a block is drawn first.
    blocks = {}
    for index, path, field in fields(documents):
        blocks.setdefault((index, *path[:3]), []).append((index, path, field))
    for _ in range(STEPS):
        index, path, field = dice.choice(dice.choice(list(blocks.values())))
        value = draw(field, dice)
        candidate, what = changed(documents, index, path, value, dice), f"{path} = {value!r}"
        if is_accepted(candidate, what):
            documents, kept = candidate, [*kept, what]
    assert len(kept) >= STEPS // 5

    manifests = re.split(r"(?m)^---\n", run(forgec(), "render", "--file=-", stdin=stream(documents)).stdout)
    for namespace in {load(manifest)[0]["metadata"].get("namespace") for manifest in manifests} - {None}:
        api.create_namespace(namespace)
    for definition in (manifest for manifest in manifests if "\nkind: CustomResourceDefinition\n" in manifest):
        (api.folder / "crd.yaml").write_text(definition)
        api.install_crds([api.folder / "crd.yaml"])
    refusals = [response.json()["message"] for response in map(api.apply, manifests) if not response.ok]
    assert not refusals, "\n".join([*refusals, *kept])


def filled(template: str) -> str:
    """A Go template's text, with a word for each value that it takes from a Secret."""
    return re.sub(r"\{\{.*?\}\}", lambda action: "{{" if action[0] == '{{ "{{" }}' else "value", template)


def readings(value, key: str = "", expands: bool = False, template: bool = False) -> Iterator[list[str]]:
    """Each text of an object that has the mark, in every way that the program which gets it may read it."""
    if isinstance(value, dict):
        for name, child in value.items():
            yield from readings(name)
            if key == "binaryData":
                child = base64.b64decode(child).decode()
            is_expanded = expands or name in ("command", "args", "env")
            yield from readings(child, str(name), is_expanded, template or name == "target")
    elif isinstance(value, list):
        for child in value:
            yield from readings(child, key, expands, template)
    # A folder of the bucket is only named after the region.
    elif isinstance(value, str) and MARK in value and key != "prefix":
        value = filled(value) if template else value
        if key.endswith(".conf"):
            sections = {}
            iniparser.BaseParser.parse(cfg.ConfigParser(key, sections), value.split("\n"))
            texts = [text for options in sections.values() for texts in options.values() for text in texts]
            yield from ([text, text.replace("$$", "$")] for text in texts if MARK in text)
        elif key.endswith(".py"):
            yield from readings([node.value for node in ast.walk(ast.parse(value)) if isinstance(node, ast.Constant)])
        elif key.endswith((".yaml", ".json")):
            yield from readings(load(value))
        else:
            # The kubelet halves each `$$` of a command or a variable.
            text = value.replace("$$", "$") if expands else value
            ways = [text]
            with suppress(ValueError):
                ways += shlex.split(text)
            # A script may take a map as JSON in a variable.
            with suppress(ValueError):
                if expands and isinstance(parsed := json.loads(text), dict):
                    ways += [way for inner in readings(parsed) for way in inner]
            yield ways


def text_fields() -> Iterator:
    seen = set()
    for base, documents in ((name, build()) for name, build in BASES.items()):
        for index, path, field in fields(documents):
            is_free = is_text(field) and field.get("x-format") in FREE_FORMATS and not {"enum", "pattern"} & set(field)
            # An option that every service has, or a Python setting of any type.
            if path[-2:] == ("*", "*") and path[-3] in ("extraConfig", "globalExtraConfig"):
                is_free, path = True, (*path[:-2], "DEFAULT", "instance_format")
            elif path[-1] == "extraConfig":
                is_free, path = True, (*path, "SITE_BRANDING")
            # A shape that several services have is tried once.
            key = path[-2:] if "ipBlock" in path else path[-2 if path[-1] in ("*", "backend") else -3 :]
            if is_free and key not in seen:
                seen.add(key)
                yield pytest.param(base, index, path, id=".".join(map(str, (documents[index]["kind"], *path))))


@pytest.mark.parametrize(("base", "index", "path"), list(text_fields()))
def test_any_text_comes_back_whole_or_is_refused(base, index, path):
    for text in AWKWARD:
        documents = changed(BASES[base](), index, path, text, random.Random(SEED))
        result = run(forgec(), "render", "--file=-", stdin=stream(documents), status=None)
        if result.returncode:
            assert result.returncode == 1 and "error[" in result.stderr and "error[descriptor]" not in result.stderr
            continue
        found = list(readings(load(result.stdout)))
        assert found or "warning[" in result.stderr, "the text is neither rendered nor pointed out"
        for ways in found:
            assert any(text in way for way in ways), (text, ways[0])


def test_awkward_text_is_not_simply_refused():
    def rendered(text, *path):
        documents = changed(BASES["horizon"](), 0, ("spec", *path), text, random.Random(SEED))
        return list(readings(load(run(forgec(), "render", "--file=-", stdin=stream(documents)).stdout)))

    for text in AWKWARD:
        assert rendered(text, "services", "horizon", "extraConfig", "SITE_BRANDING")
        # In a rule, spaces, brackets and `%` have a meaning.
        assert rendered("role:" + re.sub(r"[\s()%]", "", text), "globalPolicyOverrides", "rules", "admin")
    for text in AWKWARD[:-1]:
        assert rendered(text.replace("$", "$$"), "globalExtraConfig", "DEFAULT", "instance_format")
