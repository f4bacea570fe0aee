"""Prints the option catalog of the Python environment that runs it: `python option_catalog.py PACKAGE`.

It needs only oslo.config, so it runs in any image of a service. docs/checking.md describes the format.
"""

import json
import sys
import tempfile
from importlib import import_module, metadata
from typing import Any
from unittest.mock import MagicMock

Option = dict[str, Any]

TYPES = {
    "boolean value": "boolean",
    "integer value": "integer",
    "port value": "integer",
    "floating point value": "number",
}


def main(package: str) -> None:
    data = generate(installed_namespaces())
    sections: dict[str, dict[str, Option]] = {}
    for group, content in data["options"].items():
        options = sections.setdefault(section_name(group), {})
        for entry in content["opts"]:
            option = describe(entry)
            # Two drivers may define one option in two ways, and only the one that is loaded counts.
            options[entry["dest"]] = option if options.get(entry["dest"], option) == option else {}
    for group, entries in data["deprecated_options"].items():
        for entry in entries:
            section, name = section_name(entry["replacement_group"]), entry["replacement_name"].replace("-", "_")
            old = {**sections[section][name], "renamed": f"[{section}] {name}"}
            sections.setdefault(section_name(group), {}).setdefault(entry["name"].replace("-", "_"), old)

    blocks = ",\n".join(f"{json.dumps(name)}:{block(options)}" for name, options in sorted(sections.items()))
    pin = json.dumps(f"{package}=={metadata.version(package)}")
    print(f'{{"package":{pin},\n"login":{block(login_options())},\n"sections":{{\n{blocks}}}}}')


def installed_namespaces() -> list[str]:
    """Those of the service and of every library beside it."""
    entries = metadata.entry_points(group="oslo.config.opts")
    for entry in entries:
        load(entry)
    return sorted(entries.names)


def load(entry: metadata.EntryPoint) -> None:
    """A driver imports its vendor's library before it declares its options, so a mock stands in for an absent one."""
    while True:
        try:
            entry.load()()
        except ModuleNotFoundError as error:
            if error.name is None or error.name in sys.modules:
                raise
            sys.modules[error.name] = MagicMock()
        else:
            return


def generate(namespaces: list[str]) -> Any:
    """Runs oslo-config-generator, in this process because of the mocks."""
    with tempfile.NamedTemporaryFile() as output:
        arguments = ["--format=json", f"--output-file={output.name}", *(f"--namespace={it}" for it in namespaces)]
        import_module("oslo_config.generator").main(arguments)
        return json.load(output)


def login_options() -> dict[str, Option]:
    """What keystoneauth registers, once it runs, in a section that has `auth_type`. Few services list it all."""
    loading = import_module("keystoneauth1.loading")
    loaders = loading.get_available_plugin_loaders()
    common = [*loading.get_auth_common_conf_options(), *loading.get_session_conf_options()]
    options: dict[str, Option] = {option.dest: {} for option in common}
    for _, loader in sorted(loaders.items()):
        for option in loader.get_options():
            for name in [option.name, *(old.name for old in option.deprecated)]:
                options.setdefault(name.replace("-", "_"), {}).update({"secret": True} if option.secret else {})
    return options


def describe(entry: dict[str, Any]) -> Option:
    kind = TYPES.get(entry["type"])
    option = {
        "type": kind,
        "min": entry["min"] if kind else None,
        "max": entry["max"] if kind else None,
        "choices": sorted("" if value is None else str(value) for value, _ in entry["choices"]) or None,
        "deprecated": entry["deprecated_for_removal"] or None,
        "secret": entry["secret"] or None,
    }
    return {key: value for key, value in option.items() if value is not None}


def section_name(group: str) -> str:
    return group if group == "DEFAULT" else group.lower()


def block(options: dict[str, Option]) -> str:
    """One line for each option, so that a new release reads as a diff."""
    lines = (f" {json.dumps(name)}:{json.dumps(it, separators=(',', ':'))}" for name, it in sorted(options.items()))
    return "{\n" + ",\n".join(lines) + "}"


if __name__ == "__main__":
    main(*sys.argv[1:])
