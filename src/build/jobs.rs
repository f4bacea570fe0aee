//! Schema Jobs, maintenance CronJobs and a descriptor's other Jobs. `services/_common` holds the scripts they run.

use std::collections::BTreeMap;

use k8s_openapi::api::batch::v1::{
    self as batch, CronJob, CronJobSpec, JobSpec, JobTemplateSpec, PodFailurePolicy,
    PodFailurePolicyOnExitCodesRequirement, PodFailurePolicyOnPodConditionsPattern, PodFailurePolicyRule,
};
use k8s_openapi::api::core::v1::{ConfigMap, Container, PodSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::draft::{Draft, named, texts};
use super::pod::{COMPONENT, PodBuilder, SCRIPTS, placed};
use super::{access, config};
use crate::descriptor::{Access, AccessRule, ConfigFormat, Job, Pod, SchemaPlan, Step, Task};
use crate::managed;
use crate::object::{Lifecycle, Stage};
use crate::resolve::{Plane, Service};

pub const SYNC: &str = "db-sync";
pub const CONTRACT: &str = "db-contract";

const SCHEMA_DEADLINE: u32 = 3600;
/// The status with which the scripts say that a retry cannot help.
const FINAL: i32 = 3;

/// One kind of Job pod.
struct Run<'a> {
    key: &'a str,
    command: Vec<String>,
    deadline: u32,
    pod: &'a Pod,
    access: Access,
    uses_database: bool,
}

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let descriptor = &service.descriptor;
    let schema = descriptor.schema.iter().flat_map(|plan| schema(plane, service, plan));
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

fn schema(plane: &Plane, service: &Service, plan: &SchemaPlan) -> Vec<Draft> {
    let deadline = service.upgrade.deadline_seconds.unwrap_or(SCHEMA_DEADLINE);
    let status = format!("{}-release", service.name);
    let run = |key, part: &str, pod, steps: Vec<String>| {
        let mut command = script("schema.py", service, deadline);
        command.insert(2, part.to_owned());
        command.push(format!("--instance={}", service.name));
        command.extend(service.folder.package(service.release).map(|pin| format!("--package={}", pin.package)));
        command.extend(databases(service).chain(steps));
        let Pod { access, .. }: &Pod = pod;
        let mut access = access.clone();
        access.kubernetes.push(AccessRule::core("configmaps", &["patch"], Some(vec![status.clone()])));
        Run { key, command, deadline, pod, access, uses_database: true }
    };
    let phases = plan.phases.as_ref();
    let before = [
        service.upgrade.adopt.iter().map(|release| format!("--adopt={release}")).collect(),
        options("sync", &plan.before_rollout),
        options("expand", phases.map_or(&[], |phases| &phases.expand)),
        options("migrate", phases.map_or(&[], |phases| &phases.migrate)),
        options("setup", &plan.setup.steps),
    ];
    let plain = Pod::default();
    let sync = run(SYNC, "before-rollout", &plan.setup.pod, before.concat());
    let workloads = service.descriptor.workloads.iter().filter(|(_, workload)| workload.restart_after_upgrade);
    let restarted: Vec<_> = workloads.map(|(key, _)| service.workload_name(key)).collect();
    let restarts = restarted.iter().map(|name| format!("--restart={name}")).collect();
    let after = [options("contract", phases.map_or(&[], |phases| &phases.contract)), restarts];
    let mut contract = run(CONTRACT, "after-rollout", &plain, after.concat());
    contract.access.kubernetes.push(AccessRule::core("pods", &["list"], None));
    if !restarted.is_empty() {
        let rule = AccessRule::core("deployments", &["get", "patch"], Some(restarted));
        contract.access.kubernetes.push(AccessRule { group: "apps".to_owned(), ..rule });
    }

    // A pruned Job gets the time to finish its step, since MariaDB cannot roll back DDL.
    let mut drafts = sync.job(plane, service, Stage::Migrate, Some(deadline));
    let held = service.upgrade.hold_before_contract == Some(true);
    let finish = contract.job(plane, service, Stage::Finish, Some(deadline));
    drafts.extend(finish.into_iter().filter(|draft| !held || draft.stage != Stage::Finish));

    let mut status = ConfigMap { metadata: named(&status), ..Default::default() };
    status.metadata.labels = Some(texts([(COMPONENT, "release")]));
    drafts.push(Draft::new(status));
    drafts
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
    let job = run.spec(plane, service, None);
    // The runner finds a run by its labels. A Job gets those of its pod only if it has none, which a patch can change.
    let labels = plane.settings.runner.as_ref().and_then(|_| job.template.metadata.as_ref()?.labels.clone());
    let metadata = labels.map(|labels| ObjectMeta { labels: Some(labels), ..Default::default() });
    let spec = CronJobSpec {
        schedule: task.schedule.clone(),
        time_zone: Some("Etc/UTC".to_owned()),
        suspend: Some(task.suspend),
        concurrency_policy: Some("Forbid".to_owned()),
        successful_jobs_history_limit: Some(1),
        failed_jobs_history_limit: Some(3),
        job_template: JobTemplateSpec { metadata, spec: Some(job) },
        ..Default::default()
    };
    let mut drafts = run.account(service);
    drafts.push(Draft::new(CronJob { metadata: named(&run.name(service)), spec: Some(spec), status: None }));
    drafts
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

    /// The Job has no TTL: Flux would create it again each time that it vanished.
    fn job(&self, plane: &Plane, service: &Service, stage: Stage, grace: Option<u32>) -> Vec<Draft> {
        let mut spec = self.spec(plane, service, grace);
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

    fn spec(&self, plane: &Plane, service: &Service, grace: Option<u32>) -> JobSpec {
        // What only serving needs, such as a store's keys, would let a missing Secret hold up the schema.
        let mut pod = PodBuilder::new(service, self.pod)
            .secret_options(|key| (self.uses_database && service.derives(key)).then(|| key.clone()))
            .access(plane, &self.name(service), &self.access);
        if self.command.iter().any(|word| word.contains(SCRIPTS)) {
            pod = pod.scripts();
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

fn script(file: &str, service: &Service, deadline: u32) -> Vec<String> {
    let (path, release) = (format!("{SCRIPTS}/{file}"), service.release);
    vec!["python3".to_owned(), path, format!("--release={release}"), format!("--deadline={deadline}")]
}

fn databases(service: &Service) -> impl Iterator<Item = String> {
    let variable = |section| config::variable(service, ConfigFormat::Oslo, section, "connection");
    service.descriptor.databases.iter().flat_map(move |schema| {
        let option = format!("--database={}", variable(&schema.section));
        [option.clone()].into_iter().chain(schema.also.iter().map(move |name| format!("{option}/{name}")))
    })
}

/// Steps as the scripts' options, in which a reviewer can read each command.
fn options(group: &str, steps: &[Step]) -> Vec<String> {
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
