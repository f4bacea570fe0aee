"""Bring a service's schema to this Job's release: the part before the rollout, or the part after it."""

import argparse
import importlib.metadata
import json
import os
import sys
from dataclasses import asdict, replace

import pymysql

import guard
import kube
import record
import steps
from database import Database
from guard import Action, Phase, Record, RefusalError, State
from record import Lease

APPS = "apis/apps/v1"
# Set by the upgrade-runner, which gives each phase a Job of its own. Without it, one Job goes through them all.
STEP = os.environ.get("FORGEC_STEP")


class SchemaJob:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.release: str = args.release
        self.databases: list[Database] = args.database
        self.runner = steps.Runner(args.deadline)
        self.seen: Record | None = None

    def before_rollout(self) -> None:
        lease = self.acquire()
        try:
            action = guard.before_rollout(lease.record, self.release)
            if action is Action.UPGRADE:
                self.upgrade(lease)
            elif STEP not in (None, "sync"):
                # The record is not what the runner last heard. It learns so from this Job's report.
                return
            elif action is Action.INSTALL:
                self.install(lease)
            elif action is Action.SYNC:
                self.runner.run(self.args.sync, "DBSyncFailed")
            elif action is Action.ABORT:
                self.write(lease, replace(lease.record, state=State.ABORTED, phase=Phase.NONE))
            if lease.record.phase not in (Phase.EXPANDING, Phase.MIGRATING):
                self.runner.run(self.args.setup, "SetupFailed")
        finally:
            lease.release()

    def install(self, lease: Lease) -> None:
        self.write(lease, Record(State.INSTALLING, target=self.release))
        # MariaDB commits each DDL statement, so an interrupted sync leaves tables that no retry gets past.
        # No pod has served from them: the record leaves `installing` before the first one starts.
        for database in self.databases:
            database.drop(record.service_tables(database))
        self.runner.run(self.args.sync, "DBSyncFailed")
        self.write(lease, Record(State.IDLE, installed=self.release))

    def upgrade(self, lease: Lease) -> None:
        if STEP in (None, "sync"):
            upgrading = replace(lease.record, state=State.UPGRADING, target=self.release)
            self.write(lease, upgrading.at(Phase.EXPANDING if self.args.expand else Phase.SYNCING))
        for step, phase, commands, reason, then in [
            ("sync", Phase.SYNCING, self.args.sync, "DBSyncFailed", Phase.ROLLING_UPDATE),
            ("expand", Phase.EXPANDING, self.args.expand, "ExpandFailed", Phase.MIGRATING),
            ("migrate", Phase.MIGRATING, self.args.migrate, "MigrateFailed", Phase.ROLLING_UPDATE),
        ]:
            if lease.record.phase is phase and STEP in (None, step):
                self.runner.run(commands, reason)
                self.write(lease, lease.record.at(then))

    def after_rollout(self) -> None:
        # Wait without the lease, so that an abort can still get in.
        while self.contract_is_due() and (pods := self.old_pods()):
            self.runner.wait(f"pods of another release to go: {', '.join(pods)}")
        lease = self.acquire()
        try:
            if guard.after_rollout(lease.record, self.release) is Action.CONTRACT:
                self.runner.check()
                self.write(lease, lease.record.at(Phase.CONTRACTING))
                self.runner.run(self.args.contract, "ContractFailed")
                self.restart()
                self.write(lease, Record(State.IDLE, installed=self.release))
        finally:
            lease.release()

    def restart(self) -> None:
        """Roll the pods that keep the RPC version which they agreed with the old release. A retry rolls none again."""
        annotations = {"forgec.dev/upgraded-by": os.environ["FORGEC_JOB"]}
        for name in self.args.restart:
            kube.patch("deployments", name, {"spec": {"template": {"metadata": {"annotations": annotations}}}}, APPS)
        for name in self.args.restart:
            while not has_rolled(kube.get("deployments", name, APPS)):
                self.runner.wait(f"{name} to restart")

    def contract_is_due(self) -> bool:
        self.seen = self.read()
        return guard.after_rollout(self.seen, self.release) is Action.CONTRACT

    def old_pods(self) -> list[str]:
        """Pods that may still run other code. Flux calls a Deployment ready while these are terminating."""
        pods = kube.select("pods", f"forgec.dev/service={self.args.instance},forgec.dev/release!={self.release}")
        return [pod["metadata"]["name"] for pod in pods if pod["status"]["phase"] not in ("Succeeded", "Failed")]

    def read(self) -> Record:
        """The record, once the database answers. A schema without one gets its first."""
        while True:
            try:
                if found := record.read(self.databases[0]):
                    return found
                has_tables = any(record.service_tables(database) for database in self.databases)
                record.create(self.databases[0], guard.first_record(has_tables, self.args.adopt))
            except pymysql.OperationalError as error:
                self.runner.wait(f"the database: {error}")

    def acquire(self) -> Lease:
        self.read()
        # The upgrade-runner never lets two Jobs overlap, so each of them is a retry of the last.
        holder = "upgrade-runner" if STEP else os.environ["FORGEC_JOB"]
        # A step is killed at the deadline, so nothing runs once the lease is over.
        while not (lease := Lease.acquire(self.databases[0], holder, self.args.deadline)):
            self.runner.wait("another Job to release the schema")
        self.seen = lease.record
        return lease

    def write(self, lease: Lease, changed: Record) -> None:
        lease.write(changed)
        self.seen = changed
        self.publish()

    def publish(self, reason: str = "", message: str = "") -> None:
        """Copy the record into a ConfigMap for people to read. Nothing depends on that copy."""
        status = {"reason": reason, "message": message}
        if self.seen:
            phase = self.seen.phase or self.seen.state.capitalize()
            status |= {"phase": phase, "installed": self.seen.installed, "target": self.seen.target}
        try:
            kube.patch("configmaps", f"{self.args.instance}-release", {"data": status})
        except OSError as error:
            print(f"Warning: could not update the status ConfigMap: {error}")


def has_rolled(deployment: kube.Object) -> bool:
    status = deployment["status"]
    counts = {status.get(count, 0) for count in ("replicas", "updatedReplicas", "availableReplicas")}
    seen = status.get("observedGeneration", 0) >= deployment["metadata"]["generation"]
    return seen and counts == {deployment["spec"]["replicas"]}


def check_image(pin: str) -> None:
    package, _, expected = pin.partition("==")
    try:
        found = importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        found = None
    guard.check_image(package, expected, found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["before-rollout", "after-rollout"])
    parser.add_argument("--instance", required=True)
    parser.add_argument("--release", required=True)
    parser.add_argument("--package", help="NAME==VERSION that the image must hold, by its major version")
    parser.add_argument("--deadline", type=int, required=True)
    parser.add_argument("--adopt", help="the release of a schema that has tables but no record")
    parser.add_argument("--database", type=Database.parse, action="append", help="the first holds the record")
    parser.add_argument("--restart", action="append", default=[], help="a Deployment to roll after the contract")
    steps.add_options(parser, "sync", "expand", "migrate", "setup", "contract")
    args = parser.parse_args()
    job = SchemaJob(args)
    try:
        if args.package:
            check_image(args.package)
        if args.part == "before-rollout":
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
