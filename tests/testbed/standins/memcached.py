"""Stand-in for the Memcached operator: one real memcached, whatever the number of replicas."""

from ..api import Api, Object, is_true
from ..layout import tool
from .base import StandIn, state
from .servers import Servers

PORT = 11211


class MemcachedStandIn(StandIn):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._servers = Servers(api, PORT, headless=True)

    def poll(self) -> None:
        self.each(self._servers.retain(self.api.items("Memcached", cached=True)), self._reconcile)

    def _reconcile(self, obj: Object) -> None:
        if not self._servers.runs(obj):
            address = self._servers.address(obj)
            self._servers.start(obj, [tool("memcached"), "-u", "nobody", "-t", "1", "-l", address, "-p", str(PORT)])
            ready = False
        else:
            ready = is_true(obj) or self._servers.answers(obj)
        reason = "MemcachedReady" if ready else "MemcachedNotReady"
        conditions = [state(kind, ready, reason, observed=obj) for kind in ("Ready", "Available")]
        self.report(obj, *conditions, observedGeneration=obj["metadata"]["generation"])
