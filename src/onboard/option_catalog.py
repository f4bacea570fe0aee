"""option_catalog.py PACKAGE: print the option catalog of the Python environment that runs this script.

The script needs only the service's own libraries, so it runs in any image of a service. docs/configuring.md describes
the format.
"""

import json
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

Definition = dict[str, Any]
Sections = dict[str, dict[str, Definition]]

TYPES = {"Boolean": "boolean", "Integer": "integer", "Float": "number"}
# This matches the name in a declaration such as `cfg.StrOpt("name", ...)`.
DECLARATION = re.compile(rb"""\b\w*Opt\(\s*(?:name\s*=\s*)?["']([a-zA-Z][\w.-]*)["']\s*[,)]""")


def main(package: str) -> None:
    options = list(declared_options())
    sections: Sections = {}
    for section, option in options:
        definitions, definition = sections.setdefault(section, {}), describe(option)
        definitions[option.dest] = common(definitions.get(option.dest, definition), definition)
    add_old_names(sections, options)
    login = login_options()
    listed = {name for definitions in [login, *sections.values()] for name in definitions}

    blocks = ",\n".join(f"{json.dumps(name)}:{block(definitions)}" for name, definitions in sorted(sections.items()))
    print(f'{{"package":{json.dumps(f"{package}=={metadata.version(package)}")},')
    print(f'"policies":{block(policy_references())},')
    print(f'"unlisted":{lines(names_in_source() - listed)},')
    print(f'"login":{block(login)},\n"sections":{{\n{blocks}}}}}')


def declared_options() -> Iterator[tuple[str, Any]]:
    """Yield each option that the service or a library lists or registers on import, together with its section."""
    for entry in sorted(metadata.entry_points(group="oslo.config.opts"), key=lambda entry: entry.name):
        for group, options in call(entry):
            section = section_name(getattr(group, "name", group))
            yield from ((section, option) for option in options)
    registry = import_module("oslo_config.cfg").CONF
    for name, group in [(None, registry), *registry._groups.items()]:
        yield from ((section_name(name), info["opt"]) for info in group._opts.values())


def call(entry: metadata.EntryPoint) -> Any:
    """Load and call an entry point, and replace each missing module with a mock.

    A driver imports its vendor's library before it declares its options, and that library may not be installed.
    """
    while True:
        try:
            return entry.load()()
        except ModuleNotFoundError as error:
            if error.name is None or error.name in sys.modules:
                raise
            sys.modules[error.name] = MagicMock()


def describe(option: Any) -> Definition:
    value: Any = option.type
    form = None
    classes = class_names(value)
    if option.multi:
        form = "repeated"
    elif "List" in classes:
        value, form = value.item_type, "brackets" if value.bounds else "commas"
    elif "Dict" in classes:
        value, form = None, "braces" if value.bounds else "commas"
    kind = next((TYPES[name] for name in class_names(value) if name in TYPES), None)
    choices = getattr(value, "choices", None) or []
    definition = {
        "type": kind,
        "list": form,
        "min": getattr(value, "min", None) if kind else None,
        "max": getattr(value, "max", None) if kind else None,
        "choices": sorted("" if choice is None else str(choice) for choice in choices) or None,
        "deprecated": option.deprecated_for_removal or None,
        "secret": option.secret or None,
    }
    return {key: value for key, value in definition.items() if value is not None}


def class_names(value: object) -> list[str]:
    return [parent.__name__ for parent in type(value).__mro__]


def common(one: Definition, other: Definition) -> Definition:
    """Return what two definitions of one option agree on. The option is secret if either of them says so.

    Two drivers may define the same option differently, and only the definition of the loaded driver applies.
    """
    shared = {key: value for key, value in one.items() if other.get(key) == value}
    return shared | ({"secret": True} if one.get("secret") or other.get("secret") else {})


def add_old_names(sections: Sections, options: list[tuple[str, Any]]) -> None:
    successors: dict[tuple[str, str], set[tuple[str, str]]] = {}
    for section, option in options:
        for old in option.deprecated_opts:
            old_section = section_name(old.group) if old.group else section
            old_name = (old.name or option.dest).replace("-", "_")
            successors.setdefault((old_section, old_name), set()).add((section, option.dest))
    for (old_section, old_name), new_names in successors.items():
        section, name = min(new_names)
        renamed = ", ".join(f"[{section}] {name}" for section, name in sorted(new_names))
        definitions = sections.setdefault(old_section, {})
        # An old name can also be the name of a current option.
        is_current = old_name in definitions and not definitions[old_name].get("deprecated")
        if not is_current and (old_section, old_name) not in new_names:
            definitions[old_name] = {**sections[section][name], "renamed": renamed}


def login_options() -> dict[str, Definition]:
    """Return the options that keystoneauth registers at run time in a section that has `auth_type`.

    Few services list all of them.
    """
    loading = import_module("keystoneauth1.loading")
    shared = [
        *loading.get_auth_common_conf_options(),
        *loading.get_session_conf_options(),
        *loading.get_adapter_conf_options(),
    ]
    definitions = {option.dest: describe(option) for option in shared}
    for _, loader in sorted(loading.get_available_plugin_loaders().items()):
        for option in loader.get_options():
            name, secret = option.name.replace("-", "_"), {"secret": True} if option.secret else {}
            definitions.setdefault(name, {}).update(secret)
            for old in option.deprecated:
                definitions.setdefault(old.name.replace("-", "_"), {}).update({**secret, "renamed": name})
    return definitions


def names_in_source() -> set[str]:
    """Return the names of the options that any installed module declares, even if it is never listed or imported."""
    files = Path(sysconfig.get_path("purelib")).rglob("*.py")
    sources = (file.read_bytes() for file in files if not {"tests", "oslo_config"} & set(file.parts))
    declaring = (source for source in sources if b"Opt(" in source)
    return {name.decode().replace("-", "_") for source in declaring for name in DECLARATION.findall(source)}


def policy_references() -> dict[str, list[str]]:
    """Map each oslo.policy rule to the rules that its default refers to. Old rule names refer to no rules."""
    rules = [rule for entry in metadata.entry_points(group="oslo.policy.policies") for rule in call(entry)]
    old_names: dict[str, list[str]] = {rule.deprecated_rule.name: [] for rule in rules if rule.deprecated_rule}
    return old_names | {rule.name: sorted(set(re.findall(r"\brule:([^\s)]+)", rule.check_str))) for rule in rules}


def section_name(group: str | None) -> str:
    return "DEFAULT" if group in (None, "", "DEFAULT") else str(group).lower()


def block(definitions: dict[str, Any]) -> str:
    """Format a JSON object with one entry on each line, so that a new release gives a readable diff."""
    entries = (
        f" {json.dumps(name)}:{json.dumps(definition, separators=(',', ':'))}"
        for name, definition in sorted(definitions.items())
    )
    return "{\n" + ",\n".join(entries) + "}"


def lines(names: set[str]) -> str:
    return "[\n" + ",\n".join(f" {json.dumps(name)}" for name in sorted(names)) + "]"


if __name__ == "__main__":
    main(*sys.argv[1:])
