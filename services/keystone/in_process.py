"""Load Keystone's own managers, which use its database directly.

They work before any API pod is running, and they need no Keystone password.
"""

from typing import Any

import keystone.conf
from keystone.common import provider_api, sql
from keystone.server import backends

CONFIG_DIRECTORY = "/etc/keystone/keystone.conf.d"


def configure(config_directory: str = CONFIG_DIRECTORY) -> None:
    keystone.conf.configure()
    sql.initialize()
    keystone.conf.set_external_opts_defaults()
    keystone.conf.CONF(args=[f"--config-dir={config_directory}"], project="keystone")


def load(config_directory: str = CONFIG_DIRECTORY) -> Any:
    configure(config_directory)
    backends.load_backends()
    return provider_api.ProviderAPIs
