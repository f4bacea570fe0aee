//! What an environment with the upgrade-runner gets: the runner itself, and a ManagedService for each service.

mod crd;
mod deployment;

pub use deployment::objects;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::access;
use super::draft::Draft;
use super::pod::{INSTANCE, NAME};
use crate::descriptor::{AccessRule, EnvValue};
use crate::managed::{self, RUNNER, Reader, Rollout, SecretKey, Spec, Workload, WorkloadKind};
use crate::object::{Object, Stage, Unit, items, text};
use crate::resolve::{Plane, Service};

/// The service's ManagedService, which `handover` later gives its Jobs, and the runner's rights by name.
pub fn for_service(plane: &Plane, service: &Service, objects: &[Object]) -> Vec<Object> {
    let descriptor = &service.descriptor;
    let readers = workloads(service, objects).map(|(workload, object)| Reader { workload, reads: reads(object) });
    let spec = Spec {
        schema: descriptor.schema.as_ref().map(|plan| {
            let followers = plane.services.iter().filter(|it| it.folder.follows() == Some(service.key()));
            let rollouts = [service].into_iter().chain(followers).flat_map(|it| {
                workloads(it, objects).map(|(workload, _)| Rollout { workload, release: it.release.to_string() })
            });
            let secrets = plan.setup.pod.env.values().filter_map(|value| match value {
                EnvValue::Secret(it) => Some(SecretKey { secret: it.secret.clone(), key: it.key.clone() }),
                EnvValue::Text(_) | EnvValue::Field { .. } => None,
            });
            managed::Schema {
                release: service.release.to_string(),
                before_rollout: json!({}),
                after_rollout: None,
                rollouts: rollouts.collect(),
                reads: secrets.collect(),
            }
        }),
        restarts: readers.filter(|reader| !reader.reads.is_empty()).collect(),
        staged_keys: descriptor.staged_keys.clone(),
    };
    let is_idle = spec.schema.is_none() && spec.secrets().next().is_none() && descriptor.maintenance.tasks.is_empty();
    let stage = if spec.schema.is_some() { Stage::Migrate } else { Stage::Serve };
    let api_version = format!("{}/{}", managed::GROUP, managed::VERSION);
    let resource =
        (!is_idle).then(|| Draft::custom(&api_version, managed::KIND, &service.name, json!(spec)).stage(stage));
    let role = access::role(&format!("{}-{RUNNER}", service.name), &rights(&spec), RUNNER, Some(plane.namespace));

    let labels = BTreeMap::from([(NAME, service.folder.name.as_str()), (INSTANCE, service.name.as_str())]);
    let place = |draft: Draft| {
        let unit = Unit::Service(service.key().to_owned(), draft.stage);
        draft.into_object(unit, &service.namespace, &labels)
    };
    resource.into_iter().chain(role).map(place).collect()
}

fn workloads<'a>(service: &'a Service, objects: &'a [Object]) -> impl Iterator<Item = (Workload, &'a Object)> {
    let unit = Unit::Service(service.key().to_owned(), Stage::Serve);
    let described = objects.iter().filter(move |it| it.unit == unit && it.has_annotation(managed::RELEASE));
    described.map(|object| {
        let kind = if object.kind() == "DaemonSet" { WorkloadKind::DaemonSet } else { WorkloadKind::Deployment };
        (Workload { kind, namespace: object.namespace().to_owned(), name: object.name().to_owned() }, object)
    })
}

/// The kubelet refreshes a mounted Secret, but never a variable.
fn reads(workload: &Object) -> Vec<SecretKey> {
    let variables = workload.containers().flat_map(|container| items(&container["env"]));
    let references = variables.filter_map(|variable| variable.pointer("/valueFrom/secretKeyRef"));
    let keys =
        references.map(|it| SecretKey { secret: text(&it["name"]).to_owned(), key: text(&it["key"]).to_owned() });
    keys.collect::<BTreeSet<_>>().into_iter().collect()
}

fn rights(spec: &Spec) -> Vec<AccessRule> {
    let by_name = |group: &str, resource, verbs: &[&str], names: BTreeSet<&String>| {
        let rule = AccessRule::core(resource, verbs, Some(names.iter().map(|name| (*name).clone()).collect()));
        // A rule without names would hold for all.
        (!names.is_empty()).then(|| AccessRule { group: group.to_owned(), ..rule })
    };
    let staged = spec.staged_keys.iter().flat_map(|keys| [&keys.staging, &keys.production]);
    let restarted = [WorkloadKind::Deployment, WorkloadKind::DaemonSet].map(|kind| {
        let names = spec.restarts.iter().map(|it| &it.workload).filter(|it| it.kind == kind).map(|it| &it.name);
        by_name("apps", kind.plural(), &["patch"], names.collect())
    });
    let secrets = [
        by_name("", "secrets", &["get", "list", "watch"], spec.secrets().collect()),
        by_name("", "secrets", &["update"], staged.collect()),
    ];
    secrets.into_iter().chain(restarted).flatten().collect()
}
