//! Alerts for what Flux never sees. They read the metrics of kube-state-metrics.

use serde_json::{Value, json};

use super::archive;
use super::backup::{self, SCHEDULED};
use super::draft::Draft;
use super::jobs::{CONTRACT, SYNC};
use crate::digest;
use crate::resolve::{DatabaseServer, Plane, Service};
use crate::scalar::cron;
use crate::spec::Backup;

/// Matches the hash in the name of a Job or a Backup.
const ANY_HASH: &str = "........";

/// A CronJob.
struct Recurring<'a> {
    /// `Task` or `Backup`, as in the alerts' names.
    class: &'a str,
    key: &'a str,
    name: String,
    /// A regular expression for its name in the cluster.
    pattern: String,
    schedule: &'a str,
    deadline: u32,
}

pub fn draft(plane: &Plane, service: &Service) -> Option<Draft> {
    let monitoring = plane.settings.monitoring.as_ref()?;
    let recurring = |class, key, schedule, deadline| {
        let name = format!("{}-{key}", service.name);
        Recurring { class, key, pattern: name.clone(), name, schedule, deadline }
    };
    let tasks = service.descriptor.maintenance.tasks.iter();
    let mut all: Vec<_> =
        tasks.map(|(key, task)| recurring("Task", key.as_str(), task.schedule.as_str(), task.deadline)).collect();
    let mut rules = Vec::new();
    if let Some(Backup { schedule, .. }) = &plane.settings.backup {
        if matches!(service.database, Some(DatabaseServer::Managed(_))) {
            let dumps = recurring("Backup", SCHEDULED, schedule, archive::DEADLINE);
            all.push(Recurring { pattern: digest::suffixed(&dumps.name, ANY_HASH, 52), ..dumps });
            rules.push(gate(service));
        }
        all.extend(
            service.descriptor.archive.iter().map(|_| recurring("Backup", archive::SAVE, schedule, archive::DEADLINE)),
        );
    }
    rules.extend(all.iter().flat_map(|recurring| recurring.rules(service)));
    rules.push(upgrade(plane, service));
    let spec = json!({"groups": [{"name": service.name, "rules": rules}]});
    let mut draft = Draft::custom("monitoring.coreos.com/v1", "PrometheusRule", &service.name, spec);
    draft.body["metadata"]["labels"] = json!(monitoring.labels);
    Some(draft)
}

impl Recurring<'_> {
    fn rules(&self, service: &Service) -> [Value; 2] {
        let (Self { class, key, name, pattern, .. }, namespace) = (self, &service.namespace);
        let cron_job = format!("namespace=\"{namespace}\", cronjob=~\"{pattern}\"");
        let jobs = format!("namespace=\"{namespace}\", job_name=~\"{pattern}-.+\"");
        let last_success = format!(
            "max(kube_cronjob_status_last_successful_time{{{cron_job}}} or kube_cronjob_created{{{cron_job}}})"
        );
        // A skipped run ends through the pod failure policy. It has neither of these reasons, and is no success.
        let failed =
            format!("kube_job_status_failed{{{jobs}, reason=~\"(?i)BackoffLimitExceeded|DeadlineExceeded\"}} > 0");
        let last_failure = format!("max(kube_job_status_start_time{{{jobs}}} and on (job_name) {failed})");
        let patience =
            cron::parse(self.schedule).map_or(0, |schedule| 2 * schedule.gaps().longest) + i64::from(self.deadline);
        let labels = json!({"severity": "warning", "namespace": namespace, "service": service.key(), "task": key});
        [
            json!({
                "alert": format!("OpenStack{class}Failed"),
                "expr": format!("{last_failure} > {last_success}"),
                "labels": labels,
                "annotations": {"summary": format!("The last run of the CronJob {name} failed.")},
            }),
            json!({
                "alert": format!("OpenStack{class}Overdue"),
                "expr": format!("time() - {last_success} > {patience}"),
                "labels": labels,
                "annotations": {"summary": format!("The CronJob {name} has missed two runs. It is suspended, skipping or failing.")},
            }),
        ]
    }
}

/// The operator names the Job of a Backup like the Backup.
fn gate(service: &Service) -> Value {
    let namespace = &service.namespace;
    let job = digest::suffixed(&backup::object_stem(service, &backup::gate_label(service)), ANY_HASH, 52);
    json!({
        "alert": "OpenStackBackupFailed",
        "expr": format!("max(kube_job_failed{{namespace=\"{namespace}\", job_name=~\"{job}\", condition=\"true\"}}) > 0"),
        "labels": {"severity": "warning", "namespace": namespace, "service": service.key(), "task": "gate"},
        "annotations": {"summary": format!("The dump that the schema Job of {} waits for has failed.", service.name)},
    })
}

fn upgrade(plane: &Plane, service: &Service) -> Value {
    let namespace = &service.namespace;
    let job = |key| digest::suffixed(&format!("{}-{key}", service.name), ANY_HASH, 63);
    let jobs = format!("namespace=\"{namespace}\", job_name=~\"{}|{}\"", job(SYNC), job(CONTRACT));
    let deployments: Vec<_> = service.descriptor.workloads.keys().map(|key| service.workload_name(key)).collect();
    let deployments = format!("namespace=\"{namespace}\", deployment=~\"{}\"", deployments.join("|"));
    let failure = if plane.hands_over(service) {
        // The runner deletes a failed Job to try again.
        format!("forgec_service_failing{{namespace=\"{namespace}\", service=\"{}\"}} > 0", service.name)
    } else {
        format!("kube_job_failed{{{jobs}, condition=\"true\"}} > 0")
    };
    let signs = [
        failure,
        format!("kube_deployment_status_condition{{{deployments}, condition=\"Progressing\", status=\"false\"}} > 0"),
    ];
    json!({
        "alert": "OpenStackUpgradeStuck",
        "expr": format!("max({})", signs.join(" or ")),
        "for": "5m",
        "labels": {"severity": "critical", "namespace": namespace, "service": service.key()},
        "annotations": {"summary": format!("A schema Job or the rollout of {} has failed.", service.name)},
    })
}
