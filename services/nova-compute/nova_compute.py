"""Run Nova 33's nova-compute, and let it stop as soon as its operations have ended, as Nova 34 does.

By itself, Nova 33 always sleeps for `manager_shutdown_timeout`. It takes no calls meanwhile, so requests time out.
"""

import sys
import time

# This import must come first, because it sets up eventlet.
from nova.cmd import compute

# isort: split
from nova import context, objects, service
from nova.compute import manager

RUNNING_MIGRATIONS = ["accepted", "queued", "preparing", "running", "pre-migrating", "migrating", "post-migrating"]


class ComputeManager(manager.ComputeManager):  # type: ignore[misc]
    def graceful_shutdown(self, *_: object) -> None:
        deadline = time.monotonic() + compute.CONF.manager_shutdown_timeout
        # A build that has just begun needs a moment to record its host.
        time.sleep(2)
        while time.monotonic() < deadline and self._has_operations():
            time.sleep(2)
        self.cleanup_host()

    def _has_operations(self) -> bool:
        admin = context.get_admin_context()
        instances = objects.InstanceList.get_by_host(admin, self.host, expected_attrs=[])
        # An instance that is migrating to this node still has its old host.
        migrations = objects.MigrationList.get_by_filters(admin, {"host": self.host, "status": RUNNING_MIGRATIONS})
        return any(instance.task_state for instance in instances) or len(migrations) > 0


if __name__ == "__main__":
    service.SERVICE_MANAGERS["nova-compute"] = "__main__.ComputeManager"
    sys.argv[0] = "nova-compute"
    compute.main()
