//! Looks inside a stage that is not ready, for the first thing that is wrong.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::pods;
use crate::cluster::{Kubectl, condition, full_name, is_true, label, name, namespace};
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::{items, text};
use crate::model::managed;
use crate::platform::flux::OWNER_NAME;
use crate::reference::reasons::Reason;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    /// The object at fault, as `Kind namespace/name`.
    pub object: String,
    pub reason: String,
    pub message: String,
    /// The end of the log of the container that failed.
    pub log: Vec<String>,
    pub next_step: String,
    /// Whether nothing will try again by itself.
    #[serde(skip)]
    pub is_final: bool,
}

impl Cause {
    pub(super) fn new(object: &Value, reason: &str, message: &str, next_step: &str) -> Self {
        Self {
            object: full_name(object),
            reason: reason.to_owned(),
            message: message.to_owned(),
            log: Vec::new(),
            next_step: next_step.to_owned(),
            is_final: false,
        }
    }

    pub(super) fn of_condition(object: &Value, condition: &Value, next_step: &str) -> Self {
        Self::new(object, text(&condition["reason"]), text(&condition["message"]), next_step)
    }
}

pub fn suspended(stage: &Value) -> Cause {
    let next_step = format!(
        "Remove `suspend` from the ControlPlane, or run `flux -n {} resume kustomization {}`.",
        namespace(stage),
        name(stage)
    );
    Cause::new(stage, "Suspended", "Flux applies no commit to it", &next_step)
}

pub fn missing_dependency(stage: &Value, missing: &str) -> Cause {
    let next_step = "If another environment renders the platform, point Flux at its output too.";
    Cause::new(stage, "DependencyNotFound", &format!("the Kustomization {missing} does not exist"), next_step)
}

/// Returns `None` if nothing is wrong yet.
pub fn find(kubectl: &Kubectl, plane: &Plane, stage: &Value) -> Result<Option<Cause>> {
    let ready = condition(stage, "Ready");
    let has_failed = ready["status"] == "False";
    let doctor = format!("Run `forgec doctor {}`.", plane.environment);
    if has_failed && ready["reason"] != "HealthCheckFailed" && ready["reason"] != "HealthCheckCanceled" {
        return Ok(Some(before_health_check(stage, ready, &doctor)));
    }
    // The objects of a target cluster are out of this context's reach.
    let objects = if stage["spec"]["kubeConfig"].is_object() { Vec::new() } else { objects_of(kubectl, stage)? };
    let mut causes = Vec::new();
    for object in &objects {
        causes.extend(match text(&object["kind"]) {
            "Job" => of_job(kubectl, object, &doctor)?,
            "Deployment" | "StatefulSet" | "DaemonSet" => pods::cause(kubectl, object, &doctor)?,
            managed::KIND => of_managed_service(kubectl, object, &doctor)?,
            // A new object is not ready for a while, so it is blamed only once Flux has given up on it.
            _ => of_resource(object, &doctor).filter(|_| has_failed || is_retrying(stage)),
        });
    }
    // A store that cannot log in explains the Secrets that are missing, and those explain the pods.
    let rank = |cause: &Cause| {
        let order = ["Certificate ", "SecretStore ", "PushSecret ", "ExternalSecret "];
        (!cause.is_final, order.iter().position(|kind| cause.object.starts_with(kind)).unwrap_or(order.len()))
    };
    let first = causes.into_iter().min_by_key(rank);
    let is_elsewhere = has_failed && stage["spec"]["kubeConfig"].is_object();
    Ok(first.or_else(|| {
        is_elsewhere.then(|| Cause::of_condition(stage, ready, "Look at those objects in the target cluster."))
    }))
}

fn before_health_check(stage: &Value, ready: &Value, doctor: &str) -> Cause {
    let (next_step, is_final) = match text(&ready["reason"]) {
        // For a moment after a commit, a stage may still have the path of the commit before.
        "ArtifactFailed" => ("If this lasts, see that Flux's source is ready, and that it includes `out/`.", false),
        "BuildFailed" => ("Run `forgec render`, and commit the result.", true),
        _ => (doctor, is_true(stage, "Stalled")),
    };
    Cause { is_final, ..Cause::of_condition(stage, ready, next_step) }
}

/// Whether the stage's last attempt failed. While it tries again, its conditions do not tell.
fn is_retrying(stage: &Value) -> bool {
    stage["status"]["history"][0]["lastReconciledStatus"].as_str().is_some_and(|result| result.ends_with("Failed"))
}

/// The objects that the stage has applied or waits for, of the kinds that can be unhealthy.
fn objects_of(kubectl: &Kubectl, stage: &Value) -> Result<Vec<Value>> {
    let mut kinds = BTreeSet::new();
    for entry in items(&stage["status"]["inventory"]["entries"]) {
        // An entry is `NAMESPACE_NAME_GROUP_KIND`.
        let parts: Vec<_> = text(&entry["id"]).split('_').collect();
        if let [namespace, .., group, kind] = parts[..]
            && (matches!(kind, "Job" | "Deployment" | "StatefulSet" | "DaemonSet" | "PersistentVolumeClaim")
                || (group.contains('.') && !group.ends_with(".k8s.io")))
        {
            kinds.insert((namespace, format!("{kind}.{group}").trim_end_matches('.').to_owned()));
        }
    }
    let mut objects = Vec::new();
    for (namespace, kind) in kinds {
        objects.extend(kubectl.list(&kind, namespace, &format!("{OWNER_NAME}={}", name(stage)))?);
    }
    for awaited in items(&stage["spec"]["healthChecks"]) {
        objects.extend(kubectl.object(text(&awaited["kind"]), text(&awaited["namespace"]), text(&awaited["name"]))?);
    }
    objects.retain(|object| object["metadata"]["deletionTimestamp"].is_null());
    Ok(objects)
}

fn of_job(kubectl: &Kubectl, job: &Value, doctor: &str) -> Result<Option<Cause>> {
    if is_true(job, "Complete") {
        return Ok(None);
    }
    let is_final = is_true(job, "Failed");
    let cause = match pods::cause(kubectl, job, doctor)? {
        Some(cause) => Some(Cause { object: full_name(job), ..cause }),
        None if is_final => {
            let failed = condition(job, "Failed");
            let known = Reason::named(text(&failed["reason"])).map(|reason| reason.next_step);
            Some(Cause::of_condition(job, failed, known.unwrap_or("Delete the Job, and Flux runs it again.")))
        }
        None => None,
    };
    Ok(cause.map(|cause| Cause { is_final, ..cause }))
}

/// The runner makes the schema Jobs itself, and reports their failures.
fn of_managed_service(kubectl: &Kubectl, service: &Value, doctor: &str) -> Result<Option<Cause>> {
    let jobs = kubectl.list("jobs.batch", namespace(service), managed::STEP)?;
    let is_own = |job: &&Value| label(&job["spec"]["template"], managed::SERVICE) == name(service);
    let newest = jobs.iter().filter(is_own).max_by_key(|job| text(&job["metadata"]["creationTimestamp"]));
    let Some(job) = newest else { return Ok(None) };
    // The runner repeats a Job that failed, unless the guard has refused it.
    let is_final = condition(job, "Failed")["reason"] == "PodFailurePolicy";
    Ok(of_job(kubectl, job, doctor)?.map(|cause| Cause { is_final, ..cause }))
}

fn of_resource(object: &Value, doctor: &str) -> Option<Cause> {
    if object["kind"] == "PersistentVolumeClaim" {
        return (object["status"]["phase"] == "Pending")
            .then(|| Cause::new(object, "Pending", "it has no volume", doctor));
    }
    let unhealthy = ["Ready", "Available", "AllReplicasReady"].map(|kind| condition(object, kind));
    let found = unhealthy.into_iter().find(|condition| condition["status"] == "False")?;
    let scope = if namespace(object).is_empty() { String::new() } else { format!(" -n {}", namespace(object)) };
    let group = text(&object["apiVersion"]).split('/').next().unwrap_or_default();
    let describe = format!(
        "`kubectl{scope} describe {}.{group} {}` shows its events.",
        text(&object["kind"]).to_lowercase(),
        name(object)
    );
    Some(Cause::of_condition(object, found, &format!("{doctor} {describe}")))
}
