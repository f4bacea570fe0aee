"""The one test CA. It signs for Kubernetes, the secret store, the Gateway and the issuers that a user would provide."""

from collections.abc import Sequence
from pathlib import Path

from .layout import PKI
from .process import run

CA = PKI / "ca.crt"


def create_ca(stem: Path = PKI / "ca", subject: str = "/CN=testbed-ca") -> tuple[Path, Path]:
    return _request(stem, subject, ["-addext", "keyUsage=critical,keyCertSign"])


def create_key(path: Path) -> None:
    run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", path])


def issue(
    stem: Path, subject: str, names: Sequence[str] = (), usages: Sequence[str] = (), ca: Path = CA
) -> tuple[Path, Path]:
    """Write and return STEM.crt and STEM.key. Names are `DNS:…` or `IP:…`; usages are OpenSSL's extended ones."""
    options = ["-CA", str(ca), "-CAkey", str(ca.with_suffix(".key")), "-addext", "basicConstraints=CA:FALSE"]
    for extension, values in (("subjectAltName", names), ("extendedKeyUsage", usages)):
        if values:
            options += ["-addext", f"{extension}={','.join(values)}"]
    return _request(stem, subject, options)


def _request(stem: Path, subject: str, options: Sequence[str]) -> tuple[Path, Path]:
    certificate, key = Path(f"{stem}.crt"), Path(f"{stem}.key")
    create_key(key)
    run(
        ["openssl", "req", "-x509", "-new", "-days", "30", "-key", key, "-subj", subject, "-out", certificate, *options]
    )
    return certificate, key
