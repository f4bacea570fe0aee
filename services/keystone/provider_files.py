"""provider_files.py SPEC INSTANCE: store the providers' metadata in one Secret, and a new SAML key pair in another.

Pods read these Secrets, so Keystone can start while a provider is down.
"""

import base64
import datetime
import json
import sys
import urllib.request
from xml.etree import ElementTree

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

import kube
from backend_spec import Provider, Spec

MAX_BYTES = 256 * 1024


def fetch(provider: Provider, url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=30) as response:
        body = bytes(response.read(MAX_BYTES + 1))
    if len(body) > MAX_BYTES:
        raise ValueError(f"it has more than {MAX_BYTES} bytes")
    check(provider, body)
    return body


def check(provider: Provider, body: bytes) -> None:
    document = json.loads(body) if provider.is_oidc else ElementTree.fromstring(body).attrib
    remote_id = document.get("issuer" if provider.is_oidc else "entityID")
    if remote_id != provider.remote_id:
        raise ValueError(f"it describes {remote_id!r}, and the spec names {provider.remote_id!r}")
    if provider.settings.get("oauth2Introspection", {}).get("enabled") and "introspection_endpoint" not in document:
        raise ValueError("it names no introspection endpoint")


def store_metadata(providers: list[Provider], name: str) -> None:
    secret = kube.get("secrets", name)
    data = secret.setdefault("data", {})
    for provider in providers:
        if not (url := provider.metadata_url):
            continue
        try:
            data[provider.name] = base64.b64encode(fetch(provider, url)).decode()
        except (OSError, ValueError, ElementTree.ParseError) as error:
            if provider.name not in data:
                raise SystemExit(f"cannot use {url}: {error}") from None
            check(provider, base64.b64decode(data[provider.name]))
            print(f"Cannot use {url}, so the last copy stays: {error}")
    kube.put("secrets", secret)


def key_pair(common_name: str) -> dict[str, bytes]:
    key, now = rsa.generate_private_key(65537, 3072), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name[:64])])
    until = now + datetime.timedelta(days=3650)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
    certificate = builder.not_valid_before(now).not_valid_after(until).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return {"tls.crt": certificate.public_bytes(pem), "tls.key": private}


def store_key_pair(name: str) -> None:
    """Create the key pair only if the Secret is empty, because the identity provider knows the certificate."""
    secret = kube.get("secrets", name)
    if not secret.get("data"):
        kube.put(
            "secrets", secret | {"data": {key: base64.b64encode(pem).decode() for key, pem in key_pair(name).items()}}
        )


if __name__ == "__main__":
    declared, instance = Spec.read(sys.argv[1]).providers, sys.argv[2]
    store_metadata(declared, f"{instance}-provider-metadata")
    if any(not provider.is_oidc and "certificateSecretRef" not in provider.settings["sp"] for provider in declared):
        store_key_pair(f"{instance}-saml-sp")
