"""Bring a service's schema to this Job's release. A Job runs the part before the rollout, or the part after it."""

import hashlib
import importlib.metadata
import json
import math
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import TypeVar

import pymysql

import deployments
import guard
import leftovers
import notes
import record
import restore
import steps
from database import Database
from guard import Action, Phase, Record, RefusalError, State
from notes import Kind
from record import Lease
from schema_command import SchemaCommand
from status import Status

# The upgrade-runner sets this variable, because it runs each phase in a separate Job. If it is not set, one Job runs
# all phases.
STEP = os.environ.get("FORGEC_STEP")

Result = TypeVar("Result")


class SchemaJob:
    def __init__(self, command: SchemaCommand) -> None:
        self.command = command
        self.release: str = command.release
        self.databases: list[Database] = command.database
        self.status = Status(command.instance, command.rerun)
        # Only the Job's own deadline limits waiting. The time limit for commands starts when the Job gets the lease.
        self.runner = steps.Runner(math.inf)
        self.seen: Record | None = None

    def before_rollout(self) -> None:
        if self.command.restore and self.command.restore_id and STEP in (None, "sync"):
            self.restore(self.command.restore, self.command.restore_id)
        lease = self.acquire()
        try:
            action = guard.before_rollout(lease.record, self.release)
            if action in (Action.INSTALL, Action.UPGRADE):
                self.check_not_behind(lease.record)
            self.check_keys(notes.read(self.databases[0], Kind.KEY))
            if action is Action.INSTALL and STEP in (None, "sync") and self.adopt_import(lease):
                action = guard.before_rollout(lease.record, self.release)
            if action is Action.UPGRADE:
                self.upgrade(lease)
            elif STEP not in (None, "sync"):
                # The record differs from what the upgrade-runner last saw. This Job's report gives it the current one.
                return
            elif action is Action.INSTALL:
                self.install(lease)
            elif action is Action.SYNC:
                self.runner.run(self.command.sync, "DBSyncFailed")
            elif action is Action.ABORT:
                self.write(lease, replace(lease.record, state=State.ABORTED, phase=Phase.NONE))
            if lease.record.phase not in (Phase.EXPANDING, Phase.MIGRATING):
                notes.write(self.databases[0], Kind.KEY, self.fingerprints())
                self.runner.run(self.command.setup, "SetupFailed")
                self.open_rollout(lease)
                deployments.start(self.command.autoscaled)
        finally:
            lease.release()

    def restore(self, source: str, restore_id: str) -> None:
        if self.retry_until_available(lambda: restore.has_run(self.databases[0], restore_id)):
            print("This restore has run before.")
            return
        prepared = restore.Restore.prepare(self.command, source, restore_id)
        self.check_keys(prepared.keys)
        record.create(self.databases[0], Record(State.RESTORING))
        self.retry_until_available(lambda: deployments.stop(self.command.stop, self.runner))
        lease = self.acquire()
        try:
            if not restore.has_run(self.databases[0], restore_id):
                lease.write(Record(State.RESTORING))
                # An error here must stop the restore. Otherwise the status would keep the old record, and the restored
                # schema would seem to have gone back by accident.
                self.status.publish(lease.record)
                self.seen = None
                prepared.load(self.databases, lease)
        except pymysql.MySQLError as error:
            raise steps.StepFailedError("RestoreFailed", str(error)) from error
        finally:
            lease.release()

    def adopt_import(self, lease: Lease) -> bool:
        """Handle data that someone imported after a failed install, and return whether there is any.

        Such data must be adopted, like any other database that forgec did not install.
        """
        if not (tables := leftovers.tables_with_unknown_rows(self.databases)):
            return False
        print(f"No install is known to have written the rows of {', '.join(tables)}.")
        self.write(lease, guard.first_record(True, self.command.adopt))
        return True

    def install(self, lease: Lease) -> None:
        self.write(lease, Record(State.INSTALLING, target=self.release))
        # No pod has used these tables, because the record leaves `installing` before the first pod starts.
        leftovers.drop(self.databases)
        self.runner.run(self.command.sync, "DBSyncFailed", lambda: leftovers.save_checksums(self.databases))
        self.write(lease, Record(State.IDLE, installed=self.release))
        notes.clear(self.databases[0], Kind.INSTALLED)

    def open_rollout(self, lease: Lease) -> None:
        """Mark the upgrade as irreversible if the rollout makes it so. The new pods start as soon as this Job ends."""
        if self.command.irreversible_rollout and lease.record.state is State.UPGRADING:
            self.write(lease, replace(lease.record, irreversible=True))

    def upgrade(self, lease: Lease) -> None:
        if STEP in (None, "sync"):
            upgrading = replace(lease.record, state=State.UPGRADING, target=self.release)
            self.write(lease, upgrading.at(Phase.EXPANDING if self.command.expand else Phase.SYNCING))
        for step, phase, commands, reason, next_phase in [
            ("sync", Phase.SYNCING, self.command.sync, "DBSyncFailed", Phase.ROLLING_UPDATE),
            ("expand", Phase.EXPANDING, self.command.expand, "ExpandFailed", Phase.MIGRATING),
            ("migrate", Phase.MIGRATING, self.command.migrate, "MigrateFailed", Phase.ROLLING_UPDATE),
        ]:
            if lease.record.phase is phase and STEP in (None, step):
                self.runner.run(commands, reason)
                self.write(lease, lease.record.at(next_phase))

    def after_rollout(self) -> None:
        # Wait without holding the lease, so that another Job can still abort the upgrade.
        while self.contract_is_due() and (pods := self.old_pods()):
            self.runner.wait(f"pods of another release to go: {', '.join(pods)}")
        lease = self.acquire()
        try:
            if guard.after_rollout(lease.record, self.release) is Action.CONTRACT:
                self.runner.check()
                self.write(lease, lease.record.at(Phase.CONTRACTING))
                self.runner.run(self.command.contract, "ContractFailed")
                # Until they restart, these pods keep the RPC version that they negotiated with the old release.
                deployments.roll(self.command.restart, os.environ["FORGEC_JOB"], self.runner)
                self.write(lease, Record(State.IDLE, installed=self.release))
        finally:
            lease.release()

    def contract_is_due(self) -> bool:
        # Read the status before the record. In the other order, another Job's progress between the two reads would look
        # like a step back.
        last_seen, current = self.retry_until_available(self.status.last_seen), self.read()
        guard.check_not_behind(current, last_seen)
        self.seen = current
        return guard.after_rollout(current, self.release) is Action.CONTRACT

    def old_pods(self) -> list[str]:
        """Return the pods that may still run another release.

        Flux reports a Deployment as ready while these pods are still terminating.
        """
        return deployments.running_pods(
            f"forgec.dev/service={self.command.instance},forgec.dev/release!={self.release}"
        )

    def retry_until_available(self, work: Callable[[], Result]) -> Result:
        """Retry `work` until the database and the API server answer, and this Job's permissions have been granted."""
        while True:
            try:
                return work()
            except (pymysql.OperationalError, OSError) as error:
                self.runner.wait(f"the database or the API server: {error}")

    def read(self) -> Record:
        """Return the record. If the schema has none, create the first one."""
        while not (current := self.retry_until_available(lambda: record.read(self.databases[0]))):
            self.check_not_behind(None)
            has_tables = self.retry_until_available(
                lambda: any(record.service_tables(database) for database in self.databases)
            )
            record.create(self.databases[0], guard.first_record(has_tables, self.command.adopt))
        return current

    def acquire(self) -> Lease:
        self.runner.allow(math.inf)
        self.read()
        # The upgrade-runner never runs two Jobs at once, so each of its Jobs may take the lease as a retry of the last.
        holder = "upgrade-runner" if STEP else os.environ["FORGEC_JOB"]
        while not (lease := Lease.acquire(self.databases[0], holder, self.command.deadline)):
            self.runner.wait("another Job to release the schema")
        # A step is killed at this deadline, so nothing runs after the lease has expired.
        self.runner.allow(self.command.deadline)
        self.seen = lease.record
        return lease

    def check_not_behind(self, current: Record | None) -> None:
        # If the check fails, this Job must not publish a record. That would overwrite the status, which is the evidence
        # that the database has gone back.
        self.seen = None
        guard.check_not_behind(current, self.retry_until_available(self.status.last_seen))
        self.seen = current

    def fingerprints(self) -> dict[str, str]:
        keys = ((secret, os.environ[f"FORGEC_KEY_{index}"]) for index, secret in enumerate(self.command.key_paths))
        return {secret: hashlib.sha256(key.encode()).hexdigest() for secret, key in keys}

    def check_keys(self, recorded: dict[str, str]) -> None:
        guard.check_keys(recorded, self.fingerprints(), self.command.key_paths)

    def write(self, lease: Lease, changed: Record) -> None:
        lease.write(changed)
        self.seen = changed
        self.publish()

    def publish(self, reason: str = "", message: str = "") -> None:
        try:
            self.status.publish(self.seen, reason, message)
        except OSError as error:
            print(f"Warning: could not update the status ConfigMap: {error}")


def check_image(pin: str) -> None:
    package, _, expected = pin.partition("==")
    try:
        installed = importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        installed = None
    guard.check_image(package, expected, installed)


def main() -> int:
    command = SchemaCommand.parse(sys.argv[1:])
    if command.adopt:
        os.environ["FORGEC_ADOPTED"] = command.adopt
    job = SchemaJob(command)
    try:
        if command.package:
            check_image(command.package)
        if command.part == "before-rollout":
            job.before_rollout()
        else:
            job.after_rollout()
    except (RefusalError, steps.StepFailedError) as error:
        steps.report(error.reason, str(error))
        job.publish(error.reason, str(error))
        return steps.FINAL if isinstance(error, RefusalError) else 1
    finally:
        if STEP and job.seen:
            steps.report("Record", json.dumps(asdict(job.seen)))
    job.publish()
    return 0


if __name__ == "__main__":
    sys.exit(main())
