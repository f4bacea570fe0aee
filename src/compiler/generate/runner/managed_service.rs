//! A service's ManagedService, and the rights that the runner needs for it.

use std::collections::BTreeSet;

use serde_json::json;

use crate::compiler::generate::access;
use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::generate::plan::{Controller, PlannedPod, ServicePlan};
use crate::kubernetes::object::{Object, Stage};
use crate::model::descriptor::{AccessRule, EnvValue, SchemaPlan};
use crate::model::managed::{
    self, HELD, READY, RUNNER, Reader, Rollout, SCHEMA_READY, SecretKey, Spec, Workload, WorkloadKind,
};
use crate::platform::CustomSpec;
use crate::platform::flux::{Health, condition_is_true, has_condition};

impl CustomSpec for Spec {
    const API_VERSION: &'static str = managed::API_VERSION;
    const KIND: &'static str = managed::KIND;
}

/// The `handover` step adds the schema Jobs later.
pub fn objects(plan: &ServicePlan, all_plans: &[ServicePlan]) -> Vec<Object> {
    let (service, descriptor) = (plan.service, &plan.service.descriptor);
    let spec = Spec {
        schema: descriptor.schema.as_ref().map(|schema| schema_spec(plan, schema, all_plans)),
        restarts: workloads(plan).filter_map(|(workload, pod)| reader(workload, pod)).collect(),
        staged_keys: descriptor.staged_keys.clone(),
    };
    let mut objects =
        access::role(&format!("{}-{RUNNER}", service.name), &rights(&spec), RUNNER, Some(plan.plane.namespace));
    if spec.schema.is_some() {
        objects.push(ObjectBuilder::custom(&service.name, spec).stage(Stage::Migrate));
    } else if spec.secrets().next().is_some() || !descriptor.maintenance.tasks.is_empty() {
        objects.push(ObjectBuilder::custom(&service.name, spec).stage(Stage::Serve));
    }
    objects.into_iter().map(|object| plan.build(object)).collect()
}

fn schema_spec(plan: &ServicePlan, schema: &SchemaPlan, all_plans: &[ServicePlan]) -> managed::Schema {
    let followers = all_plans.iter().filter(|other| other.service.folder.follows() == Some(plan.service.key()));
    let mut rollouts = Vec::new();
    for member in [plan].into_iter().chain(followers) {
        let release = member.service.software.release;
        rollouts.extend(workloads(member).map(|(workload, _)| Rollout { workload, release: release.to_string() }));
    }
    let reads = schema.setup.pod.env.values().filter_map(|value| match value {
        EnvValue::Secret(source) => Some(SecretKey { secret: source.secret.clone(), key: source.key.clone() }),
        EnvValue::Text(_) | EnvValue::Field { .. } => None,
    });
    managed::Schema {
        release: plan.service.software.release.to_string(),
        before_rollout: json!({}),
        after_rollout: None,
        rollouts,
        reads: reads.collect(),
    }
}

fn workloads<'a>(plan: &'a ServicePlan) -> impl Iterator<Item = (Workload, PlannedPod<'a>)> {
    plan.controllers.iter().filter_map(|controller| {
        let (kind, metadata) = match controller {
            Controller::Deployment(Stage::Serve, deployment) => (WorkloadKind::Deployment, &deployment.metadata),
            Controller::DaemonSet(daemon_set) => (WorkloadKind::DaemonSet, &daemon_set.metadata),
            Controller::Deployment(..) | Controller::Job(..) | Controller::CronJob(_) => return None,
        };
        let workload = Workload { kind, namespace: plan.service.namespace.clone(), name: metadata.name.clone()? };
        Some((workload, PlannedPod::of(controller.template()?)?))
    })
}

/// The kubelet refreshes a mounted Secret but never a variable, so only variables call for a restart.
fn reader(workload: Workload, pod: PlannedPod) -> Option<Reader> {
    let keys = BTreeSet::from_iter(pod.secret_variables());
    let reads: Vec<_> =
        keys.into_iter().map(|(secret, key)| SecretKey { secret: secret.to_owned(), key: key.to_owned() }).collect();
    (!reads.is_empty()).then_some(Reader { workload, reads })
}

fn rights(spec: &Spec) -> Vec<AccessRule> {
    let staged: BTreeSet<_> = spec.staged_keys.iter().flat_map(|keys| [&keys.staging, &keys.production]).collect();
    let mut rules = Vec::new();
    rules.extend(AccessRule::for_names("", "secrets", &["get", "list", "watch"], BTreeSet::from_iter(spec.secrets())));
    rules.extend(AccessRule::for_names("", "secrets", &["update"], staged));
    for kind in [WorkloadKind::Deployment, WorkloadKind::DaemonSet] {
        let restarted = spec.restarts.iter().map(|reader| &reader.workload).filter(|workload| workload.kind == kind);
        let names: BTreeSet<_> = restarted.map(|workload| &workload.name).collect();
        rules.extend(AccessRule::for_names("apps", kind.plural(), &["patch"], names));
    }
    rules
}

/// In the `migrate` stage, Flux waits for the schema. In any other, it waits for the whole upgrade, unless that is held.
pub fn health(stage: Option<Stage>) -> Health {
    let is_current = |test: String| format!("status.observedGeneration == metadata.generation && {test}");
    if stage == Some(Stage::Migrate) {
        let failed = has_condition(&format!("c.type == '{SCHEMA_READY}' && c.status == 'False'"));
        return Health { current: is_current(condition_is_true(SCHEMA_READY)), failed: Some(is_current(failed)) };
    }
    Health::when(is_current(has_condition(&format!(
        "c.type == '{READY}' && (c.status == 'True' || c.reason == '{HELD}')"
    ))))
}
