"""Enable the dashboard plugins in $DASHBOARD_PLUGINS that the image has installed but not enabled.

The settings file imports this module before it sets anything, so its own settings override those of a plugin.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

ENABLED = import_module("openstack_dashboard.local.enabled")


def waiting() -> list[Path]:
    """Return the folders of the plugins that are installed but not enabled."""
    turned_on = {file.name for file in Path(ENABLED.__path__[0]).iterdir()}
    specs = (find_spec(name) for name in os.environ.get("DASHBOARD_PLUGINS", "").split())
    folders = (Path(spec.origin).parent for spec in specs if spec and spec.origin)
    return [folder for folder in folders if not turned_on & {file.name for file in folder.glob("enabled/_[0-9]*.py")}]


def turn_on(plugin: Path, settings: dict[str, object]) -> None:
    ENABLED.__path__.append(str(plugin / "enabled"))
    for snippet in sorted(plugin.glob("local_settings.d/_[0-9]*.py")):
        exec(snippet.read_text(encoding="utf-8"), settings)
    # A snippet names its policy files as if they had been copied to Horizon's own folder.
    for name in ("POLICY_FILES", "DEFAULT_POLICY_FILES"):
        files = settings[name]
        if isinstance(files, dict):
            files.update(
                {key: str(plugin / "conf" / file) for key, file in files.items() if (plugin / "conf" / file).exists()}
            )


if being_loaded := sys.modules.get("openstack_dashboard.settings"):
    for folder in waiting():
        turn_on(folder, vars(being_loaded))
