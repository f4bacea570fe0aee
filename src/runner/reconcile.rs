//! One pass over one service: read the cluster, decide, store the status, and only then start or delete a Job.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use tracing::info;

use super::cluster::Cluster;
use super::keys::{self, Verdict};
use super::metrics::Metrics;
use super::upgrade::{self, Action, SchemaJob, Seen};
use super::view::{self, Notice};
use super::{restarts, tasks};
use crate::kubernetes::digest;
use crate::kubernetes::labels::INSTANCE;
use crate::model::managed::{Condition, ManagedService, READY, Run, SERVICE, Schema, StagedKeys, Status, Step, Truth};

struct Pass<'a> {
    cluster: &'a Cluster,
    metrics: &'a Metrics,
    service: &'a ManagedService,
    now: Timestamp,
    status: Status,
    conditions: Vec<Condition>,
    /// These two are announced only once the status is stored, so that no later pass announces them again.
    notices: Vec<Notice>,
    runs: Vec<(String, Run)>,
}

/// Returns when to look again if nothing changes.
pub async fn service(cluster: &Cluster, name: &str, metrics: &Metrics) -> Result<Option<Duration>> {
    let Some(service) = cluster.services().get_opt(name).await? else {
        metrics.forget(&cluster.namespace, name);
        return Ok(None);
    };
    let status = service.status.clone().unwrap_or_default();
    let (conditions, notices, runs) = Default::default();
    let mut pass =
        Pass { cluster, metrics, service: &service, now: Timestamp::now(), status, conditions, notices, runs };

    let mut secrets = BTreeMap::new();
    for name in service.spec.secrets().collect::<BTreeSet<_>>() {
        secrets.extend(cluster.secret(name).await?.map(|secret| (name.as_str(), secret)));
    }
    for keys in &service.spec.staged_keys {
        pass.publish_keys(keys, &secrets).await?;
    }
    pass.restart_readers(&secrets).await?;
    let jobs = cluster.list(SERVICE, name).await?;
    let action = match &service.spec.schema {
        Some(schema) => Some((schema, pass.upgrade(schema, &jobs).await?)),
        None => {
            pass.conditions.push(view::condition(READY, Truth::True, "Watched", "the service has no schema"));
            None
        }
    };
    pass.review_tasks(&cluster.list(INSTANCE, name).await?, &jobs);
    let status = pass.store().await?;

    match action {
        Some((schema, Action::Start)) => {
            if let Some(pod) = cluster.unfinished_schema_pod(name).await? {
                info!(namespace = cluster.namespace, pod, "waiting for the pod of an earlier Job");
                return Ok(Some(Duration::from_secs(5)));
            }
            let job = upgrade::build(schema, &status.progress, name, &service.uid().unwrap_or_default())?;
            cluster.create_job(&service, job).await?;
        }
        Some((_, Action::Delete(job))) => cluster.delete_job(&job).await?,
        Some((_, Action::Sleep(seconds))) => return Ok(Some(Duration::from_secs(seconds.unsigned_abs()))),
        Some((_, Action::Rest)) | None => {}
    }
    Ok(None)
}

impl Pass<'_> {
    async fn publish_keys(&self, keys: &StagedKeys, secrets: &BTreeMap<&str, Secret>) -> Result<()> {
        let (Some(staging), Some(production)) = (secrets.get(&*keys.staging), secrets.get(&*keys.production)) else {
            return Ok(());
        };
        let rejection = match keys::judge(staging, production) {
            Verdict::NothingStaged => return Ok(()),
            Verdict::Published => None,
            Verdict::Valid => {
                self.cluster.replace_secret(&keys::published(staging, production.clone())).await?;
                None
            }
            Verdict::Invalid(why) => Some(why),
        };
        self.cluster.replace_secret(&keys::cleared(staging.clone(), rejection)).await?;
        let notice = match rejection {
            None => Notice::normal(&format!("{}Rotated", keys.name), format!("{} has a new set", keys.production)),
            Some(why) => Notice::warning("RotationRejected", format!("the set in {}: {why}", keys.staging)),
        };
        self.announce(&notice).await
    }

    async fn restart_readers(&mut self, secrets: &BTreeMap<&str, Secret>) -> Result<()> {
        let now = restarts::digests(&self.service.spec, secrets, &self.status.secrets);
        for (workload, stamp) in restarts::stale(&self.service.spec, &self.status.secrets, &now) {
            self.cluster.restart(workload, &stamp).await?;
            let message = format!("{} restarts, since a Secret that it reads has changed", workload.name);
            self.notices.push(Notice::normal("CredentialsChanged", message));
        }
        self.status.secrets = now;
        Ok(())
    }

    async fn upgrade(&mut self, schema: &Schema, all_jobs: &[Job]) -> Result<Action> {
        let (old, owner) = (&self.status.progress, self.service.uid().unwrap_or_default());
        let mut jobs = Vec::new();
        for job in all_jobs.iter().filter(|job| upgrade::is_schema_job(job)) {
            let mut seen = SchemaJob::new(job, &owner);
            if seen.attempt == Some(old.attempt) && seen.ending().is_some() {
                seen.read_report(&self.cluster.pods(job).await?);
            }
            jobs.push(seen);
        }
        let mut rolled_out = matches!(old.step, Step::Rollout | Step::Contract);
        for rollout in &schema.rollouts {
            rolled_out = rolled_out && self.cluster.has_rolled_out(rollout).await?;
        }
        let secrets = restarts::stamp(&schema.reads, &self.status.secrets);
        let inputs = digest::short(&format!("{}{secrets}", schema.before_rollout));
        let seen = Seen { jobs: &jobs, inputs: &inputs, rolled_out, now: self.now.as_second() };

        let progress = upgrade::advance(schema, old, &seen);
        self.notices.extend(upgrade::notices(old, &progress));
        self.conditions.extend(upgrade::conditions(schema, &progress));
        self.status.progress = progress;
        upgrade::publish(&mut self.status);
        Ok(upgrade::act(schema, &self.status.progress, &seen))
    }

    fn review_tasks(&mut self, cron_jobs: &[CronJob], jobs: &[Job]) {
        let mut before = std::mem::take(&mut self.status.tasks);
        for cron_job in cron_jobs {
            let (name, prefix) = (cron_job.name_any(), format!("{}-", self.service.name_any()));
            let task = name.strip_prefix(&prefix).unwrap_or(&name);
            let is_own_run =
                |job: &&Job| job.owner_references().iter().any(|owner| owner.kind == "CronJob" && owner.name == name);
            let unseen = tasks::unseen(before.get(task), jobs.iter().filter(is_own_run).filter_map(view::ending));
            let last = unseen.last().cloned().or(before.remove(task));
            let is_suspended = cron_job.spec.as_ref().and_then(|spec| spec.suspend) == Some(true);
            self.conditions.push(tasks::state(task, is_suspended, last.as_ref()));
            self.status.tasks.extend(last.map(|run| (task.to_owned(), run)));
            self.notices.extend(unseen.iter().filter_map(|run| tasks::notice(task, run)));
            self.runs.extend(unseen.into_iter().map(|run| (task.to_owned(), run)));
        }
    }

    async fn store(mut self) -> Result<Status> {
        let (namespace, name) = (&self.cluster.namespace, self.service.name_any());
        let now = self.now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        self.status.conditions = view::dated(std::mem::take(&mut self.conditions), &self.status.conditions, &now);
        self.status.observed_generation = self.service.metadata.generation.unwrap_or_default();
        if self.service.status.as_ref() != Some(&self.status) {
            let changed = ManagedService { status: Some(self.status.clone()), ..self.service.clone() };
            self.cluster.write_status(&changed).await?;
        }
        self.metrics.show(namespace, &name, &self.status);
        for (task, run) in &self.runs {
            self.metrics.count_run(namespace, &name, task, run);
        }
        for notice in &self.notices {
            self.announce(notice).await?;
        }
        Ok(self.status)
    }

    async fn announce(&self, notice: &Notice) -> Result<()> {
        self.metrics.count_event(&self.cluster.namespace, &self.service.name_any(), &notice.reason);
        self.cluster.announce(self.service, notice).await
    }
}
