//! A step's Job: the compiler's, with a name and labels that say which step it is.

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::kubernetes::digest;
use crate::model::managed::{Outcome, Progress, Record, SERVICE, STEP, Schema, Step};
use crate::runner::view;

/// The resource's UID and the attempt's number.
const ATTEMPT: &str = "forgec.dev/attempt";
/// Starts the line of a termination message that holds the record.
const RECORD: &str = "Record: ";

pub const STEPS: [Step; 4] = [Step::Sync, Step::Expand, Step::Migrate, Step::Contract];

#[derive(Clone, Debug)]
pub struct SchemaJob {
    pub name: String,
    pub step: Step,
    /// Absent if it belongs to an earlier resource of the same name.
    pub attempt: Option<i64>,
    pub state: JobState,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JobState {
    Waiting,
    Running,
    Stopping,
    Ended(Ending),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    pub record: Option<Record>,
    /// Each reads `Reason: message`.
    pub lines: Vec<String>,
}

impl SchemaJob {
    /// `owner` is the resource's UID.
    pub fn new(job: &Job, owner: &str) -> Self {
        let label = |name| job.labels().get(name).map_or("", String::as_str);
        let state = match view::ending(job) {
            _ if job.metadata.deletion_timestamp.is_some() => JobState::Stopping,
            Some(run) => JobState::Ended(Ending { outcome: run.outcome, record: None, lines: Vec::new() }),
            None if job.status.as_ref().and_then(|status| status.ready) > Some(0) => JobState::Running,
            None => JobState::Waiting,
        };
        Self {
            name: job.name_any(),
            step: serde_json::from_value(label(STEP).into()).unwrap_or_default(),
            attempt: label(ATTEMPT).strip_prefix(owner).and_then(|rest| rest.strip_prefix('.')?.parse().ok()),
            state,
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        if let JobState::Ended(ending) = &self.state { Some(ending) } else { None }
    }

    /// Takes in what the last of its pods said as it ended.
    pub fn read_report(&mut self, pods: &[Pod]) {
        let JobState::Ended(ending) = &mut self.state else { return };
        let last = pods.iter().max_by_key(|pod| pod.creation_timestamp()).and_then(|pod| pod.status.as_ref());
        let containers = last.into_iter().flat_map(|status| status.container_statuses.iter().flatten());
        let messages =
            containers.filter_map(|container| container.state.as_ref()?.terminated.as_ref()?.message.as_deref());
        for line in messages.flat_map(str::lines) {
            match line.strip_prefix(RECORD) {
                Some(json) => ending.record = serde_json::from_str(json).ok(),
                None => ending.lines.push(line.to_owned()),
            }
        }
    }
}

pub fn is_schema_job(job: &Job) -> bool {
    job.labels().contains_key(STEP)
}

/// Absent for a step that has no Job, and for a contract that is held.
pub fn name(schema: &Schema, step: Step) -> Option<String> {
    let name = template(schema, step)?["metadata"]["name"].as_str()?;
    Some(match step {
        Step::Expand => digest::fit(&format!("{name}-expand"), 63),
        Step::Migrate => digest::fit(&format!("{name}-migrate"), 63),
        _ => name.to_owned(),
    })
}

pub fn build(schema: &Schema, progress: &Progress, service: &str, owner: &str) -> serde_json::Result<Job> {
    let mut job = Job::deserialize(template(schema, progress.step).unwrap_or(&Value::Null))?;
    let step = (STEP.to_owned(), String::deserialize(json!(progress.step))?);
    let attempt = (ATTEMPT.to_owned(), format!("{owner}.{}", progress.attempt));
    job.metadata.name = name(schema, progress.step);
    job.labels_mut().extend([step.clone(), attempt, (SERVICE.to_owned(), service.to_owned())]);
    let pod = job.spec.get_or_insert_default().template.metadata.get_or_insert_default();
    pod.labels.get_or_insert_default().extend([step]);
    Ok(job)
}

fn template(schema: &Schema, step: Step) -> Option<&Value> {
    match step {
        Step::Sync | Step::Expand | Step::Migrate => Some(&schema.before_rollout),
        Step::Contract => schema.after_rollout.as_ref(),
        Step::Rollout | Step::Done => None,
    }
}
