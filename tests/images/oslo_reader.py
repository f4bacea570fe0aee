"""Runs in a service's image, and says what oslo.config reads in each of the pods that standard input describes.

The options are the service's own, with their old names and their form of list. Only their types are widened, so that a
random text passes for a URL or an address.
"""

import copy
import json
import os
import runpy
import sys

from oslo_config import cfg, types

script, project = sys.argv[1:]
catalog = runpy.run_path(script)
declared = {}
for section, option in catalog["declared_options"]():
    declared.setdefault((section, option.dest), option)
by_name = {name: option for (_, name), option in declared.items()}


def widened(kind):
    if isinstance(kind, types.List):
        return types.List(widened(kind.item_type), bounds=kind.bounds)
    if isinstance(kind, types.Dict):
        return types.Dict(bounds=kind.bounds)
    plain = (plain for plain in (types.Boolean, types.Integer, types.Float) if isinstance(kind, plain))
    return next(plain, types.String)()


def read(pod):
    os.environ.clear()
    os.environ.update(pod["env"])
    cfg._get_config_dirs = lambda project=None: [f"{pod['root']}/etc/{project}", f"{pod['root']}/etc"]
    config = cfg.ConfigOpts()
    config(pod["arguments"], project=project, prog=f"{project}-api", default_config_files=pod["files"])
    values = []
    for section, name in pod["options"]:
        option = copy.copy(declared.get((section, name)) or by_name.get(name) or cfg.StrOpt(name))
        is_pairs = option.multi and isinstance(option.type, types.Dict)
        option.type, option.required = types.String() if is_pairs else widened(option.type), False
        group = None if section == "DEFAULT" else section
        config.register_opt(option, group=group)
        values.append((config[group] if group else config)[name])
    return values


json.dump([read(pod) for pod in json.load(sys.stdin)], sys.stdout)
