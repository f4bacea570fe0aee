//! Alerts for what Flux never sees. They read the metrics of kube-state-metrics.

use serde_json::{Value, json};

use super::draft::Draft;
use super::jobs::{CONTRACT, SYNC};
use crate::descriptor::Task;
use crate::digest;
use crate::resolve::{Plane, Service};
use crate::scalar::cron;

pub fn draft(plane: &Plane, service: &Service) -> Option<Draft> {
    let monitoring = plane.settings.monitoring.as_ref()?;
    let tasks = service.descriptor.maintenance.tasks.iter().flat_map(|(key, task)| self::task(service, key, task));
    let rules: Vec<_> = tasks.chain([upgrade(plane, service)]).collect();
    let spec = json!({"groups": [{"name": service.name, "rules": rules}]});
    let mut draft = Draft::custom("monitoring.coreos.com/v1", "PrometheusRule", &service.name, spec);
    draft.body["metadata"]["labels"] = json!(monitoring.labels);
    Some(draft)
}

fn task(service: &Service, key: &str, task: &Task) -> [Value; 2] {
    let (namespace, name) = (&service.namespace, format!("{}-{key}", service.name));
    let cron_job = format!("namespace=\"{namespace}\", cronjob=\"{name}\"");
    let jobs = format!("namespace=\"{namespace}\", job_name=~\"{name}-.+\"");
    let last_success =
        format!("max(kube_cronjob_status_last_successful_time{{{cron_job}}} or kube_cronjob_created{{{cron_job}}})");
    // A skipped run ends through the pod failure policy. It has neither of these reasons, and is no success.
    let failed = format!("kube_job_status_failed{{{jobs}, reason=~\"(?i)BackoffLimitExceeded|DeadlineExceeded\"}} > 0");
    let last_failure = format!("max(kube_job_status_start_time{{{jobs}}} and on (job_name) {failed})");
    let patience =
        cron::parse(&task.schedule).map_or(0, |schedule| 2 * schedule.gaps().longest) + i64::from(task.deadline);
    let labels = json!({"severity": "warning", "namespace": namespace, "service": service.key(), "task": key});
    [
        json!({
            "alert": "OpenStackTaskFailed",
            "expr": format!("{last_failure} > {last_success}"),
            "labels": labels,
            "annotations": {"summary": format!("The last run of the CronJob {name} failed.")},
        }),
        json!({
            "alert": "OpenStackTaskOverdue",
            "expr": format!("time() - {last_success} > {patience}"),
            "labels": labels,
            "annotations": {"summary": format!("The CronJob {name} has missed two runs. It is suspended, skipping or failing.")},
        }),
    ]
}

fn upgrade(plane: &Plane, service: &Service) -> Value {
    let namespace = &service.namespace;
    let job = |key| digest::suffixed(&format!("{}-{key}", service.name), "........", 63);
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
