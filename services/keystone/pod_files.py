"""pod_files.py SPEC: write the config files that hold the backends' secrets, before Keystone and its proxy start."""

import sys
from pathlib import Path

import proxy_config
from backend_spec import Object, Spec

BACKEND_SECRETS = Path("/etc/keystone-backends")
FETCHED = Path("/etc/keystone-provider-metadata")
DOMAINS = Path("/etc/keystone/domains")
PROXY = Path("/etc/keystone-federation-proxy/conf.d")

OPTIONS = {"treeDN": "tree_dn", "objectClass": "objectclass"}


def ldap_options(backend: Object, secret_dir: Path) -> dict[str, object]:
    ldap, extra = backend["ldap"], backend.get("extraOptions", {})
    options: dict[str, object] = {"url": ldap["url"], "suffix": ldap["suffix"]}
    for block, prefix in (("users", "user"), ("groups", "group")):
        for field, value in ldap.get(block, {}).items():
            option = OPTIONS.get(field, field.replace("Attribute", "_attribute"))
            options[f"{prefix}_{option}"] = value
    # Most LDAP directories have no "enabled" attribute. Without these options, Keystone would then refuse every user.
    if not any(name.startswith("user_enabled_") for name in extra):
        options |= {"user_enabled_invert": True, "user_enabled_default": False}
    for field, option in (("enabled", "use_pool"), ("size", "pool_size")):
        if field in ldap.get("pool", {}):
            options[option] = ldap["pool"][field]
    if "tls" in ldap:
        options["tls_cacertfile"] = secret_dir / "ca.crt"
    login = {
        "user": proxy_config.one_line(secret_dir / "username"),
        "password": proxy_config.one_line(secret_dir / "password"),
    }
    return {**extra, **options, **login}


def domain_file(backend: Object, secret_dir: Path) -> str:
    """Return the config file of an LDAP backend's domain.

    Values are quoted and each `$` is doubled, because oslo.config strips one pair of quotes and expands `$name`.
    """
    lines = [f'{name} = "{str(value).replace("$", "$$")}"' for name, value in ldap_options(backend, secret_dir).items()]
    return "\n".join(["[identity]", "driver = ldap", "", "[ldap]", *lines, ""])


def main(spec: Spec) -> None:
    for backend in spec.backends:
        if backend["type"] == "LDAP":
            file = DOMAINS / f"keystone.{backend['domain']['name']}.conf"
            file.write_text(domain_file(backend, BACKEND_SECRETS / backend["name"]))
    if spec.providers:
        proxy_config.write(spec, BACKEND_SECRETS, FETCHED, PROXY)


if __name__ == "__main__":
    main(Spec.read(sys.argv[1]))
