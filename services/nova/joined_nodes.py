"""A scheduler filter that keeps servers off a new node until that node has joined its cell and its zone.

Nova offers a node to the scheduler as soon as it has registered. A server fails on a node that is not yet mapped to a
cell. A node that gets a server before it is in its availability zone can never join that zone.
"""

import os
from contextlib import suppress
from typing import Any

from nova import context, exception, objects
from nova.objects import host_mapping
from nova.scheduler.filters import compute_filter
from oslo_utils import timeutils

# The scheduler cannot tell which pool a node is in. So a new node without a zone waits for one for this long.
ZONE_WAIT_SECONDS = int(os.environ["ZONE_WAIT_SECONDS"])


def waits_for_zone(host: Any) -> bool:
    has_zone = any("availability_zone" in aggregate.metadata for aggregate in host.aggregates)
    return not has_zone and not timeutils.is_older_than(host.service["created_at"], ZONE_WAIT_SECONDS)


class ComputeFilter(compute_filter.ComputeFilter):  # type: ignore[misc]
    """It has the name of the filter that it extends, so it also applies if the user sets `enabled_filters`."""

    def __init__(self) -> None:
        super().__init__()
        self._mapped: set[str] = set()

    def host_passes(self, host: Any, request: Any) -> bool:
        return super().host_passes(host, request) and self._map_to_cell(host) and not waits_for_zone(host)

    def _map_to_cell(self, host: Any) -> bool:
        """Discover the node if nobody has, and return whether it is mapped."""
        if host.uuid not in self._mapped:
            admin = context.get_admin_context()
            # Another scheduler may be discovering it too.
            with suppress(exception.HostMappingExists):
                host_mapping.discover_hosts(admin, cell_uuid=host.cell_uuid)
            with suppress(exception.HostMappingNotFound):
                objects.HostMapping.get_by_host(admin, host.host)
                self._mapped.add(host.uuid)
        return host.uuid in self._mapped
