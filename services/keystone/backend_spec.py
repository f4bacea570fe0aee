"""Read the KeystoneIdentityBackend documents, in the form in which the compiler passes them to pods and Jobs."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Object = dict[str, Any]

# This description marks the identity providers that forgec manages, and therefore may disable.
MARKER = "Managed by forgec"


@dataclass(frozen=True)
class Provider:
    """An OIDC or SAML backend."""

    backend: Object

    @property
    def name(self) -> str:
        return str(self.backend["name"])

    @property
    def is_oidc(self) -> bool:
        return "oidc" in self.backend

    @property
    def settings(self) -> Object:
        return dict(self.backend["oidc" if self.is_oidc else "saml"])

    @property
    def id(self) -> str:
        return str(self.settings.get("identityProviderName", self.name))

    @property
    def protocol(self) -> str:
        return str(self.settings["protocolID"])

    @property
    def remote_id(self) -> str:
        return str(self.settings["issuer" if self.is_oidc else "idpEntityID"])

    @property
    def auth_path(self) -> str:
        return f"/v3/OS-FEDERATION/identity_providers/{self.id}/protocols/{self.protocol}/auth"

    @property
    def metadata_url(self) -> str | None:
        """Return the URL of the provider's metadata, or None if the spec or a Secret already holds the metadata."""
        if not self.is_oidc:
            return dict[str, str](self.settings["idpMetadata"]).get("url")
        if "endpoints" in self.settings:
            return None
        return str(
            self.settings.get("providerMetadataURL", f"{self.remote_id.rstrip('/')}/.well-known/openid-configuration")
        )

    def rules(self) -> list[Object]:
        """Return the provider's mapping rules, with Keystone's field names."""
        names = {"anyOneOf": "any_one_of", "notAnyOf": "not_any_of", "groupIds": "group_ids"}

        def renamed(entry: Object) -> Object:
            return {names.get(key, key): value for key, value in entry.items() if value not in (False, [])}

        return [
            {part: [renamed(entry) for entry in rule[part]] for part in ("local", "remote")}
            for rule in self.backend["mappings"]
        ]

    def claims(self) -> set[str]:
        """Return the WSGI variables that Keystone trusts for a login through this provider."""
        return claims_of(self.rules()) | {self.settings["remoteIDAttribute"]}


@dataclass(frozen=True)
class Spec:
    url: str
    backends: list[Object]

    @classmethod
    def read(cls, path: str) -> "Spec":
        return cls(**json.loads(Path(path).read_text(), object_hook=_without_nulls))

    @property
    def providers(self) -> list[Provider]:
        return [Provider(backend) for backend in self.backends if backend["type"] != "LDAP"]

    def claims(self) -> set[str]:
        return {claim for provider in self.providers for claim in provider.claims()}


def claims_of(rules: list[Object]) -> set[str]:
    return {condition["type"] for rule in rules for condition in rule["remote"]}


def headers_of(claim: str) -> list[str]:
    """Return every header that uWSGI turns into the variable `claim`. Each separator can be `-` or `_`."""
    first, *rest = claim.removeprefix("HTTP_").split("_")
    return [first + "".join(parts) for parts in itertools.product(*((f"-{part}", f"_{part}") for part in rest))]


def _without_nulls(fields: Object) -> Object:
    return {key: value for key, value in fields.items() if value is not None}
