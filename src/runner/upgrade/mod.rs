//! Which schema Job runs next. The Jobs decide what is safe, by the guard's record, and report that record back.

mod job;
mod report;
#[cfg(test)]
mod simulation;

pub use job::{JobState, SchemaJob, build, is_schema_job};
pub use report::{conditions, notices, publish};

use crate::model::managed::{Failure, Outcome, Progress, Record, Schema, State, Step};
use job::Ending;

const FIRST_RETRY: i64 = 10;
const LONGEST_RETRY: i64 = 300;

/// What is in the cluster.
pub struct Seen<'a> {
    pub jobs: &'a [SchemaJob],
    /// See [`Progress::inputs`].
    pub inputs: &'a str,
    pub rolled_out: bool,
    pub now: i64,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    /// Until something changes.
    Rest,
    Sleep(i64),
    Start,
    Delete(String),
}

/// The progress after what was seen. It is stored before anything is done about it, so a crash loses nothing.
pub fn advance(schema: &Schema, old: &Progress, seen: &Seen) -> Progress {
    let next = |step, record: &Record, failure| Progress {
        inputs: seen.inputs.to_owned(),
        step,
        attempt: old.attempt + 1,
        record: record.clone(),
        failure,
    };
    let current = seen.jobs.iter().find(|job| job.attempt == Some(old.attempt));
    let ending = current.and_then(SchemaJob::ending);
    let reported = ending.and_then(|ending| ending.record.as_ref());
    match ending {
        _ if old.inputs != seen.inputs => next(Step::Sync, reported.unwrap_or(&old.record), None),
        Some(Ending { outcome: Outcome::Succeeded, record: Some(record), .. }) => {
            next(step_for(record, &schema.release), record, None)
        }
        Some(ending) => next(old.step, reported.unwrap_or(&old.record), Some(failure(ending, old, seen.now))),
        None if old.step == Step::Rollout && seen.rolled_out && schema.after_rollout.is_some() => {
            next(Step::Contract, &old.record, None)
        }
        None if old.step == Step::Contract && schema.after_rollout.is_none() && current.is_none() => {
            next(Step::Rollout, &old.record, None)
        }
        None => old.clone(),
    }
}

/// The one thing to do about stored progress.
pub fn act(schema: &Schema, progress: &Progress, seen: &Seen) -> Action {
    let names: Vec<_> = job::STEPS.iter().filter_map(|step| job::name(schema, *step)).collect();
    if let Some(job) = seen.jobs.iter().find(|job| job.ending().is_none()) {
        let is_wanted = job.attempt == Some(progress.attempt) && names.contains(&job.name);
        // Expand and migrate run to their end. The others may be waiting, for what the new spec corrects or before a
        // contract that it holds or aborts, and they stop between commands.
        let may_stop = matches!(job.step, Step::Sync | Step::Contract);
        let gives_way = job.state == JobState::Waiting || (job.state == JobState::Running && may_stop);
        return if gives_way && !is_wanted { Action::Delete(job.name.clone()) } else { Action::Rest };
    }
    if let Some(job) = seen.jobs.iter().find(|job| !names.contains(&job.name)) {
        return Action::Delete(job.name.clone());
    }
    let Some(name) = job::name(schema, progress.step) else { return Action::Rest };
    match progress.failure.as_ref().map(|failure| failure.retry_at) {
        Some(None) => Action::Rest,
        Some(Some(at)) if at > seen.now => Action::Sleep(at - seen.now),
        _ if progress.step == Step::Contract && !seen.rolled_out => Action::Rest,
        _ if seen.jobs.iter().any(|job| job.name == name) => Action::Delete(name),
        _ => Action::Start,
    }
}

fn step_for(record: &Record, release: &str) -> Step {
    match (record.state, record.phase.as_str()) {
        (State::Idle | State::Aborted, _) if record.installed == release => Step::Done,
        (State::Upgrading, "Expanding") if record.target == release => Step::Expand,
        (State::Upgrading, "Migrating") if record.target == release => Step::Migrate,
        (State::Upgrading, "RollingUpdate" | "Contracting") if record.target == release => Step::Rollout,
        // The database was restored by hand. The next Job tells whether it may go on.
        _ => Step::Sync,
    }
}

fn failure(ending: &Ending, old: &Progress, now: i64) -> Failure {
    let unexplained = match old.step {
        Step::Expand => "ExpandFailed",
        Step::Migrate => "MigrateFailed",
        Step::Contract => "ContractFailed",
        Step::Sync | Step::Rollout | Step::Done => "DBSyncFailed",
    };
    let said = ending.lines.last().and_then(|line| line.split_once(": "));
    let count = old.failure.as_ref().map_or(0, |failure| failure.count).saturating_add(1);
    Failure {
        reason: said.map_or(unexplained, |(reason, _)| reason).to_owned(),
        message: said.map_or_else(|| "the Job ended without saying why".to_owned(), |_| ending.lines.join("; ")),
        count,
        retry_at: (ending.outcome != Outcome::Skipped)
            .then(|| now + LONGEST_RETRY.min(FIRST_RETRY << (count - 1).clamp(0, 8))),
    }
}
