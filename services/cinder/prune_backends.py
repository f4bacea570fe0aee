"""prune_backends.py CONFIG_OPTION HOST...: remove the records of backends that the spec no longer has.

Such a record keeps the RPC version of all Cinder's services pinned. HOST names each service that is still wanted.
"""

import subprocess
import sys

from database import Database

# A backend that still has volumes keeps its record, so that they can be used again when it comes back.
STALE = """
SELECT `binary`, host FROM services
WHERE deleted = 0 AND `binary` IN ('cinder-volume', 'cinder-backup')
AND COALESCE(updated_at, created_at) < UTC_TIMESTAMP() - INTERVAL 1 HOUR
AND NOT EXISTS (SELECT 1 FROM volumes WHERE deleted = 0 AND SUBSTRING_INDEX(volumes.host, '#', 1) = services.host)
"""


def main(config_option: str, *wanted: str) -> None:
    for binary, host in Database.from_environment("OS_DATABASE__CONNECTION").query(STALE):
        if host not in wanted:
            subprocess.run(["cinder-manage", config_option, "service", "remove", binary, host], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
