"""Stand-in for cert-manager: a CA signs itself, and the test CA signs every other Certificate. Nothing is renewed."""

import re
import tempfile
from pathlib import Path

from .. import pki
from ..api import Object, condition
from ..objects import secret
from .base import StandIn, is_deleted, state

USAGES = {"client auth": "clientAuth", "server auth": "serverAuth"}


class CertManagerStandIn(StandIn):
    def poll(self) -> None:
        self.each(self.api.items("Certificate.cert-manager.io", cached=True), self._reconcile)
        self.each(self.api.items("Issuer.cert-manager.io", cached=True), self._accept_issuer)

    def _accept_issuer(self, obj: Object) -> None:
        if not is_deleted(obj):
            self.report(obj, state("Ready", True, "IsReady", "accepted", observed=obj))

    def _reconcile(self, obj: Object) -> None:
        spec, namespace = obj["spec"], obj["metadata"]["namespace"]
        is_current = condition(obj, "Ready").get("observedGeneration") == obj["metadata"]["generation"]
        if is_deleted(obj) or (is_current and self.api.find("Secret", spec["secretName"], namespace)):
            return
        names = [f"DNS:{name}" for name in spec.get("dnsNames", [])]
        names += [f"IP:{address}" for address in spec.get("ipAddresses", [])]
        usages = [USAGES[usage] for usage in spec.get("usages", []) if usage in USAGES]
        common_name = re.sub(r"[\\/+]", r"\\\g<0>", spec.get("commonName", ""))
        with tempfile.TemporaryDirectory() as folder:
            subject = f"/CN={common_name}" if common_name else "/O=testbed"
            stem = Path(folder, "tls")
            certificate, key = (
                pki.create_ca(stem, subject) if spec.get("isCA") else pki.issue(stem, subject, names, usages)
            )
            data = {"tls.crt": certificate.read_bytes(), "tls.key": key.read_bytes(), "ca.crt": pki.CA.read_bytes()}
        self.api.apply(secret(spec["secretName"], namespace, data, "kubernetes.io/tls"))  # it outlives the Certificate
        self.report(obj, state("Ready", True, "Ready", "issued", observed=obj))
