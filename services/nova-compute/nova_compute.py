"""Run nova-compute, and let it take calls until a moment at which it can stop quickly.

By itself, Nova stops taking calls first, and then waits for its running operations. A call that arrives meanwhile times
out after a minute.
"""

import sys
import time

# This import must come first, because it sets up eventlet.
from nova.cmd import compute

# isort: split
import oslo_messaging
from nova import context, objects, service, version
from nova.compute import manager

RUNNING_MIGRATIONS = ["accepted", "queued", "preparing", "running", "pre-migrating", "migrating", "post-migrating"]
# What Nova needs for its own shutdown, beyond `manager_shutdown_timeout`.
CLEANUP_SECONDS = 20


def has_operations(host: str) -> bool:
    admin = context.get_admin_context()
    instances = objects.InstanceList.get_by_host(admin, host, expected_attrs=[])
    # An instance that is migrating to this node still has its old host.
    migrations = objects.MigrationList.get_by_filters(admin, {"host": host, "status": RUNNING_MIGRATIONS})
    return any(instance.task_state for instance in instances) or len(migrations) > 0


def wait_until_idle(host: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline and has_operations(host):
            time.sleep(2)
    except oslo_messaging.MessagingException as error:
        print(f"Stopping at once, because the conductor did not list this node's operations: {error}", file=sys.stderr)


class Service(service.Service):  # type: ignore[misc]
    def stop(self) -> None:
        options = compute.CONF
        reserved = options.manager_shutdown_timeout + CLEANUP_SECONDS
        wait_until_idle(self.host, options.graceful_shutdown_timeout - reserved)
        super().stop()


class Nova33Manager(manager.ComputeManager):  # type: ignore[misc]
    """Nova 33 always sleeps for `manager_shutdown_timeout`. This waits only for operations, as Nova 34 does."""

    def graceful_shutdown(self) -> None:
        # A build that has just begun needs a moment to record its host.
        time.sleep(2)
        wait_until_idle(self.host, compute.CONF.manager_shutdown_timeout)
        self.cleanup_host()


if __name__ == "__main__":
    # Nova's `main` calls `service.Service.create`, which is bound to our class from here on.
    service.Service.create = Service.create
    if version.version_string().startswith("33."):
        service.SERVICE_MANAGERS["nova-compute"] = "__main__.Nova33Manager"
    sys.argv[0] = "nova-compute"
    compute.main()
