"""Stand-in for openbao-operator's OpenBaoTenant, which limits the whole namespace that it names.

The operator is taken to be installed as the generated README asks, so it leaves the Pod Security labels alone.
"""

from ..api import Object
from ..objects import make
from .base import StandIn

DEFAULT_QUOTA = {
    "hard": {
        "pods": "50",
        "requests.cpu": "20",
        "requests.memory": "64Gi",
        "limits.cpu": "40",
        "limits.memory": "128Gi",
    }
}
DEFAULT_LIMITS = {
    "limits": [
        {
            "type": "Container",
            "default": {"cpu": "500m", "memory": "512Mi"},
            "defaultRequest": {"cpu": "100m", "memory": "128Mi"},
        }
    ]
}


class TenantStandIn(StandIn):
    def poll(self) -> None:
        self.each(self.api.items("OpenBaoTenant", cached=True), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        spec = obj["spec"]
        for kind, name, rules in [
            ("ResourceQuota", "openbao-operator-tenant-quota", spec.get("quota", DEFAULT_QUOTA)),
            ("LimitRange", "openbao-operator-tenant-limits", spec.get("limitRange", DEFAULT_LIMITS)),
        ]:
            self.ensure(make("v1", kind, name, spec["targetNamespace"], spec=rules), obj)
