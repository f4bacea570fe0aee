"""A copy of all objects of one kind, which a watch keeps current."""

import logging
import threading
import time
from collections.abc import Callable

from ..api import Api, Object

# Called with the object, and with whether it has been deleted.
Listener = Callable[[Object, bool], None]


class Mirror:
    def __init__(self, kind: str, listener: Listener = lambda _obj, _is_gone: None) -> None:
        self._kind, self._listener = kind, listener
        self._objects: dict[tuple[str, str], Object] = {}
        threading.Thread(target=self._follow, daemon=True).start()

    def get(self, name: str, namespace: str = "") -> Object | None:
        return self._objects.get((namespace, name))

    def all(self) -> list[Object]:
        return list(self._objects.values())

    def _follow(self) -> None:
        api = Api()
        while True:
            try:
                objects, version = api.snapshot(self._kind)
                present = {obj["metadata"]["uid"] for obj in objects}
                for obj in self.all():
                    if obj["metadata"]["uid"] not in present:
                        self._record(obj, is_gone=True)
                for obj in objects:
                    self._record(obj, is_gone=False)
                for event, obj in api.watch(self._kind, version):
                    self._record(obj, is_gone=event == "DELETED")
            except OSError as error:
                logging.warning("the watch of %s ended: %s", self._kind, error)
                time.sleep(1)

    def _record(self, obj: Object, *, is_gone: bool) -> None:
        key = (obj["metadata"].get("namespace", ""), obj["metadata"]["name"])
        if is_gone:
            self._objects.pop(key, None)
        else:
            self._objects[key] = obj
        self._listener(obj, is_gone)
