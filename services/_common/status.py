"""Keep a copy of the guard's record in a ConfigMap.

People read the copy. Jobs compare it with the record, to detect a database that has gone back to an earlier state.
"""

import kube
from guard import Phase, Record, State


class Status:
    def __init__(self, instance: str, rerun: int) -> None:
        self.name, self.rerun = f"{instance}-release", str(rerun)

    def last_seen(self) -> Record | None:
        """Return the record that an earlier Job published, unless the user has asked for a rerun since."""
        data = kube.get("configmaps", self.name).get("data", {})
        if not data.get("installed") or data.get("rerun", self.rerun) != self.rerun:
            return None
        state = State.UPGRADING if data["phase"] in list(Phase) else State(data["phase"].lower())
        return Record(state, data["installed"], data["target"])

    def publish(self, record: Record | None, reason: str = "", message: str = "") -> None:
        data = {"reason": reason, "message": message}
        if record:
            phase = record.phase or record.state.capitalize()
            data |= {"phase": phase, "installed": record.installed, "target": record.target, "rerun": self.rerun}
        kube.patch("configmaps", self.name, {"data": data})
