//! The step after naming: with the runner, a service's schema Jobs move into its ManagedService.
//!
//! Until here they are ordinary objects, so patches, mirrors and policies reach them as they do without the runner.

use serde_json::{Value, json};

use crate::diagnostic::{Code, Report};
use crate::managed::{KIND, STEP};
use crate::object::{Lifecycle, Object, Stage, Unit, items, text};
use crate::parse::Spec;

/// Each Job's field in the resource, and the stage that would apply it without the runner.
const FIELDS: [(&str, Stage); 2] = [("beforeRollout", Stage::Migrate), ("afterRollout", Stage::Finish)];

pub fn fold(spec: &Spec, objects: &mut Vec<Object>, report: &mut Report) {
    let (mut resources, rest): (Vec<_>, _) = objects.drain(..).partition(|object| object.kind() == KIND);
    *objects = rest;
    for resource in &mut resources {
        for (field, unit) in places(resource) {
            let job = objects.iter().position(|job| job.unit == unit && is_for_runner(job));
            job.into_iter().for_each(|index| resource.body["spec"]["schema"][field] = objects.remove(index).body);
        }
        if resource.body["spec"]["schema"]["beforeRollout"] == json!({}) && !report.has_errors() {
            let message =
                format!("the runner would wait for ever, since {} has lost its first schema Job", resource.name());
            let help = "keep that Job and its variable `FORGEC_STEP`";
            report.add(Code::Patch, spec.environment_document.at("spec.patches"), message, help);
        }
        // A patch may have deleted a workload.
        let exists =
            |it: &Value| objects.iter().any(|object| it["kind"] == object.kind() && it["name"] == object.name());
        for pointer in ["/spec/schema/rollouts", "/spec/restarts"] {
            resource
                .body
                .pointer_mut(pointer)
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|it| it.retain(exists));
        }
    }
    objects.extend(resources);
}

/// Takes the Jobs out of a ManagedService again.
pub fn unfold(resource: &mut Object) -> Vec<Object> {
    let places = places(resource);
    let job = |(field, unit): (&str, Unit)| {
        let body = resource.body["spec"]["schema"].as_object_mut()?.remove(field).filter(|it| *it != json!({}))?;
        let stem = text(&body["metadata"]["name"]).rsplit_once('-')?.0.to_owned();
        Some(Object { body, unit, lifecycle: Lifecycle::Immutable, stem })
    };
    places.into_iter().filter_map(job).collect()
}

/// Whether it is a Job that asks the runner which step it is.
pub fn is_for_runner(job: &Object) -> bool {
    let mut variables = job.containers().flat_map(|container| items(&container["env"]));
    job.kind() == "Job" && variables.any(|it| text(&it["valueFrom"]["fieldRef"]["fieldPath"]).contains(STEP))
}

fn places(resource: &Object) -> Vec<(&'static str, Unit)> {
    match &resource.unit {
        Unit::Service(service, _) if resource.kind() == KIND && resource.body["spec"]["schema"].is_object() => {
            FIELDS.map(|(field, stage)| (field, Unit::Service(service.clone(), stage))).into()
        }
        _ => Vec::new(),
    }
}
