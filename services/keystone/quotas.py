"""quotas.py REGION JSON: register the services' default limits, and allow the service users to read limits.

K-ORC creates a service's catalog entry and user only after Keystone is running. So this script waits for them, until
the Job's deadline.
"""

import json
import sys
import time
import uuid
from typing import Any

from keystone import exception
from keystone.common.driver_hints import Hints

import in_process
from database import Database

SET_DEFAULT = "UPDATE registered_limit SET default_limit = %s WHERE id = %s"


def register(apis: Any, region: str, wanted: dict[str, Any]) -> bool:
    services = [service for service in apis.catalog_api.list_services() if service["type"] == wanted["type"]]
    try:
        user = apis.identity_api.get_user_by_name(wanted["user"], "default")
    except exception.UserNotFound:
        return False
    reader = apis.role_api.get_unique_role_by_name("reader")
    apis.assignment_api.create_system_grant_for_user(user["id"], reader["id"])
    limits = apis.unified_limit_api
    known = {
        (limit["service_id"], limit["resource_name"]): limit
        for limit in limits.list_registered_limits(Hints())
        if limit["region_id"] == region
    }
    for service in services:
        for name, default in wanted["defaults"].items():
            if existing := known.get((service["id"], name)):
                # This uses SQL, because Keystone's own code refuses any update once a project has a limit of its own.
                Database.from_environment("OS_DATABASE__CONNECTION").query(SET_DEFAULT, default, existing["id"])
            else:
                row = {"id": uuid.uuid4().hex, "service_id": service["id"], "resource_name": name}
                limits.create_registered_limits([row | {"region_id": region, "default_limit": default}])
    return bool(services)


if __name__ == "__main__":
    managers = in_process.load()
    for entry in json.loads(sys.argv[2]):
        while not register(managers, sys.argv[1], entry):
            print(f"Waiting for the user {entry['user']} and a service of type {entry['type']}.")
            time.sleep(10)
