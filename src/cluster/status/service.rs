//! One row for each service: its commit, release, phase, pods, and last backup and rotation.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::Stage;
use crate::cluster::{Kubectl, condition, is_true, label, name};
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::labels::{INSTANCE, MANAGED_BY};
use crate::kubernetes::object::text;
use crate::model::descriptor::{Archive, Purpose};

const KINDS: &str = "deployments.apps,statefulsets.apps,daemonsets.apps,cronjobs.batch";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceStatus {
    pub name: String,
    /// The commit whose workloads are rolled out.
    pub commit: Option<String>,
    /// The release of its schema, or that of the spec if it has no schema.
    pub release: Option<String>,
    /// The release that an upgrade goes to.
    pub target: Option<String>,
    pub phase: Option<String>,
    /// This is `None` for a service in a target cluster, which is not asked.
    pub pods: Option<Pods>,
    pub last_backup: Option<String>,
    pub last_rotation: Option<String>,
}

#[derive(Serialize)]
pub struct Pods {
    pub ready: u64,
    pub wanted: u64,
}

pub fn read_all(kubectl: &Kubectl, plane: &Plane, stages: &[Stage]) -> Result<Vec<ServiceStatus>> {
    let local = plane.services.iter().filter(|service| service.cluster().is_none());
    let mut objects = BTreeMap::new();
    for namespace in local.map(|service| service.namespace.as_str()).collect::<BTreeSet<_>>() {
        // mariadb-operator's CronJobs do not have our labels.
        let mut found = kubectl.list(KINDS, namespace, "")?;
        found.extend(kubectl.list("backups.k8s.mariadb.com", namespace, &format!("{MANAGED_BY}=forgec"))?);
        found.extend(kubectl.list("configmaps", namespace, "app.kubernetes.io/component=release")?);
        objects.insert(namespace, found);
    }
    let row = |service: &Service| {
        let serve = stages.iter().find(|stage| stage.folder == format!("{}/serve", service.key()))?;
        let row = ServiceStatus { name: service.key().to_owned(), commit: serve.commit.clone(), ..Default::default() };
        let Some(objects) = objects.get(service.namespace.as_str()).filter(|_| service.cluster().is_none()) else {
            return Some(row);
        };
        Some(complete(row, service, objects))
    };
    Ok(plane.services.iter().filter_map(row).collect())
}

fn complete(mut row: ServiceStatus, service: &Service, objects: &[Value]) -> ServiceStatus {
    let own: Vec<_> = objects.iter().filter(|object| label(object, INSTANCE) == service.name).collect();
    let of_kind = |kind| own.iter().copied().filter(move |object| object["kind"] == kind);
    let filled = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);

    if let Some(record) = of_kind("ConfigMap").next().map(|status| &status["data"]) {
        (row.release, row.target, row.phase) =
            (filled(&record["installed"]), filled(&record["target"]), filled(&record["phase"]));
    } else if service.descriptor.schema.is_none()
        && (service.folder.follows().is_some() || !service.folder.header.releases.is_empty())
    {
        row.release = Some(service.software.release.to_string());
    }
    let mut pods = Pods { ready: 0, wanted: 0 };
    for workload in &own {
        let (ready, wanted) = match text(&workload["kind"]) {
            "Deployment" | "StatefulSet" => (&workload["status"]["readyReplicas"], &workload["spec"]["replicas"]),
            "DaemonSet" => (&workload["status"]["numberReady"], &workload["status"]["desiredNumberScheduled"]),
            _ => continue,
        };
        pods.ready += ready.as_u64().unwrap_or(0);
        pods.wanted += wanted.as_u64().unwrap_or(0);
    }
    row.pods = Some(pods);

    let last_success = |cron_job: &Value| filled(&cron_job["status"]["lastSuccessfulTime"]);
    let last_runs = |purpose| {
        let names = cron_jobs_for(service, purpose);
        of_kind("CronJob").filter(move |cron_job| names.contains(name(cron_job))).filter_map(last_success)
    };
    let last_dump = |backup: &Value| {
        if backup["spec"]["schedule"].is_object() {
            return objects
                .iter()
                .find(|other| other["kind"] == "CronJob" && name(other) == name(backup))
                .and_then(last_success);
        }
        let complete = condition(backup, "Complete");
        filled(&complete["lastTransitionTime"])
            .filter(|_| is_true(backup, "Complete") && complete["reason"] == "JobComplete")
    };
    // These times are all in UTC and in one form, so the latest is the greatest.
    row.last_backup = of_kind("Backup").filter_map(last_dump).chain(last_runs(Purpose::Backup)).max();
    row.last_rotation = last_runs(Purpose::Rotation).max();
    row
}

fn cron_jobs_for(service: &Service, purpose: Purpose) -> BTreeSet<String> {
    let tasks = service.descriptor.maintenance.tasks.iter().filter(|(_, task)| task.purpose == Some(purpose));
    let mut keys: Vec<_> = tasks.map(|(key, _)| key.as_str()).collect();
    if purpose == Purpose::Backup && service.descriptor.archive.is_some() {
        keys.push(Archive::CRON_JOB);
    }
    keys.into_iter().map(|key| service.job_name(key)).collect()
}
