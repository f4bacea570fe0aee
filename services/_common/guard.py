"""The release guard decides what a Job of one release may do to a schema in a given state.

The compiler also refuses unsafe release changes. That is not enough, because Flux can skip commits, and a revert is
only another commit. This module does no I/O.
"""

import re
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto


class State(StrEnum):
    INSTALLING = "installing"
    IDLE = "idle"
    UPGRADING = "upgrading"
    ABORTED = "aborted"
    RESTORING = "restoring"


class Phase(StrEnum):
    """How far an upgrade has come."""

    NONE = ""
    EXPANDING = "Expanding"
    MIGRATING = "Migrating"
    SYNCING = "Syncing"
    ROLLING_UPDATE = "RollingUpdate"
    CONTRACTING = "Contracting"


@dataclass(frozen=True)
class Record:
    state: State
    installed: str = ""
    target: str = ""
    phase: Phase = Phase.NONE
    # This is set just before the first command that makes the schema unusable for the installed release.
    irreversible: bool = False

    def at(self, phase: Phase) -> "Record":
        return replace(self, phase=phase, irreversible=self.irreversible or phase in (Phase.SYNCING, Phase.CONTRACTING))


class Action(Enum):
    INSTALL = auto()
    SYNC = auto()
    UPGRADE = auto()
    ABORT = auto()
    CONTRACT = auto()
    NOTHING = auto()


class RefusalError(Exception):
    """A retry cannot fix this error: the spec or the database has to change."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def first_record(has_tables: bool, adopt: str | None) -> Record:
    """Return the record to create for a schema that has none."""
    if not has_tables:
        return Record(State.INSTALLING)
    if adopt is None:
        raise RefusalError(
            "AdoptionRequired",
            "the database has tables but no record of its release; name that release in the Environment, "
            "as spec.upgrade.services.<service>.adopt, or drop the tables if they are of no use",
        )
    return Record(State.IDLE, installed=adopt)


def before_rollout(record: Record, release: str) -> Action:
    wanted = _ordinal(release)
    if record.state is State.INSTALLING:
        return Action.INSTALL
    if record.state is State.RESTORING:
        raise RefusalError(
            "RestoreIncomplete", "a restore has not finished; name a dump in the Environment's spec.restore"
        )
    installed = _ordinal(record.installed)
    if record.state is State.IDLE:
        if wanted < installed:
            raise RefusalError(
                "DowngradeNotSupported",
                f"the schema is at {record.installed}; going back to {release} needs the restore of a dump",
            )
        if wanted > installed + 1:
            raise RefusalError("UpgradePathInvalid", f"{record.installed} to {release} skips a release")
        return Action.SYNC if wanted == installed else Action.UPGRADE
    if release == record.target:
        # Once the contract phase has begun, only the contract Job has work left.
        return Action.NOTHING if record.phase is Phase.CONTRACTING else Action.UPGRADE
    if wanted != installed:
        raise RefusalError(
            "UpgradeTargetChanged", f"finish the upgrade from {record.installed} to {record.target} before {release}"
        )
    if record.irreversible:
        raise RefusalError(
            "DowngradeNotSupported",
            f"the upgrade to {record.target} is past its point of no return; finish it, or restore a dump",
        )
    return Action.ABORT if record.state is State.UPGRADING else Action.NOTHING


def after_rollout(record: Record, release: str) -> Action:
    if serves(record, release):
        return Action.NOTHING
    rolled_out = record.phase in (Phase.ROLLING_UPDATE, Phase.CONTRACTING)
    if record.state is State.UPGRADING and record.target == release and rolled_out:
        return Action.CONTRACT
    raise RefusalError("ContractNotDue", f"no upgrade to {release} is waiting for its contract: {describe(record)}")


def progress(record: Record | None) -> tuple[int, bool]:
    """Return a value that orders records by how far the schema has come. Only an abort or a restore lowers it."""
    if record is None or not record.installed:
        return 0, False
    return _ordinal(record.installed), record.state is State.UPGRADING


def check_not_behind(record: Record | None, last_seen: Record | None) -> None:
    """Refuse to install or upgrade a database that someone has emptied or replaced with an older dump."""
    if last_seen and progress(record) < progress(last_seen):
        raise RefusalError(
            "DatabaseWentBack",
            f"{describe(record) if record else 'the schema is gone'}, but before {describe(last_seen)}; commit the "
            "release that it has now, name a dump in spec.restore, or raise spec.upgrade.services.<service>.rerun "
            "to go on from here",
        )


def check_keys(recorded: dict[str, str], current: dict[str, str], paths: dict[str, str]) -> None:
    """Refuse to continue if the pods would get other keys than those that the data was written with.

    `recorded` and `current` both map the name of a Secret to the fingerprint of its key.
    """
    for secret, fingerprint in current.items():
        if recorded.get(secret, fingerprint) != fingerprint:
            raise RefusalError(
                "KeysLost",
                f"the data is encrypted under another key than that of the Secret {secret}; put the old one back into "
                f"OpenBao at {paths[secret]}, delete that Secret, and raise spec.upgrade.services.<service>.rerun",
            )


def serves(record: Record, release: str) -> bool:
    """Return whether `release` is the installed release, and no install or upgrade is in progress."""
    return record.state in (State.IDLE, State.ABORTED) and record.installed == release


def check_image(package: str, expected: str, found: str | None) -> None:
    if found is None or found.split(".")[0] != expected.split(".")[0]:
        raise RefusalError(
            "ImageReleaseMismatch", f"this release needs {package} {expected}, but the image holds {found or 'none'}"
        )


def describe(record: Record) -> str:
    return f"the schema is {record.state}, installed {record.installed or 'nothing'}, target {record.target or 'none'}"


def _ordinal(release: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{4})\.([12])", release)):
        raise RefusalError("VersionParseError", f"{release!r} is not a release such as 2026.1")
    return int(match[1]) * 2 + int(match[2])
