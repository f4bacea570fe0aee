"""Stand-in for cert-manager. It follows self-signed and CA issuers. The test CA signs for an absent ClusterIssuer.

It renews as cert-manager does, but accepts a duration of less than an hour.
"""

import ipaddress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .. import pki
from ..api import Object, condition
from ..objects import secret
from .base import StandIn, Waiting, is_deleted, seconds_of, state

USAGES = {"client auth": ExtendedKeyUsageOID.CLIENT_AUTH, "server auth": ExtendedKeyUsageOID.SERVER_AUTH}
# The Secrets of ClusterIssuers are in this namespace.
OWN_NAMESPACE = "cert-manager"
PEM = serialization.Encoding.PEM
Key = ec.EllipticCurvePrivateKey


class Signer(NamedTuple):
    chain: list[x509.Certificate]  # from its own certificate up to the root
    key: Key


class CertManagerStandIn(StandIn):
    def poll(self) -> None:
        self.each(self.api.items("Certificate.cert-manager.io", cached=True), self._reconcile)
        for kind in ("Issuer", "ClusterIssuer"):
            self.each(self.api.items(f"{kind}.cert-manager.io", cached=True), self._accept_issuer)

    def _accept_issuer(self, obj: Object) -> None:
        if not is_deleted(obj):
            self.report(obj, state("Ready", True, "IsReady", "accepted", observed=obj))

    def _reconcile(self, obj: Object) -> None:
        spec, namespace, now = obj["spec"], obj["metadata"]["namespace"], datetime.now(UTC)
        exists = self.api.find("Secret", spec["secretName"], namespace)
        is_current = condition(obj, "Ready").get("observedGeneration") == obj["metadata"]["generation"]
        if is_deleted(obj) or (exists and is_current and now < datetime.fromisoformat(obj["status"]["renewalTime"])):
            return
        try:
            signer = self._signer(obj)
        except Waiting:
            return
        key = ec.generate_private_key(ec.SECP256R1())
        if exists and spec.get("privateKey", {}).get("rotationPolicy") == "Never":
            key = _load_key(self.secret_value(obj, spec["secretName"], "tls.key"))
        lifetime = timedelta(seconds=seconds_of(spec.get("duration", "2160h")))
        certificate = _sign(spec, key, signer, now, lifetime)
        *below_root, root = [certificate, *(signer.chain if signer else [])]
        data = {
            "tls.crt": b"".join(link.public_bytes(PEM) for link in below_root or [root]),
            "tls.key": key.private_bytes(
                PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
            ),
            "ca.crt": root.public_bytes(PEM),
        }
        self.api.apply(secret(spec["secretName"], namespace, data, "kubernetes.io/tls"))  # it outlives the Certificate
        margin = timedelta(seconds=seconds_of(spec["renewBefore"])) if "renewBefore" in spec else lifetime / 3
        renewal = (now + lifetime - margin).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.report(obj, state("Ready", True, "Ready", "issued", observed=obj), renewalTime=renewal)

    def _signer(self, obj: Object) -> Signer | None:
        """None means that the certificate signs itself."""
        reference = obj["spec"]["issuerRef"]
        kind = reference.get("kind", "Issuer")
        namespace = obj["metadata"]["namespace"] if kind == "Issuer" else None
        issuer = self.api.find(f"{kind}.cert-manager.io", reference["name"], namespace)
        if issuer and "ca" in issuer["spec"]:
            holder = {"metadata": {"namespace": namespace or OWN_NAMESPACE}}
            name = issuer["spec"]["ca"]["secretName"]
            chain, key = (self.secret_value(holder, name, entry) for entry in ("tls.crt", "tls.key"))
            last = x509.load_pem_x509_certificates(chain)[-1]
            if last.issuer != last.subject:
                chain += self.secret_value(holder, name, "ca.crt")
        elif issuer:
            return None
        elif kind == "Issuer":
            raise Waiting(f"there is no Issuer {reference['name']}")
        else:
            chain, key = pki.CA.read_bytes(), pki.CA.with_suffix(".key").read_bytes()
        return Signer(x509.load_pem_x509_certificates(chain), _load_key(key))


def _load_key(text: bytes) -> Key:
    key = serialization.load_pem_private_key(text, None)
    assert isinstance(key, Key)
    return key


def _sign(spec: Object, key: Key, signer: Signer | None, now: datetime, lifetime: timedelta) -> x509.Certificate:
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, spec["commonName"])] if "commonName" in spec else [])
    issuer_name, issuer_key = (signer.chain[0].subject, signer.key) if signer else (subject, key)
    builder = x509.CertificateBuilder(
        issuer_name, subject, key.public_key(), x509.random_serial_number(), now, now + lifetime
    )
    builder = builder.add_extension(x509.BasicConstraints(spec.get("isCA", False), None), critical=True)
    builder = builder.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), False)
    if spec.get("isCA"):
        builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement", "crl_sign")
        flags = dict.fromkeys((*unused, "encipher_only", "decipher_only"), False)
        builder = builder.add_extension(
            x509.KeyUsage(digital_signature=True, key_cert_sign=True, **flags), critical=True
        )
    names: list[x509.GeneralName] = [x509.DNSName(name) for name in spec.get("dnsNames", [])]
    names += [x509.IPAddress(ipaddress.ip_address(address)) for address in spec.get("ipAddresses", [])]
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical="commonName" not in spec)
    if usages := [USAGES[usage] for usage in spec.get("usages", []) if usage in USAGES]:
        builder = builder.add_extension(x509.ExtendedKeyUsage(usages), critical=False)
    return builder.sign(issuer_key, hashes.SHA256())
