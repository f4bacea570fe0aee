//! The reasons that Jobs report in the cluster, and what to do about each. `forgec explain` and `forgec status` print
//! them.

pub struct Reason {
    pub name: &'static str,
    pub meaning: &'static str,
    pub next_step: &'static str,
}

const RERUN: &str =
    "Read the Job's log, fix the cause, and raise `upgrade.services.<service>.rerun` in the Environment.";

const fn reason(name: &'static str, meaning: &'static str, next_step: &'static str) -> Reason {
    Reason { name, meaning, next_step }
}

pub const REASONS: &[Reason] = &[
    reason(
        "AdoptionRequired",
        "The database has data that forgec did not install.",
        "Name the release of that data as `upgrade.services.<service>.adopt` in the Environment, or drop the tables.",
    ),
    reason(
        "BackupNotFound",
        "The bucket has no backup with that name, or none from that time or before. Nothing was changed.",
        "Correct `restore` in the Environment.",
    ),
    reason(
        "BackupUnusable",
        "The dump is truncated, belongs to another service, or was made before the install. Nothing was changed.",
        "Name another dump in the Environment's `restore`.",
    ),
    reason(
        "BucketFailed",
        "A request to the backup bucket failed.",
        "Check the bucket, its keys and `backup.s3`. For a restore, raise `restore.attempt` afterwards.",
    ),
    reason(
        "CheckFailed",
        "The scheduled check could not use the cloud as a user does.",
        "Its log names each request that failed. Start with that service.",
    ),
    reason("ContractFailed", "A command of the contract phase failed. The new pods serve meanwhile.", RERUN),
    reason(
        "ContractNotDue",
        "The contract Job ran before the new release was rolled out.",
        "Let the `migrate` and `serve` stages finish, and then raise `upgrade.services.<service>.rerun`.",
    ),
    reason("DBSyncFailed", "A command that installs the schema, or upgrades it in one pass, failed.", RERUN),
    reason(
        "DatabaseWentBack",
        "Someone has emptied the database, or loaded an older dump into it.",
        "Commit the dump's release, or restore a backup. To go on with the database as it is, raise \
         `upgrade.services.<service>.rerun`.",
    ),
    reason(
        "DeadlineExceeded",
        "The Job ran out of time.",
        "Its log says what it waited for. For a long migration, raise `upgrade.services.<service>.deadlineSeconds`.",
    ),
    reason(
        "DowngradeNotSupported",
        "The schema is newer than this release, or its upgrade is past the point of no return.",
        "Commit the newer release again, or restore a dump from before the upgrade.",
    ),
    reason(
        "DrainIncomplete",
        "Some instances did not leave a drained node. The log names them.",
        "Move or delete them, and raise `upgrade.services.<service>.rerun`.",
    ),
    reason("ExpandFailed", "A command of the expand phase failed. The old pods serve meanwhile.", RERUN),
    reason("ImageReleaseMismatch", "The image holds the package of another release.", "Correct the image."),
    reason("Interrupted", "The Job's pod was stopped between two commands.", "Wait for the Job's next pod."),
    reason(
        "KeyBackupFailed",
        "New keys are in use, but OpenBao did not store their copy.",
        "Unseal OpenBao, or repair its roles. The Job's next try stores the copy.",
    ),
    reason(
        "KeysLost",
        "The data is encrypted under another key than the one in OpenBao.",
        "Put the old key back into OpenBao, delete the Secret that the log names, and raise \
         `upgrade.services.<service>.rerun`.",
    ),
    reason(
        "KeysRefused",
        "The keys in the cluster or in OpenBao do not fit the database.",
        "Restore the OpenBao that belongs to this data, and raise `upgrade.services.<service>.rerun`.",
    ),
    reason("MigrateFailed", "A command of the migrate phase failed. The old pods serve meanwhile.", RERUN),
    reason(
        "NetworkDiffers",
        "A network with the name of a provider network exists, with other settings.",
        "Give the provider network another name, or delete the existing network.",
    ),
    reason(
        "RestoreFailed",
        "Loading the backup failed. The service is down until a restore succeeds.",
        "Read the Job's log, fix the cause, and raise `restore.attempt`.",
    ),
    reason(
        "RestoreIncomplete",
        "The `restore` block was removed before the restore had finished.",
        "Name a dump in the Environment's `restore` again.",
    ),
    reason(
        "RootPasswordLost",
        "The database holds data, and the root password in OpenBao is not its own.",
        "Restore the OpenBao that belongs to this database, or store the old password at the path that the log names.",
    ),
    reason(
        "RotationRejected",
        "A new set of keys was malformed, or was not one rotation after the current set. The current keys stay.",
        "Read the Job's log, and run the rotation again.",
    ),
    reason("SetupFailed", "A command that follows the schema commands, such as a bootstrap, failed.", RERUN),
    reason(
        "Skipped",
        "A task that uses the database did not run, because an install or an upgrade is under way.",
        "Finish that upgrade. The task then runs on its schedule again.",
    ),
    reason(
        "TaskFailed",
        "A command of a recurring task failed.",
        "Read the Job's log. The task runs again on its schedule.",
    ),
    reason("UpgradePathInvalid", "The upgrade skips a release.", "Commit the skipped release, and wait for `Idle`."),
    reason(
        "UpgradeTargetChanged",
        "An upgrade to another release has not finished.",
        "Commit that release again, and wait for `Idle`.",
    ),
    reason(
        "VersionParseError",
        "The release that is recorded in the database cannot be read.",
        "Correct the row in the table `forgec_release`, and raise `upgrade.services.<service>.rerun`.",
    ),
];

impl Reason {
    pub fn named(name: &str) -> Option<&'static Self> {
        REASONS.iter().find(|reason| reason.name.eq_ignore_ascii_case(name))
    }
}
