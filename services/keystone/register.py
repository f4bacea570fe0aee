"""register.py SPEC: create or update each identity provider, with its mapping, protocol, groups and their roles."""

import sys
from typing import Any

from keystone import exception
from keystone.federation import utils

import in_process
from backend_spec import MARKER, Object, Provider, Spec


def register(apis: Any, provider: Provider) -> None:
    federation = apis.federation_api
    domain = apis.resource_api.get_domain_by_name(provider.backend["domain"]["name"])["id"]
    for group in provider.backend.get("groups", []):
        _group(apis, domain, group)

    mapping_id, mapping = f"{provider.id}-mapping", {"rules": provider.rules(), "schema_version": "1.0"}
    utils.validate_mapping_structure(mapping)
    known = {stored["id"] for stored in federation.list_mappings()}
    (federation.update_mapping if mapping_id in known else federation.create_mapping)(mapping_id, mapping)

    row = {"description": MARKER, "remote_ids": [provider.remote_id]}
    try:
        if federation.get_idp(provider.id)["domain_id"] != domain:
            raise SystemExit(f"the identity provider {provider.id} belongs to another domain, which cannot change")
    except exception.IdentityProviderNotFound:
        federation.create_idp(provider.id, row | {"domain_id": domain, "enabled": False})

    protocol = {"mapping_id": mapping_id, "remote_id_attribute": provider.settings["remoteIDAttribute"]}
    known = {stored["id"] for stored in federation.list_protocols(provider.id)}
    write = federation.update_protocol if provider.protocol in known else federation.create_protocol
    write(provider.id, provider.protocol, protocol)
    # A former protocol is not deleted, because that would delete its users too. It gets the same settings as the
    # current one, so that it reads only headers that the proxy strips from requests.
    for former in known - {provider.protocol}:
        federation.update_protocol(provider.id, former, protocol)
    federation.update_idp(provider.id, row | {"enabled": True})


def _group(apis: Any, domain: str, group: Object) -> None:
    description = {"description": group["description"]} if "description" in group else {}
    try:
        stored_group = apis.identity_api.get_group_by_name(group["name"], domain)
        apis.identity_api.update_group(stored_group["id"], description)
    except exception.GroupNotFound:
        stored_group = apis.identity_api.create_group({"name": group["name"], "domain_id": domain} | description)
    for grant in group.get("roleAssignments", []):
        scope = {"domain_id": domain}
        if project := grant.get("project"):
            owner = (
                apis.resource_api.get_domain_by_name(project["domainName"])["id"] if "domainName" in project else domain
            )
            scope = {"project_id": apis.resource_api.get_project_by_name(project["name"], owner)["id"]}
        role = apis.role_api.get_unique_role_by_name(grant["role"])
        apis.assignment_api.create_grant(role["id"], group_id=stored_group["id"], **scope)


if __name__ == "__main__":
    managers = in_process.load()
    for declared in Spec.read(sys.argv[1]).providers:
        register(managers, declared)
