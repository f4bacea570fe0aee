//! The two Jobs that install, upgrade and restore a service's schemas. Both run `services/_common/schema.py`.

use k8s_openapi::api::batch::v1::JobSpec;
use k8s_openapi::api::core::v1::ConfigMap;

use super::jobs::{JobDefinition, databases};
use super::template::PodBuilder;
use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::generate::plan::ServicePlan;
use crate::compiler::resolve::{Plane, Scale, Service};
use crate::kubernetes::labels::COMPONENT;
use crate::kubernetes::object::Stage;
use crate::model::descriptor::{AccessRule, Pod, PointOfNoReturn, SchemaPlan, SecretKey};
use crate::model::managed;
use crate::model::scripts::{SchemaCommand, SchemaPart, steps, variables};

/// The component of the Job that runs before the rollout.
pub const SYNC: &str = "db-sync";
/// The component of the Job that runs after it.
pub const CONTRACT: &str = "db-contract";
const DEFAULT_DEADLINE: u32 = 3600;

pub fn add_all(plan: &mut ServicePlan) {
    let Some(schema) = &plan.service.descriptor.schema else { return };
    add_sync_job(plan, schema);
    add_contract_job(plan, schema);
    let status = ConfigMap { metadata: named(&status_name(plan.service)), ..Default::default() };
    plan.add([ObjectBuilder::new(status).label(COMPONENT, "release")]);
}

fn add_sync_job(plan: &mut ServicePlan, schema: &SchemaPlan) {
    let (plane, service) = (plan.plane, plan.service);
    let mut command = SchemaCommand {
        key: service.frozen_secrets().map(|secret| format!("{}={}", secret.name, secret.path)).collect(),
        adopt: service.upgrade.adopt.map(|release| release.to_string()),
        sync: steps(&schema.before_rollout),
        setup: steps(&schema.setup.steps),
        ..base_command(service, SchemaPart::BeforeRollout)
    };
    if let Some(phases) = &schema.phases {
        command.expand = steps(&phases.expand);
        command.migrate = steps(&phases.migrate);
        command.irreversible_rollout = phases.point_of_no_return == PointOfNoReturn::Rollout;
    }
    add_restore(&mut command, service);

    let mut job = definition(service, SYNC, &command, &schema.setup.pod);
    if command.restore.is_some() {
        job.access.kubernetes.extend(rights_to_restart(&command.stop));
    }
    let mut pod = job.pod_builder(plane, service);
    for (index, secret) in service.frozen_secrets().enumerate() {
        pod.set_secret(&format!("{}{index}", variables::KEY_PREFIX), &SecretKey::new(&secret.name, &secret.key));
    }
    if command.restore.is_some() {
        pod = pod.bucket(plane);
    }
    job.add_job(plan, Stage::Migrate, spec(plane, service, &job, pod));
}

/// A restore names its dump, and stops the service's Deployments while it loads that.
fn add_restore(command: &mut SchemaCommand, service: &Service) {
    let Some(restore) = service.restore.as_ref().filter(|restore| restore.dump.is_some()) else { return };
    command.restore = restore.dump.clone();
    command.restore_id = Some(restore.id.clone());
    for (key, _) in service.descriptor.workloads.iter().filter(|(_, workload)| workload.nodes.is_none()) {
        command.stop.push(service.workload_name(key));
        // Flux sets the replicas of the others again.
        if !matches!(service.sizing.workloads[key].size.scale, Scale::Fixed(_)) {
            command.autoscaled.push(service.workload_name(key));
        }
    }
}

fn add_contract_job(plan: &mut ServicePlan, schema: &SchemaPlan) {
    let (plane, service) = (plan.plane, plan.service);
    let restarted = service.descriptor.workloads.iter().filter(|(_, workload)| workload.restart_after_upgrade);
    let command = SchemaCommand {
        contract: schema.phases.as_ref().map(|phases| steps(&phases.contract)).unwrap_or_default(),
        restart: restarted.map(|(key, _)| service.workload_name(key)).collect(),
        ..base_command(service, SchemaPart::AfterRollout)
    };
    let plain_pod = Pod::default();
    let mut job = definition(service, CONTRACT, &command, &plain_pod);
    job.access.kubernetes.extend(rights_to_restart(&command.restart));
    if service.upgrade.hold_before_contract == Some(true) {
        job.add_account(plan);
    } else {
        job.add_job(plan, Stage::Finish, spec(plane, service, &job, job.pod_builder(plane, service)));
    }
}

fn base_command(service: &Service, part: SchemaPart) -> SchemaCommand {
    let release = service.software.release;
    SchemaCommand {
        part,
        release: release.to_string(),
        deadline: deadline(service),
        instance: service.name.clone(),
        rerun: service.upgrade.rerun,
        package: service.folder.package(release).map(|pin| pin.package.clone()),
        database: databases(service),
        ..Default::default()
    }
}

fn definition<'a>(service: &Service, key: &'a str, command: &SchemaCommand, pod: &'a Pod) -> JobDefinition<'a> {
    // The script's time for its commands starts once it has the lease. Before that it may wait twice for as long: once
    // for the database or for old pods, and once for the lease of a pod that died.
    let mut job = JobDefinition::new(key, command.words(), 3 * command.deadline, pod);
    job.uses_database = true;
    job.access.kubernetes.push(status_access(service));
    job
}

fn spec(plane: &Plane, service: &Service, job: &JobDefinition, mut pod: PodBuilder) -> JobSpec {
    // A pruned Job gets the time to finish its step, because MariaDB cannot roll back DDL.
    pod.grace_seconds = Some(deadline(service));
    if !plane.runner_runs_schema_jobs(service) {
        return job.spec(service, pod);
    }
    pod.set_field(variables::STEP, &format!("metadata.labels['{}']", managed::STEP));
    // The runner does the retries itself, so that it can switch to a new spec between two of them.
    JobSpec { backoff_limit: Some(0), ..job.spec(service, pod) }
}

fn deadline(service: &Service) -> u32 {
    service.upgrade.deadline_seconds.unwrap_or(DEFAULT_DEADLINE)
}

/// The ConfigMap in which the Jobs publish the guard's record.
fn status_name(service: &Service) -> String {
    format!("{}-release", service.name)
}

pub fn status_access(service: &Service) -> AccessRule {
    AccessRule::core("configmaps", &["get", "patch"], Some(vec![status_name(service)]))
}

/// The rights to watch the service's pods, and to stop or roll these Deployments.
fn rights_to_restart(deployments: &[String]) -> Vec<AccessRule> {
    let mut rules = vec![AccessRule::core("pods", &["list"], None)];
    rules.extend(AccessRule::for_names("apps", "deployments", &["get", "patch"], deployments));
    rules
}
