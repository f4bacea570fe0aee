"""Bootstrap Keystone in a way that is safe to repeat, because the Job runs at every change.

This script reads the same variables as `keystone-manage bootstrap`. That command would reset the administrator's
password, enable the account and restore its roles, and it would fail while the account is locked. This script sets the
password only when the configured password has changed, and otherwise leaves the account as it is.
"""

import hashlib
import os

from keystone import exception
from keystone.cmd.bootstrap import Bootstrapper
from keystone.common import provider_api, sql

import in_process
import notes
from complete_registration import EXEMPTIONS
from database import Database
from notes import Kind

# oslo.limit looks for limits in the region of the service's endpoint, and treats a missing limit as zero. So a
# service's limits must move to the region before its endpoints do. This uses SQL, because the API refuses the move once
# a project has a limit of its own.
MOVE_LIMITS = """
UPDATE registered_limit SET region_id = %s
WHERE region_id IS NULL AND service_id IN (SELECT service_id FROM endpoint WHERE region_id IS NULL)
"""
managers = provider_api.ProviderAPIs


class Bootstrap(Bootstrapper):  # type: ignore[misc]
    def __init__(self, database: Database) -> None:
        super().__init__()
        self.database = database
        self.admin_username = os.environ["OS_BOOTSTRAP_USERNAME"]
        self.admin_password = os.environ["OS_BOOTSTRAP_PASSWORD"]
        self.project_name = os.environ["OS_BOOTSTRAP_PROJECT_NAME"]
        self.region_id = os.environ["OS_BOOTSTRAP_REGION_ID"]
        self.admin_url = os.environ["OS_BOOTSTRAP_ADMIN_URL"]
        self.internal_url = os.environ["OS_BOOTSTRAP_INTERNAL_URL"]
        self.public_url = os.environ["OS_BOOTSTRAP_PUBLIC_URL"]
        self.admin_role_name, self.service_name, self.immutable_roles = "admin", "keystone", True
        self.applied: str | None = None

    def run(self) -> None:
        self.bootstrap()
        if self.applied is None:
            managers.identity_api.update_user(self.admin_user_id, {"options": dict.fromkeys(EXEMPTIONS, True)})
        notes.write(self.database, Kind.KEY, {self._note: self._fingerprint})

    @property
    def _note(self) -> str:
        return f"administrator {self.admin_user_id} in {self.project_id}"

    @property
    def _fingerprint(self) -> str:
        """Hash the password. Guessing it from this hash costs as much as guessing it from Keystone's own hash."""
        return hashlib.scrypt(self.admin_password.encode(), salt=self._note.encode(), n=1 << 14, r=8, p=5).hex()

    def _bootstrap_admin_user(self) -> None:
        try:
            self.admin_user_id = managers.identity_api.get_user_by_name(self.admin_username, self.default_domain_id)[
                "id"
            ]
        except exception.UserNotFound:
            super()._bootstrap_admin_user()
            return
        self.applied = notes.read(self.database, Kind.KEY).get(self._note)
        if self.applied != self._fingerprint and not self._has_password():
            managers.identity_api.update_user(self.admin_user_id, {"password": self.admin_password})
            print(f"Set the password of {self.admin_username}.")

    def _has_password(self) -> bool:
        """Return whether the administrator already has the configured password.

        Setting the same password again would revoke the administrator's tokens. This compares hashes, because a failed
        login would count towards a lockout.
        """
        driver = managers.identity_api.driver
        with sql.session_for_read() as session:
            return bool(driver._check_password(self.admin_password, driver._get_user(session, self.admin_user_id)))

    def _bootstrap_project_role_assignment(self) -> None:
        if self.applied is None:
            super()._bootstrap_project_role_assignment()

    def _bootstrap_system_role_assignment(self) -> None:
        if self.applied is None:
            super()._bootstrap_system_role_assignment()


if __name__ == "__main__":
    in_process.configure()
    database, region = Database.from_environment("OS_DATABASE__CONNECTION"), os.environ["OS_BOOTSTRAP_REGION_ID"]
    Bootstrap(database).run()
    if "REGION_DESCRIPTION" in os.environ:
        managers.catalog_api.update_region(region, {"description": os.environ["REGION_DESCRIPTION"]})
    database.query(MOVE_LIMITS, region)
