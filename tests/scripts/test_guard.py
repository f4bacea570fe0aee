"""The release guard's table, row by row. The live suite runs the same rows against a database."""

import pytest

import guard
from guard import Action, Phase, Record, RefusalError, State

IDLE = Record(State.IDLE, "2026.2")
UPGRADING = Record(State.UPGRADING, "2026.2", "2027.1")
ABORTED = Record(State.ABORTED, "2026.2", "2027.1")


def outcome(decide, *arguments):
    try:
        return decide(*arguments)
    except RefusalError as refusal:
        return refusal.reason


@pytest.mark.parametrize(
    ("has_tables", "adopt", "expected"),
    [
        (False, None, Record(State.INSTALLING)),
        (False, "2026.2", Record(State.INSTALLING)),
        (True, None, "AdoptionRequired"),
        (True, "2026.2", IDLE),
    ],
)
def test_a_schema_without_a_record(has_tables, adopt, expected):
    assert outcome(guard.first_record, has_tables, adopt) == expected


@pytest.mark.parametrize(
    ("record", "release", "expected"),
    [
        (Record(State.INSTALLING, target="2027.1"), "2026.1", Action.INSTALL),
        (IDLE, "2026.2", Action.SYNC),
        (IDLE, "2027.1", Action.UPGRADE),
        (IDLE, "2026.1", "DowngradeNotSupported"),
        (IDLE, "2027.2", "UpgradePathInvalid"),
        (IDLE, "2026.3", "VersionParseError"),
        (Record(State.IDLE, "zed"), "2026.2", "VersionParseError"),
        (UPGRADING.at(Phase.MIGRATING), "2027.1", Action.UPGRADE),
        (UPGRADING.at(Phase.CONTRACTING), "2027.1", Action.NOTHING),
        (UPGRADING.at(Phase.EXPANDING), "2026.2", Action.ABORT),
        (UPGRADING.at(Phase.ROLLING_UPDATE), "2026.2", Action.ABORT),
        (UPGRADING.at(Phase.CONTRACTING), "2026.2", "DowngradeNotSupported"),
        (UPGRADING.at(Phase.SYNCING).at(Phase.ROLLING_UPDATE), "2026.2", "DowngradeNotSupported"),
        (UPGRADING, "2027.2", "UpgradeTargetChanged"),
        (ABORTED, "2027.1", Action.UPGRADE),
        (ABORTED, "2026.2", Action.NOTHING),
        (ABORTED, "2026.1", "UpgradeTargetChanged"),
    ],
)
def test_before_the_rollout(record, release, expected):
    assert outcome(guard.before_rollout, record, release) == expected


@pytest.mark.parametrize(
    ("record", "release", "expected"),
    [
        (IDLE, "2026.2", Action.NOTHING),
        (IDLE, "2027.1", "ContractNotDue"),
        (UPGRADING.at(Phase.MIGRATING), "2027.1", "ContractNotDue"),
        (UPGRADING.at(Phase.ROLLING_UPDATE), "2027.1", Action.CONTRACT),
        (UPGRADING.at(Phase.CONTRACTING), "2027.1", Action.CONTRACT),
        (UPGRADING.at(Phase.ROLLING_UPDATE), "2026.2", "ContractNotDue"),
        (ABORTED, "2027.1", "ContractNotDue"),
        (ABORTED, "2026.2", Action.NOTHING),
    ],
)
def test_after_the_rollout(record, release, expected):
    assert outcome(guard.after_rollout, record, release) == expected


@pytest.mark.parametrize(
    ("found", "expected"), [("30.0.1.dev4", None), ("3.0.0", "ImageReleaseMismatch"), (None, "ImageReleaseMismatch")]
)
def test_the_image_must_hold_the_releases_major_version(found, expected):
    assert outcome(guard.check_image, "keystone", "30.0.0", found) == expected


@pytest.mark.parametrize(
    ("found", "last_seen", "expected"),
    [
        (None, None, None),
        (IDLE, IDLE, None),
        (UPGRADING, IDLE, None),
        (ABORTED, IDLE, None),
        (None, IDLE, "DatabaseWentBack"),
        (Record(State.INSTALLING), IDLE, "DatabaseWentBack"),
        (IDLE, UPGRADING, "DatabaseWentBack"),
        (UPGRADING, Record(State.IDLE, "2027.1"), "DatabaseWentBack"),
    ],
)
def test_a_database_that_is_behind_what_a_job_last_saw_is_refused(found, last_seen, expected):
    assert outcome(guard.check_not_behind, found, last_seen) == expected


def test_a_restore_that_did_not_finish_admits_no_release():
    assert outcome(guard.before_rollout, Record(State.RESTORING), "2026.2") == "RestoreIncomplete"
    assert not guard.serves(Record(State.RESTORING), "")


@pytest.mark.parametrize(("used", "expected"), [({}, None), ({"key": "a"}, None), ({"key": "b"}, "KeysLost")])
def test_data_is_not_served_under_another_key(used, expected):
    assert outcome(guard.check_keys, used, {"key": "a"}, {"key": "path"}) == expected
