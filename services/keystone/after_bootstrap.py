"""Set what `keystone-manage bootstrap` has no option for. This reads the same variables."""

import os

import in_process
from complete_registration import EXEMPTIONS
from database import Database

# oslo.limit looks for limits in its endpoint's region, and takes a missing one for zero. So the limits of a service
# move to the region before its endpoints do. The API refuses that once a project has a limit of its own.
MOVE_LIMITS = """
UPDATE registered_limit SET region_id = %s
WHERE region_id IS NULL AND service_id IN (SELECT service_id FROM endpoint WHERE region_id IS NULL)
"""

if __name__ == "__main__":
    managers, region = in_process.load(), os.environ["OS_BOOTSTRAP_REGION_ID"]
    admin = managers.identity_api.get_user_by_name(os.environ["OS_BOOTSTRAP_USERNAME"], "default")
    if not all(admin.get("options", {}).get(option) for option in EXEMPTIONS):
        managers.identity_api.update_user(admin["id"], {"options": dict.fromkeys(EXEMPTIONS, True)})
    if "REGION_DESCRIPTION" in os.environ:
        managers.catalog_api.update_region(region, {"description": os.environ["REGION_DESCRIPTION"]})
    Database.from_environment("OS_DATABASE__CONNECTION").query(MOVE_LIMITS, region)
