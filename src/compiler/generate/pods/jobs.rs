//! Jobs and CronJobs: what all of them share, and the descriptor's `jobs` and maintenance tasks.

use k8s_openapi::api::batch::v1::{
    CronJob, CronJobSpec, Job, JobSpec, JobTemplateSpec, PodFailurePolicy, PodFailurePolicyOnExitCodesRequirement,
    PodFailurePolicyOnPodConditionsPattern, PodFailurePolicyRule,
};
use k8s_openapi::api::core::v1::{Container, PodSpec};

use super::parts;
use super::template::PodBuilder;
use crate::compiler::generate::builder::{labelled, named};
use crate::compiler::generate::plan::{Controller, ServicePlan};
use crate::compiler::generate::{access, config};
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::labels::{COMPONENT, StringMap, string_map};
use crate::kubernetes::object::Stage;
use crate::model::descriptor::{Access, ConfigFormat, Pod, Task};
use crate::model::scripts::{self, TaskCommand};

/// What one Job or CronJob runs.
pub struct JobDefinition<'a> {
    /// Its component label, and the end of its name.
    pub key: &'a str,
    pub command: Vec<String>,
    pub deadline: u32,
    pub pod: &'a Pod,
    pub access: Access,
    pub uses_database: bool,
    /// Whether a CronJob runs it.
    pub is_scheduled: bool,
}

pub fn add_all(plan: &mut ServicePlan) {
    let (plane, service) = (plan.plane, plan.service);
    for (key, task) in &service.descriptor.maintenance.tasks {
        let uses_database = task.database.unwrap_or(true) && service.descriptor.schema.is_some();
        let command = task_command(service, task, uses_database);
        let job = JobDefinition::new(key, command, task.deadline, &task.pod);
        let job = JobDefinition { uses_database, is_scheduled: true, ..job };
        job.add_cron_job(plan, &task.schedule, task.suspend, job.spec(service, job.pod_builder(plane, service)));
    }
    for (key, described) in &service.descriptor.jobs {
        let job = JobDefinition::new(key, described.run.clone(), described.deadline, &described.pod);
        let job = JobDefinition { uses_database: described.database, ..job };
        job.add_job(plan, described.stage, job.spec(service, job.pod_builder(plane, service)));
    }
}

fn task_command(service: &Service, task: &Task, uses_database: bool) -> Vec<String> {
    match task.steps.as_slice() {
        // One plain step needs no script around it, and so no Python in the image.
        [only] if !uses_database && only.accept.is_empty() && only.repeat.is_empty() => only.run.clone(),
        steps => {
            let command = TaskCommand {
                release: service.software.release.to_string(),
                deadline: task.deadline,
                database: databases(service).into_iter().next().filter(|_| uses_database),
                run: scripts::steps(steps),
            };
            command.words()
        }
    }
}

/// The service's schemas, as the scripts take them.
pub fn databases(service: &Service) -> Vec<String> {
    let mut databases = Vec::new();
    for schema in &service.descriptor.databases {
        let variable = config::variable(service, ConfigFormat::Oslo, &schema.section, "connection");
        databases.push(variable.clone());
        databases.extend(schema.also.iter().map(|name| format!("{variable}/{name}")));
    }
    databases
}

impl<'a> JobDefinition<'a> {
    pub fn new(key: &'a str, command: Vec<String>, deadline: u32, pod: &'a Pod) -> Self {
        Self { key, command, deadline, pod, access: pod.access.clone(), uses_database: false, is_scheduled: false }
    }

    fn name(&self, service: &Service) -> String {
        service.job_name(self.key)
    }

    pub fn pod_builder(&self, plane: &Plane, service: &'a Service) -> PodBuilder<'a> {
        let builder = if self.is_scheduled { PodBuilder::new } else { PodBuilder::for_job };
        // A Job gets no secret that only serving needs, such as a store's keys, so that a missing one cannot hold up
        // the schema. It gets those of `extraConfig`, because nothing says which of them it needs.
        let mut pod = builder(service, self.pod)
            .secret_options(|option| {
                let is_needed =
                    self.uses_database && (option.is_set_by_user || service.is_own_login(&option.value.key));
                is_needed.then(|| option.value.key.clone())
            })
            .access(plane, &self.name(service), &self.access);
        // A Job has no proxy through which to reach Memcached, and gains nothing from it.
        if service.has_oslo_cache() {
            pod.set("OS_CACHE__ENABLED", "false");
        }
        if self.command.iter().any(|word| word.contains(scripts::DIRECTORY)) { pod.scripts() } else { pod }
    }

    pub fn spec(&self, service: &Service, pod: PodBuilder) -> JobSpec {
        let footprint = &service.sizing.jobs;
        let container =
            Container { name: self.key.to_owned(), command: Some(self.command.clone()), ..Default::default() };
        let spec = PodSpec { restart_policy: Some("Never".to_owned()), ..parts::placed(&footprint.placement) };
        JobSpec {
            // These pods lack the instance label, so no selector of the service's workloads matches them.
            template: pod.build(string_map([(COMPONENT, self.key)]), &footprint.resources, container, spec),
            active_deadline_seconds: Some(self.deadline.into()),
            backoff_limit: Some(5),
            // A retry takes over its predecessor's lease, so the two must never overlap.
            pod_replacement_policy: Some("Failed".to_owned()),
            pod_failure_policy: Some(failure_policy()),
            ..Default::default()
        }
    }

    /// The Job has no TTL, because Flux would create it again each time that it was deleted.
    pub fn add_job(&self, plan: &mut ServicePlan, stage: Stage, mut spec: JobSpec) {
        spec.template.metadata.get_or_insert_default().annotations = rerun_annotation(plan.service);
        let job = Job { metadata: named(&self.name(plan.service)), spec: Some(spec), status: None };
        plan.controllers.push(Controller::Job(stage, job.into()));
        self.add_account(plan);
    }

    pub fn add_cron_job(&self, plan: &mut ServicePlan, schedule: &str, suspend: bool, job: JobSpec) {
        // The runner finds a run by its labels. A Job inherits its pod's only if it has none, and a patch may add some.
        let pod_labels = job.template.metadata.as_ref().and_then(|metadata| metadata.labels.clone());
        let metadata = pod_labels.filter(|_| plan.plane.settings.runner.is_some()).map(labelled);
        let spec = CronJobSpec {
            schedule: schedule.to_owned(),
            time_zone: Some("Etc/UTC".to_owned()),
            suspend: Some(suspend),
            concurrency_policy: Some("Forbid".to_owned()),
            successful_jobs_history_limit: Some(1),
            failed_jobs_history_limit: Some(3),
            job_template: JobTemplateSpec { metadata, spec: Some(job) },
            ..Default::default()
        };
        let cron_job = CronJob { metadata: named(&self.name(plan.service)), spec: Some(spec), status: None };
        plan.controllers.push(Controller::CronJob(cron_job.into()));
        self.add_account(plan);
    }

    pub fn add_account(&self, plan: &mut ServicePlan) {
        if !self.access.is_empty() {
            plan.add(access::service_account(&self.name(plan.service), &self.access));
        }
    }
}

/// On a Job's pod, this annotation makes a new Job whenever the user raises `rerun`.
pub fn rerun_annotation(service: &Service) -> Option<StringMap> {
    let rerun = service.upgrade.rerun;
    (rerun > 0).then(|| string_map([("forgec.dev/rerun", rerun.to_string().as_str())]))
}

/// An eviction does not count as a failure, and a script's refusal is not retried.
fn failure_policy() -> PodFailurePolicy {
    let evicted =
        PodFailurePolicyOnPodConditionsPattern { type_: "DisruptionTarget".to_owned(), status: "True".to_owned() };
    let refused = PodFailurePolicyOnExitCodesRequirement {
        operator: "In".to_owned(),
        values: vec![scripts::FINAL_STATUS],
        container_name: None,
    };
    PodFailurePolicy {
        rules: vec![
            PodFailurePolicyRule {
                action: "Ignore".to_owned(),
                on_pod_conditions: Some(vec![evicted]),
                on_exit_codes: None,
            },
            PodFailurePolicyRule {
                action: "FailJob".to_owned(),
                on_exit_codes: Some(refused),
                on_pod_conditions: None,
            },
        ],
    }
}
