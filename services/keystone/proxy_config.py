"""Write the config of the Apache proxy that logs federated users in and passes their claims to Keystone as headers."""

import json
import re
from pathlib import Path
from urllib.parse import quote, urlsplit
from xml.sax.saxutils import quoteattr

from backend_spec import Object, Provider, Spec, headers_of

LISTEN = "5000"
KEYSTONE = "http://127.0.0.1:5001/"
REDIRECT = "/v3/OS-FEDERATION/redirect_uri"
ENDPOINTS = {
    "authorizationEndpoint": "authorization_endpoint",
    "tokenEndpoint": "token_endpoint",
    "jwksURI": "jwks_uri",
    "userinfoEndpoint": "userinfo_endpoint",
    "endSessionEndpoint": "end_session_endpoint",
    "introspectionEndpoint": "introspection_endpoint",
}


def write(spec: Spec, secrets_root: Path, fetched_dir: Path, folder: Path) -> None:
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(spec.url))
    lines = [f"Listen {LISTEN}", f"ServerName {origin}", "UseCanonicalName On", "LimitRequestFieldSize 65535"]
    # Remove every header that could forge a claim. Apache's authentication modules remove such headers only on the
    # paths that they protect, and only in their own spelling. `Connection` is removed too, because the proxy would drop
    # any claim that it names.
    forgeable = sorted({"Connection", *(header for claim in spec.claims() for header in headers_of(claim))})
    lines += [f"RequestHeader unset {header} early" for header in forgeable]

    oidc = [provider for provider in spec.providers if provider.is_oidc]
    if oidc:
        (folder / "metadata").mkdir(exist_ok=True)
        lines += [
            f"OIDCCryptoPassphrase {_quoted(one_line(secrets_root / '.passphrase'))}",
            f"OIDCMetadataDir {_quoted(folder / 'metadata')}",
            f"OIDCRedirectURI {_quoted(origin + REDIRECT)}",
            "OIDCClaimPrefix OIDC-",
            # Without this, the URL that users return to after the login would have the pod's own port.
            "OIDCXForwardedHeaders X-Forwarded-Proto",
            f"OIDCSessionType {oidc[0].settings['sessionType'].replace('-persistent', ':persistent')}",
            f"OIDCStateInputHeaders {oidc[0].settings['stateInputHeaders']}",
            *_location(REDIRECT, ["AuthType openid-connect", "Require valid-user"]),
        ]
    for provider in spec.providers:
        secret_dir = secrets_root / provider.name
        if provider.is_oidc:
            lines += _oidc(provider, secret_dir, fetched_dir, folder / "metadata")
            web_login = [
                "AuthType openid-connect",
                f"OIDCDiscoverURL {origin}{REDIRECT}?iss={quote(provider.remote_id, '')}",
            ]
            api_login = ["AuthType auth-openidc", web_login[1]] if _introspects(provider) else web_login
        else:
            lines += _saml(provider, origin, secret_dir, fetched_dir, folder)
            attributes = [
                f"MELLON_{name}" for name in ("IDP", "NAME_ID", *provider.settings.get("forwardAttributes", []))
            ]
            forward = [f"RequestHeader set {name.replace('_', '-')} %{{{name}}}e env={name}" for name in attributes]
            web_login = api_login = ["AuthType Mellon", "MellonEnable auth", *forward]
        paths = {
            provider.auth_path: api_login,
            f"/v3/auth/OS-FEDERATION/identity_providers/{provider.id}/protocols/{provider.protocol}/websso": web_login,
        }
        if [other.protocol for other in spec.providers].count(provider.protocol) == 1:
            paths[f"/v3/auth/OS-FEDERATION/websso/{provider.protocol}"] = web_login
        for path, directives in paths.items():
            lines += _location(path, [*directives, "Require valid-user"])

    # The Gateway's X-Forwarded headers are passed on unchanged. If Apache appended its own values, Keystone's links
    # would break.
    lines += ["ProxyPreserveHost On", "ProxyAddHeaders Off", f"ProxyPass / {KEYSTONE} retry=0 disablereuse=On"]
    (folder / "proxy.conf").write_text("\n".join([*lines, ""]))


def one_line(file: Path) -> str:
    """Return a Secret's value without the trailing line break that `echo` adds.

    Any other line break is refused, because it would start a new setting.
    """
    return _checked(file.read_text().rstrip("\r\n"), f"{file.parent.name}'s {file.name}")


def _oidc(provider: Provider, secret_dir: Path, fetched_dir: Path, metadata: Path) -> list[str]:
    settings, secret = provider.settings, one_line(secret_dir / "client-secret")
    if provider.metadata_url:
        document: Object = json.loads((fetched_dir / provider.name).read_text())
    else:
        document = {"issuer": provider.remote_id} | {ENDPOINTS[key]: url for key, url in settings["endpoints"].items()}
        document["response_types_supported"] = [settings["responseType"]]
    files = {
        "provider": document,
        "client": {"client_id": settings["clientID"], "client_secret": secret},
        "conf": {"scope": " ".join(settings["scopes"]), "response_type": settings["responseType"]},
    }
    stem = quote(provider.remote_id.partition("://")[2].removesuffix("/"), "")
    for suffix, content in files.items():
        (metadata / f"{stem}.{suffix}").write_text(json.dumps(content))
    if not _introspects(provider):
        return []
    return [
        f"OIDCOAuthIntrospectionEndpoint {_quoted(document['introspection_endpoint'])}",
        f"OIDCOAuthClientID {_quoted(settings['clientID'])}",
        f"OIDCOAuthClientSecret {_quoted(secret)}",
        f"OIDCOAuthSSLValidateServer {'On' if settings['oauth2Introspection']['tlsVerify'] else 'Off'}",
    ]


def _introspects(provider: Provider) -> bool:
    return bool(provider.settings.get("oauth2Introspection", {}).get("enabled"))


def _saml(provider: Provider, origin: str, secret_dir: Path, fetched_dir: Path, folder: Path) -> list[str]:
    source, endpoint = provider.settings["idpMetadata"], f"{provider.auth_path}/mellon"
    idp = (
        source.get("inline") or (fetched_dir / provider.name if "url" in source else secret_dir / "idp.xml").read_text()
    )
    # These files are copied to `folder`, because the proxy's container mounts only that folder.
    files = {
        "MellonSPPrivateKeyFile": ("sp.key", (secret_dir / "tls.key").read_text()),
        "MellonSPCertFile": ("sp.crt", (secret_dir / "tls.crt").read_text()),
        "MellonSPMetadataFile": ("sp.xml", _sp_metadata(origin + endpoint, (secret_dir / "tls.crt").read_text())),
        "MellonIdPMetadataFile": ("idp.xml", idp),
    }
    for name, text in files.values():
        (folder / name).write_text(text)
    directives = [
        "MellonEnable info",
        "MellonIdP IDP",
        "MellonMergeEnvVars On",
        f"MellonEndpointPath {endpoint}",
        # Behind a Gateway, the client's address is not the one that the provider saw.
        "MellonSubjectConfirmationDataAddressCheck Off",
        *(f"{directive} {_quoted(folder / name)}" for directive, (name, _) in files.items()),
    ]
    return [f"ProxyPass {endpoint} !", *_location("/v3", directives)]


def _sp_metadata(endpoint: str, certificate: str) -> str:
    body = "".join(certificate.split("-----")[2].split())
    return f"""<EntityDescriptor xmlns="urn:oasis:names:tc:SAML:2.0:metadata"
  entityID={quoteattr(endpoint + "/metadata")}>
<SPSSODescriptor AuthnRequestsSigned="true" WantAssertionsSigned="true"
  protocolSupportEnumeration="urn:oasis:names:tc:SAML:2.0:protocol">
<KeyDescriptor><KeyInfo xmlns="http://www.w3.org/2000/09/xmldsig#">
<X509Data><X509Certificate>{body}</X509Certificate></X509Data>
</KeyInfo></KeyDescriptor>
<AssertionConsumerService index="0" isDefault="true" Binding="urn:oasis:names:tc:SAML:2.0:bindings:HTTP-POST"
  Location={quoteattr(endpoint + "/postResponse")}/>
</SPSSODescriptor>
</EntityDescriptor>
"""


def _location(path: str, directives: list[str]) -> list[str]:
    return [f"<Location {path}>", *(f"  {directive}" for directive in directives), "</Location>"]


def _quoted(value: object) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _checked(str(value), "a setting of the proxy")) + '"'


def _checked(text: str, what: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f]", text):
        raise SystemExit(f"{what} holds a line break or another control character")
    return text
