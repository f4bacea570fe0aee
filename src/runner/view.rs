//! What the decisions need to know of Kubernetes' objects, and the forms in which they answer.

use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::ResourceExt;

use crate::model::managed::{Condition, Outcome, RELEASE, Run, Truth};

/// An event to be.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
}

impl Notice {
    pub fn normal(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: false, reason: reason.to_owned(), message: message.into() }
    }

    pub fn warning(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::normal(reason, message) }
    }
}

/// A condition without its time, which [`dated`] adds.
pub fn condition(name: &str, status: Truth, reason: &str, message: impl Into<String>) -> Condition {
    let (name, reason) = (name.to_owned(), reason.to_owned());
    Condition { name, status, reason, message: message.into(), last_transition_time: String::new() }
}

pub fn dated(mut conditions: Vec<Condition>, before: &[Condition], now: &str) -> Vec<Condition> {
    for condition in &mut conditions {
        let same = before.iter().find(|old| old.name == condition.name && old.status == condition.status);
        condition.last_transition_time = same.map_or(now, |old| &old.last_transition_time).to_owned();
    }
    conditions
}

/// How a Job ended. Kubernetes sets these conditions only once none of its pods runs.
pub fn ending(job: &Job) -> Option<Run> {
    let status = job.status.as_ref()?;
    let mut conditions = status.conditions.iter().flatten();
    let end = conditions
        .find(|condition| condition.status == "True" && matches!(condition.type_.as_str(), "Complete" | "Failed"))?;
    let outcome = match (end.type_.as_str(), end.reason.as_deref()) {
        ("Complete", _) => Outcome::Succeeded,
        (_, Some("PodFailurePolicy")) => Outcome::Skipped,
        _ => Outcome::Failed,
    };
    let finished_at = end.last_transition_time.as_ref()?.0.as_second();
    let seconds = status.start_time.as_ref().map_or(0, |start| finished_at - start.0.as_second());
    Some(Run { job: job.name_any(), outcome, finished_at, seconds })
}

/// The release that all of its pods run, if its rollout has finished.
pub fn deployment(Deployment { metadata, spec, status }: Deployment) -> Option<String> {
    let (wanted, status) = (spec?.replicas, status?);
    let counts = [status.replicas, status.updated_replicas, status.available_replicas];
    let is_done = counts.iter().all(|count| count.unwrap_or(0) == wanted.unwrap_or(1));
    release(metadata, status.observed_generation).filter(|_| is_done)
}

/// The same for a DaemonSet.
pub fn daemon_set(DaemonSet { metadata, status, .. }: DaemonSet) -> Option<String> {
    let status = status?;
    let counts = [status.updated_number_scheduled, status.number_available];
    let is_done = counts.iter().all(|count| count.unwrap_or(0) == status.desired_number_scheduled);
    release(metadata, status.observed_generation).filter(|_| is_done)
}

fn release(metadata: ObjectMeta, observed: Option<i64>) -> Option<String> {
    metadata.annotations?.remove(RELEASE).filter(|_| observed >= metadata.generation)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn rolled(status: Value) -> Option<String> {
        let metadata = json!({"generation": 2, "annotations": {RELEASE: "2026.2"}});
        let spec = json!({"replicas": 2, "selector": {}, "template": {}});
        deployment(serde_json::from_value(json!({"metadata": metadata, "spec": spec, "status": status})).unwrap())
    }

    #[test]
    fn a_rollout_has_finished_only_when_every_pod_is_new_and_available() {
        let done = json!({"observedGeneration": 2, "replicas": 2, "updatedReplicas": 2, "availableReplicas": 2});
        assert_eq!(rolled(done.clone()).as_deref(), Some("2026.2"));
        for (field, value) in
            [("observedGeneration", 1), ("replicas", 3), ("updatedReplicas", 1), ("availableReplicas", 1)]
        {
            let mut status = done.clone();
            status[field] = value.into();
            assert_eq!(rolled(status), None, "{field}");
        }
    }
}
