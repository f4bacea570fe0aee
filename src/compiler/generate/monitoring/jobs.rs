//! Alerts for failed Jobs and rollouts, which Flux does not report to anyone. They read the metrics of kube-state-metrics.

use crate::compiler::generate::backup::{self, SCHEDULED};
use crate::compiler::generate::pods::archive;
use crate::compiler::generate::pods::schema_jobs::{CONTRACT, SYNC};
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::digest;
use crate::model::descriptor::Archive;
use crate::platform::prometheus::Alert;
use crate::syntax::scalar::cron;

/// Matches the hash in the name of a Job or a Backup.
const ANY_HASH: &str = "........";

/// A CronJob that the alerts watch.
struct Watched<'a> {
    /// This is `Task` or `Backup`, as in the alerts' names.
    class: &'a str,
    key: &'a str,
    name: String,
    /// A regular expression for its name in the cluster.
    pattern: String,
    schedule: &'a str,
    deadline: u32,
}

pub fn alerts(plane: &Plane, service: &Service) -> Vec<Alert> {
    let cron_job = |class, key, schedule, deadline| {
        let name = service.job_name(key);
        Watched { class, key, pattern: name.clone(), name, schedule, deadline }
    };
    let (mut alerts, mut watched) = (Vec::new(), Vec::new());
    for (key, task) in &service.descriptor.maintenance.tasks {
        watched.push(cron_job("Task", key.as_str(), task.schedule.as_str(), task.deadline));
    }
    if let Some(settings) = &plane.settings.backup {
        if service.managed_database().is_some() {
            let dumps = cron_job("Backup", SCHEDULED, &settings.schedule, archive::DEADLINE);
            watched.push(Watched { pattern: digest::suffixed(&dumps.name, ANY_HASH, 52), ..dumps });
            alerts.push(gate_failed(service));
        }
        if service.descriptor.archive.is_some() {
            watched.push(cron_job("Backup", Archive::CRON_JOB, &settings.schedule, archive::DEADLINE));
        }
    }
    alerts.extend(watched.iter().flat_map(|cron_job| cron_job.alerts(service)));
    if !service.descriptor.workloads.is_empty() {
        alerts.push(upgrade_stuck(plane, service));
    }
    alerts
}

impl Watched<'_> {
    fn alerts(&self, service: &Service) -> [Alert; 2] {
        let (Self { class, key, name, pattern, .. }, namespace) = (self, &service.namespace);
        let cron_job = format!("namespace=\"{namespace}\", cronjob=~\"{pattern}\"");
        let jobs = format!("namespace=\"{namespace}\", job_name=~\"{pattern}-.+\"");
        let last_success = format!(
            "max(kube_cronjob_status_last_successful_time{{{cron_job}}} or kube_cronjob_created{{{cron_job}}})"
        );
        // A skipped run ends through the pod failure policy. It has neither of these reasons, and it is not a success.
        let failed =
            format!("kube_job_status_failed{{{jobs}, reason=~\"(?i)BackoffLimitExceeded|DeadlineExceeded\"}} > 0");
        let last_failure = format!("max(kube_job_status_start_time{{{jobs}}} and on (job_name) {failed})");
        let two_runs = cron::parse(self.schedule).map_or(0, |schedule| 2 * schedule.gaps().longest);
        let allowed_seconds = two_runs + i64::from(self.deadline);
        [
            Alert::warning(
                &format!("OpenStack{class}Failed"),
                format!("{last_failure} > {last_success}"),
                format!("The last run of the CronJob {name} failed."),
            )
            .label("task", key),
            Alert::warning(
                &format!("OpenStack{class}Overdue"),
                format!("time() - {last_success} > {allowed_seconds}"),
                format!("The CronJob {name} has missed two runs. It is suspended, skipping or failing."),
            )
            .label("task", key),
        ]
    }
}

fn gate_failed(service: &Service) -> Alert {
    let namespace = &service.namespace;
    // The operator gives a Backup's Job the Backup's name.
    let job = digest::suffixed(&backup::object_stem(service, &backup::gate_label(service)), ANY_HASH, 52);
    Alert::warning(
        "OpenStackBackupFailed",
        format!("max(kube_job_failed{{namespace=\"{namespace}\", job_name=~\"{job}\", condition=\"true\"}}) > 0"),
        format!("The dump that the schema Job of {} waits for has failed.", service.name),
    )
    .label("task", "gate")
}

fn upgrade_stuck(plane: &Plane, service: &Service) -> Alert {
    let namespace = &service.namespace;
    let job_failed = if plane.runner_runs_schema_jobs(service) {
        // The runner deletes a failed Job to try again.
        format!("forgec_service_failing{{namespace=\"{namespace}\", service=\"{}\"}} > 0", service.name)
    } else {
        let jobs = [SYNC, CONTRACT].map(|key| digest::suffixed(&service.job_name(key), ANY_HASH, 63)).join("|");
        format!("kube_job_failed{{namespace=\"{namespace}\", job_name=~\"{jobs}\", condition=\"true\"}} > 0")
    };
    let names: Vec<_> = service.descriptor.workloads.keys().map(|key| service.workload_name(key)).collect();
    let deployments = format!("namespace=\"{namespace}\", deployment=~\"{}\"", names.join("|"));
    let rollout_failed =
        format!("kube_deployment_status_condition{{{deployments}, condition=\"Progressing\", status=\"false\"}} > 0");
    let summary = format!("A schema Job or the rollout of {} has failed.", service.name);
    Alert::critical("OpenStackUpgradeStuck", format!("max({job_failed} or {rollout_failed})"), summary).after("5m")
}
