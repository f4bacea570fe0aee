//! With the upgrade-runner, this step moves each service's schema Jobs into its ManagedService.
//!
//! Until here they are ordinary objects, so patches, mirrors and NetworkPolicies reach them as they do without the runner.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{Lifecycle, Object, Stage, Unit, items, text};
use crate::model::managed::{KIND, STEP, Workload};
use crate::syntax::diagnostic::{Code, Report};

/// Each Job's field in the ManagedService, and the stage that would apply the Job without the runner.
const JOB_FIELDS: [(&str, Stage); 2] = [("beforeRollout", Stage::Migrate), ("afterRollout", Stage::Finish)];

pub fn embed_jobs(spec: &Spec, objects: &mut Vec<Object>, report: &mut Report) {
    let mut services: Vec<_> = objects.extract_if(.., |object| object.kind() == KIND).collect();
    for service in &mut services {
        for (field, unit) in job_fields(service) {
            if let Some(index) = objects.iter().position(|job| job.unit == unit && is_for_runner(job)) {
                service.body["spec"]["schema"][field] = objects.remove(index).body;
            }
        }
        if service.body["spec"]["schema"]["beforeRollout"] == json!({}) && !report.has_errors() {
            let message =
                format!("the runner would wait for ever, since {} has lost its first schema Job", service.name());
            let help = "keep that Job and its variable `FORGEC_STEP`";
            report.add(Code::Patch, spec.environment_document.at("spec.patches"), message, help);
        }
        forget_deleted_workloads(service, objects);
    }
    objects.extend(services);
}

/// A patch may have deleted a workload, and the runner must not wait for that one.
fn forget_deleted_workloads(service: &mut Object, objects: &[Object]) {
    let exists = |entry: &Value| {
        let Ok(workload) = Workload::deserialize(entry) else { return false };
        objects.iter().any(|object| object.kind() == workload.kind.name() && object.name() == workload.name)
    };
    for pointer in ["/spec/schema/rollouts", "/spec/restarts"] {
        if let Some(Value::Array(workloads)) = service.body.pointer_mut(pointer) {
            workloads.retain(exists);
        }
    }
}

/// Takes the Jobs out of a ManagedService again. Any other object has none.
pub fn extract_jobs(service: &mut Object) -> Vec<Object> {
    let fields = job_fields(service);
    let extract = |(field, unit): (&str, Unit)| {
        let body = service.body["spec"]["schema"].as_object_mut()?.remove(field)?;
        let (stem, _hash) = text(&body["metadata"]["name"]).rsplit_once('-')?;
        Some(Object { stem: stem.to_owned(), body, unit, lifecycle: Lifecycle::Immutable })
    };
    fields.into_iter().filter_map(extract).collect()
}

/// Whether this is a Job that reads its step from the runner's label. A patch may have taken that variable away.
pub fn is_for_runner(job: &Object) -> bool {
    let mut variables = job.containers().flat_map(|container| items(&container["env"]));
    job.kind() == "Job"
        && variables.any(|variable| text(&variable["valueFrom"]["fieldRef"]["fieldPath"]).contains(STEP))
}

fn job_fields(service: &Object) -> Vec<(&'static str, Unit)> {
    match &service.unit {
        Unit::Service(key, _) if service.kind() == KIND && service.body["spec"]["schema"].is_object() => {
            JOB_FIELDS.map(|(field, stage)| (field, Unit::Service(key.clone(), stage))).into()
        }
        _ => Vec::new(),
    }
}
