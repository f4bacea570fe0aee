//! Jobs and CronJobs. `services/_common` holds the scripts they run.

use std::collections::BTreeMap;

use k8s_openapi::api::batch::v1::{
    self as batch, CronJob, CronJobSpec, JobSpec, JobTemplateSpec, PodFailurePolicy,
    PodFailurePolicyOnExitCodesRequirement, PodFailurePolicyOnPodConditionsPattern, PodFailurePolicyRule,
};
use k8s_openapi::api::core::v1::{Container, PodSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::draft::{Draft, named, texts};
use super::pod::{COMPONENT, PodBuilder, SCRIPTS, placed};
use super::{access, archive, config, schema};
use crate::descriptor::{Access, ConfigFormat, Job, Pod, Step, Task};
use crate::managed;
use crate::object::{Lifecycle, Stage};
use crate::resolve::{Plane, Service};

pub const SYNC: &str = "db-sync";
pub const CONTRACT: &str = "db-contract";

/// The status with which the scripts say that a retry cannot help.
const FINAL: i32 = 3;

/// One kind of Job pod.
pub struct Run<'a> {
    pub key: &'a str,
    pub command: Vec<String>,
    pub deadline: u32,
    pub pod: &'a Pod,
    pub access: Access,
    pub uses_database: bool,
}

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let descriptor = &service.descriptor;
    let schema = descriptor.schema.iter().flat_map(|plan| schema::drafts(plane, service, plan));
    let tasks = descriptor.maintenance.tasks.iter().flat_map(|(key, task)| cron_job(plane, service, key, task));
    let others = descriptor.jobs.iter().flat_map(|(key, Job { stage, deadline, database, run, pod })| {
        let run = Run {
            key,
            command: run.clone(),
            deadline: *deadline,
            pod,
            access: pod.access.clone(),
            uses_database: *database,
        };
        run.job(plane, service, *stage, None)
    });
    schema.chain(tasks).chain(others).collect()
}

fn cron_job(plane: &Plane, service: &Service, key: &str, task: &Task) -> Vec<Draft> {
    let uses_database = task.database.unwrap_or(true) && service.descriptor.schema.is_some();
    let command = match task.steps.as_slice() {
        [only] if !uses_database && only.accept.is_empty() && only.repeat.is_empty() => only.run.clone(),
        steps => {
            let record = databases(service).take(usize::from(uses_database)).collect();
            [script("task.py", service, task.deadline), record, options("run", steps)].concat()
        }
    };
    let run =
        Run { key, command, deadline: task.deadline, pod: &task.pod, access: task.pod.access.clone(), uses_database };
    run.cron_job(plane, service, &task.schedule, task.suspend, run.spec(plane, service, None))
}

impl Run<'_> {
    fn name(&self, service: &Service) -> String {
        format!("{}-{}", service.name, self.key)
    }

    fn is_for_runner(&self, plane: &Plane, service: &Service) -> bool {
        plane.hands_over(service) && [SYNC, CONTRACT].contains(&self.key)
    }

    fn account(&self, service: &Service) -> Vec<Draft> {
        if self.access.is_empty() { Vec::new() } else { access::drafts(&self.name(service), &self.access) }
    }

    pub fn cron_job(
        &self,
        plane: &Plane,
        service: &Service,
        schedule: &str,
        suspend: bool,
        job: JobSpec,
    ) -> Vec<Draft> {
        // The runner finds a run by its labels. A Job gets those of its pod only if it has none, which a patch can change.
        let labels = plane.settings.runner.as_ref().and_then(|_| job.template.metadata.as_ref()?.labels.clone());
        let metadata = labels.map(|labels| ObjectMeta { labels: Some(labels), ..Default::default() });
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
        let mut drafts = self.account(service);
        drafts.push(Draft::new(CronJob { metadata: named(&self.name(service)), spec: Some(spec), status: None }));
        drafts
    }

    pub fn job(&self, plane: &Plane, service: &Service, stage: Stage, grace: Option<u32>) -> Vec<Draft> {
        self.job_of(plane, service, stage, self.spec(plane, service, grace))
    }

    /// The Job has no TTL: Flux would create it again each time that it vanished.
    pub fn job_of(&self, plane: &Plane, service: &Service, stage: Stage, mut spec: JobSpec) -> Vec<Draft> {
        if let Some(metadata) = &mut spec.template.metadata {
            metadata.annotations = rerun_annotation(service);
        }
        // The runner retries by itself, and so can turn to a new spec between two tries.
        if self.is_for_runner(plane, service) {
            spec.backoff_limit = Some(0);
        }
        let job = batch::Job { metadata: named(&self.name(service)), spec: Some(spec), status: None };
        let mut drafts = self.account(service);
        drafts.push(Draft::new(job).stage(stage).lifecycle(Lifecycle::Immutable));
        drafts
    }

    pub fn spec(&self, plane: &Plane, service: &Service, grace: Option<u32>) -> JobSpec {
        // What only serving needs, such as a store's keys, would let a missing Secret hold up the schema. Nothing
        // says whether a secret of `extraConfig` is of that kind.
        let mut pod = PodBuilder::new(service, self.pod)
            .secret_options(|option| {
                let is_needed = self.uses_database && (option.is_users || service.derives(&option.value.key));
                is_needed.then(|| option.value.key.clone())
            })
            .access(plane, &self.name(service), &self.access);
        if self.command.iter().any(|word| word.contains(SCRIPTS)) {
            pod = pod.scripts();
        }
        if self.key == SYNC {
            pod = schema::equip(pod, plane, service);
        } else if service.descriptor.archive.is_some() && [archive::SAVE, archive::LOAD].contains(&self.key) {
            archive::share_file(&mut pod);
            if let Some(restore) = service.restore.as_ref().filter(|_| self.key == archive::LOAD) {
                pod.set("FORGEC_RESTORE", &restore.id);
            }
        }
        if self.is_for_runner(plane, service) {
            pod.set_field("FORGEC_STEP", &format!("metadata.labels['{}']", managed::STEP));
        }
        let container =
            Container { name: self.key.to_owned(), command: Some(self.command.clone()), ..Default::default() };
        let spec = PodSpec {
            restart_policy: Some("Never".to_owned()),
            termination_grace_period_seconds: grace.map(i64::from),
            ..placed(&service.jobs.placement)
        };
        JobSpec {
            // Without the instance label, no selector of the service's workloads matches these pods.
            template: pod.finish(texts([(COMPONENT, self.key)]), &service.jobs.resources, container, spec),
            active_deadline_seconds: Some(self.deadline.into()),
            backoff_limit: Some(5),
            // A retry takes over its predecessor's lease, so the two must never overlap.
            pod_replacement_policy: Some("Failed".to_owned()),
            pod_failure_policy: Some(failure_policy()),
            ..Default::default()
        }
    }
}

/// On a Job's pod, this makes a new Job whenever the user raises `rerun`.
pub fn rerun_annotation(service: &Service) -> Option<BTreeMap<String, String>> {
    let rerun = service.upgrade.rerun;
    (rerun > 0).then(|| texts([("forgec.dev/rerun", rerun.to_string().as_str())]))
}

fn failure_policy() -> PodFailurePolicy {
    let evicted =
        PodFailurePolicyOnPodConditionsPattern { type_: "DisruptionTarget".to_owned(), status: "True".to_owned() };
    let refused =
        PodFailurePolicyOnExitCodesRequirement { operator: "In".to_owned(), values: vec![FINAL], container_name: None };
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

pub fn script(file: &str, service: &Service, deadline: u32) -> Vec<String> {
    let (path, release) = (format!("{SCRIPTS}/{file}"), service.release);
    vec!["python3".to_owned(), path, format!("--release={release}"), format!("--deadline={deadline}")]
}

pub fn databases(service: &Service) -> impl Iterator<Item = String> {
    let variable = |section| config::variable(service, ConfigFormat::Oslo, section, "connection");
    service.descriptor.databases.iter().flat_map(move |schema| {
        let option = format!("--database={}", variable(&schema.section));
        [option.clone()].into_iter().chain(schema.also.iter().map(move |name| format!("{option}/{name}")))
    })
}

/// Steps as the scripts' options, in which a reviewer can read each command.
pub fn options(group: &str, steps: &[Step]) -> Vec<String> {
    let statuses = |name, codes: &[u8]| {
        (!codes.is_empty())
            .then(|| format!("--{name}={}", codes.iter().map(u8::to_string).collect::<Vec<_>>().join(",")))
    };
    let step = |step: &Step| {
        let command = step.run.iter().map(|word| crate::shell::quote(word)).collect::<Vec<_>>().join(" ");
        [Some(format!("--{group}={command}")), statuses("accept", &step.accept), statuses("repeat", &step.repeat)]
    };
    steps.iter().flat_map(step).flatten().collect()
}
