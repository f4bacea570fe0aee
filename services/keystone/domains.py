"""domains.py SPEC: create each backend's domain, or check that a domain to adopt exists. No domain is ever deleted."""

import sys
import uuid
from typing import Any

from keystone import exception

import in_process
from backend_spec import Object, Spec


def ensure(apis: Any, domain: Object) -> None:
    name, description = domain["name"], {"description": domain["description"]} if "description" in domain else {}
    try:
        existing = apis.resource_api.get_domain_by_name(name)
    except exception.DomainNotFound:
        if domain["mode"] == "Adopt":
            raise SystemExit(f"there is no domain {name} to adopt; create it, or use `mode: Manage`") from None
        identifier = uuid.uuid4().hex
        apis.resource_api.create_domain(identifier, {"id": identifier, "name": name, "enabled": True} | description)
        return
    if description and domain["mode"] == "Manage":
        apis.resource_api.update_domain(existing["id"], description)


if __name__ == "__main__":
    managers = in_process.load()
    for backend in Spec.read(sys.argv[1]).backends:
        ensure(managers, backend["domain"])
