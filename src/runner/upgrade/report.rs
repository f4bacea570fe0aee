//! Progress, as people and Flux read it.

use crate::model::managed::{Condition, HELD, Progress, READY, SCHEMA_READY, Schema, State, Status, Step, Truth};
use crate::runner::view::{Notice, condition};

/// Fills in the fields that follow from `status.progress`.
pub fn publish(status: &mut Status) {
    let Progress { record, step, .. } = &status.progress;
    let upgrading = record.state == State::Upgrading;
    let phase = if *step == Step::Contract { "Contracting" } else { &record.phase };
    status.upgrade_phase = upgrading.then(|| phase.to_owned());
    status.target_release = upgrading.then(|| record.target.clone());
    status.installed_release = Some(record.installed.clone()).filter(|release| !release.is_empty());
}

pub fn conditions(schema: &Schema, Progress { step, failure, .. }: &Progress) -> Vec<Condition> {
    let release = &schema.release;
    let (reason, message) = match (failure, step) {
        (Some(failure), _) => (failure.reason.as_str(), failure.message.clone()),
        (None, Step::Sync) => ("Syncing", format!("a Job brings the schema to {release}")),
        (None, Step::Expand) => ("Expanding", format!("a Job adds what {release} needs")),
        (None, Step::Migrate) => ("Migrating", format!("a Job copies data for {release}")),
        (None, Step::Rollout | Step::Contract) if schema.after_rollout.is_none() => {
            (HELD, "the upgrade is held before its contract".to_owned())
        }
        (None, Step::Rollout) => ("RollingUpdate", format!("not every pod runs {release} yet")),
        (None, Step::Contract) => ("Contracting", "a Job removes what only the old release needed".to_owned()),
        (None, Step::Done) => ("Installed", format!("the schema serves {release}")),
    };
    let schema_ready = match step {
        Step::Rollout | Step::Contract | Step::Done => {
            condition(SCHEMA_READY, Truth::True, "Migrated", format!("pods of {release} can use the schema"))
        }
        _ => condition(SCHEMA_READY, if failure.is_some() { Truth::False } else { Truth::Unknown }, reason, &message),
    };
    vec![condition(READY, if *step == Step::Done { Truth::True } else { Truth::False }, reason, message), schema_ready]
}

pub fn notices(old: &Progress, new: &Progress) -> Vec<Notice> {
    let (before, after) = (&old.record, &new.record);
    let change = match (before.state == State::Upgrading, after.state) {
        (false, State::Upgrading) => Some(("UpgradeInitiated", after)),
        (true, State::Idle) if after.installed == before.target => Some(("UpgradeComplete", before)),
        (true, State::Idle | State::Aborted) => Some(("UpgradeAborted", before)),
        _ => None,
    };
    let change = change
        .map(|(reason, record)| Notice::normal(reason, format!("from {} to {}", record.installed, record.target)));
    let failure = new.failure.as_ref().filter(|_| new.failure != old.failure);
    change.into_iter().chain(failure.map(|failure| Notice::warning(&failure.reason, &failure.message))).collect()
}
