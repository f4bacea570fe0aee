"""The documented change from a plane's own CA to an issuer of the user's, which is an intermediate CA."""

from cryptography import x509

from testbed.objects import make

from .plane import NAMESPACE, Plane

API_VERSION = "cert-manager.io/v1"
NAME = "company"


def change(plane: Plane) -> None:
    roots = plane.secret("trusted-ca")["ca.crt"] + _create(plane)
    plane.give("company-roots", **{"ca.crt": roots})
    plane.control("tls.caBundleSecretRef", {"name": "company-roots"})
    plane.land("Trust both CAs")
    plane.run_task("gateway-ca")

    plane.control("tls.issuerRef", {"kind": "Issuer", "name": NAME})
    plane.control("confirmChanges", ["tls.issuerRef"])
    plane.land("Change the issuer")
    plane.control("confirmChanges", None)


def has_signed(plane: Plane, secret: str) -> bool:
    certificate = x509.load_pem_x509_certificate(plane.cluster.secret(secret, NAMESPACE)["tls.crt"].encode())
    return certificate.issuer.rfc4514_string() == f"CN={NAME}"


def _create(plane: Plane) -> str:
    """Create the issuer, and return the certificate of its root."""
    cluster = plane.cluster
    cluster.apply(make(API_VERSION, "Issuer", "self-signed", NAMESPACE, spec={"selfSigned": {}}))
    for name, signer in [("company-root", "self-signed"), (NAME, "company-root")]:
        spec = {"isCA": True, "commonName": name, "secretName": name, "issuerRef": {"name": signer}}
        cluster.apply(
            make(API_VERSION, "Certificate", name, NAMESPACE, spec=spec),
            make(API_VERSION, "Issuer", name, NAMESPACE, spec={"ca": {"secretName": name}}),
        )
    cluster.wait_for(lambda: cluster.find("Secret", NAME, NAMESPACE), 60, "the company's CA")
    return cluster.secret(NAME, NAMESPACE)["ca.crt"]
