"""The files of the Apache that logs federated users in, and passes their claims to Keystone as headers."""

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


def write(spec: Spec, given: Path, fetched: Path, folder: Path) -> None:
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(spec.url))
    lines = [f"Listen {LISTEN}", f"ServerName {origin}", "UseCanonicalName On", "LimitRequestFieldSize 65535"]
    # The modules clean only the paths that they protect, and only of their own spelling. A name in `Connection`
    # would make the proxy drop that claim.
    forged = sorted({"Connection", *(header for claim in spec.claims() for header in headers_of(claim))})
    lines += [f"RequestHeader unset {header} early" for header in forged]

    oidc = [provider for provider in spec.providers if provider.is_oidc]
    if oidc:
        (folder / "metadata").mkdir(exist_ok=True)
        lines += [
            f"OIDCCryptoPassphrase {_quoted(one_line(given / '.passphrase'))}",
            f"OIDCMetadataDir {_quoted(folder / 'metadata')}",
            f"OIDCRedirectURI {_quoted(origin + REDIRECT)}",
            "OIDCClaimPrefix OIDC-",
            # Without it, the URL to come back to would get the pod's own port.
            "OIDCXForwardedHeaders X-Forwarded-Proto",
            f"OIDCSessionType {oidc[0].settings['sessionType'].replace('-persistent', ':persistent')}",
            f"OIDCStateInputHeaders {oidc[0].settings['stateInputHeaders']}",
            *_location(REDIRECT, ["AuthType openid-connect", "Require valid-user"]),
        ]
    for provider in spec.providers:
        own = given / provider.name
        if provider.is_oidc:
            lines += _oidc(provider, own, fetched, folder / "metadata")
            guard = [
                "AuthType openid-connect",
                f"OIDCDiscoverURL {origin}{REDIRECT}?iss={quote(provider.remote_id, '')}",
            ]
            direct = ["AuthType auth-openidc", guard[1]] if _introspects(provider) else guard
        else:
            lines += _saml(provider, origin, own, fetched, folder)
            attributes = [f"MELLON_{it}" for it in ("IDP", "NAME_ID", *provider.settings.get("forwardAttributes", []))]
            forward = [f"RequestHeader set {it.replace('_', '-')} %{{{it}}}e env={it}" for it in attributes]
            guard = direct = ["AuthType Mellon", "MellonEnable auth", *forward]
        paths = {
            provider.auth_path: direct,
            f"/v3/auth/OS-FEDERATION/identity_providers/{provider.id}/protocols/{provider.protocol}/websso": guard,
        }
        if [other.protocol for other in spec.providers].count(provider.protocol) == 1:
            paths[f"/v3/auth/OS-FEDERATION/websso/{provider.protocol}"] = guard
        for path, directives in paths.items():
            lines += _location(path, [*directives, "Require valid-user"])

    # The Gateway's X-Forwarded headers go through as they are: with ours appended, Keystone's links would break.
    lines += ["ProxyPreserveHost On", "ProxyAddHeaders Off", f"ProxyPass / {KEYSTONE} retry=0 disablereuse=On"]
    (folder / "proxy.conf").write_text("\n".join([*lines, ""]))


def one_line(file: Path) -> str:
    """A Secret's value, without the line end that `echo` adds. Another would start a new setting."""
    return _checked(file.read_text().rstrip("\r\n"), f"{file.parent.name}'s {file.name}")


def _oidc(provider: Provider, own: Path, fetched: Path, metadata: Path) -> list[str]:
    settings, secret = provider.settings, one_line(own / "client-secret")
    if provider.metadata_url:
        document: Object = json.loads((fetched / provider.name).read_text())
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


def _saml(provider: Provider, origin: str, own: Path, fetched: Path, folder: Path) -> list[str]:
    source, endpoint = provider.settings["idpMetadata"], f"{provider.auth_path}/mellon"
    idp = source.get("inline") or (fetched / provider.name if "url" in source else own / "idp.xml").read_text()
    # The proxy's container mounts only this folder.
    files = {
        "MellonSPPrivateKeyFile": ("sp.key", (own / "tls.key").read_text()),
        "MellonSPCertFile": ("sp.crt", (own / "tls.crt").read_text()),
        "MellonSPMetadataFile": ("sp.xml", _sp_metadata(origin + endpoint, (own / "tls.crt").read_text())),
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
