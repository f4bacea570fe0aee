//! The calls that a pass makes to the API server, in one namespace.

use std::fmt::Debug;

use anyhow::{Context, Result};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Event, EventSource, Pod, Secret};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use kube::api::{DeleteParams, ListParams, Patch, PatchParams, PostParams};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::json;
use tracing::info;

use super::view::{self, Notice};
use crate::model::managed::{ManagedService, RUNNER, Rollout, SERVICE, STEP, Workload, WorkloadKind};

const RESTART: &str = "forgec.dev/credentials";

pub struct Cluster {
    client: Client,
    pub namespace: String,
}

impl Cluster {
    pub fn new(client: Client, namespace: &str) -> Self {
        Self { client, namespace: namespace.to_owned() }
    }

    pub fn services(&self) -> Api<ManagedService> {
        self.api()
    }

    /// This fails if the resource has changed since it was read.
    pub async fn write_status(&self, service: &ManagedService) -> Result<()> {
        self.services().replace_status(&service.name_any(), &as_runner(), service).await?;
        Ok(())
    }

    pub async fn list<K>(&self, label: &str, value: &str) -> Result<Vec<K>>
    where
        K: Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + Debug + DeserializeOwned,
    {
        Ok(self.api().list(&ListParams::default().labels(&format!("{label}={value}"))).await?.items)
    }

    pub async fn pods(&self, job: &Job) -> Result<Vec<Pod>> {
        self.list("batch.kubernetes.io/controller-uid", &job.uid().unwrap_or_default()).await
    }

    /// A pod outlives a Job that someone else deleted, and finishes its command.
    pub async fn unfinished_schema_pod(&self, service: &str) -> Result<Option<String>> {
        let pods: Vec<Pod> = self.list(SERVICE, service).await?;
        let has_ended = |pod: &Pod| {
            matches!(pod.status.as_ref().and_then(|status| status.phase.as_deref()), Some("Succeeded" | "Failed"))
        };
        Ok(pods.iter().find(|pod| pod.labels().contains_key(STEP) && !has_ended(pod)).map(ResourceExt::name_any))
    }

    pub async fn create_job(&self, service: &ManagedService, mut job: Job) -> Result<()> {
        job.metadata.owner_references = service.controller_owner_ref(&()).map(|owner| vec![owner]);
        // Blocking its owner's deletion would take a right that the runner has no other use for.
        for owner in job.owner_references_mut() {
            owner.block_owner_deletion = None;
        }
        self.api().create(&as_runner(), &job).await?;
        info!(namespace = self.namespace, job = job.name_any(), "started a Job");
        Ok(())
    }

    /// The Job stays until its pod is gone, so the next one cannot start beside it.
    pub async fn delete_job(&self, name: &str) -> Result<()> {
        self.api::<Job>().delete(name, &DeleteParams::foreground()).await?;
        info!(namespace = self.namespace, job = name, "deleted a Job");
        Ok(())
    }

    pub async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        self.api().get_opt(name).await.with_context(|| format!("cannot read the Secret {name}"))
    }

    /// This fails if the Secret has changed since it was read.
    pub async fn replace_secret(&self, secret: &Secret) -> Result<()> {
        self.api().replace(&secret.name_any(), &as_runner(), secret).await?;
        Ok(())
    }

    pub async fn has_rolled_out(&self, Rollout { workload, release }: &Rollout) -> Result<bool> {
        let there = Self::new(self.client.clone(), &workload.namespace);
        let pods = match workload.kind {
            WorkloadKind::Deployment => there.api().get_opt(&workload.name).await?.and_then(view::deployment),
            WorkloadKind::DaemonSet => there.api().get_opt(&workload.name).await?.and_then(view::daemon_set),
        };
        Ok(pods.as_ref() == Some(release))
    }

    /// Flux leaves the annotation alone, since it has another field manager. The same stamp twice rolls only once.
    pub async fn restart(&self, Workload { kind, name, .. }: &Workload, stamp: &str) -> Result<()> {
        let patch = Patch::Merge(json!({"spec": {"template": {"metadata": {"annotations": {RESTART: stamp}}}}}));
        let options = PatchParams { field_manager: Some(RUNNER.to_owned()), ..Default::default() };
        let patched = match kind {
            WorkloadKind::Deployment => self.api::<Deployment>().patch(name, &options, &patch).await.map(drop),
            WorkloadKind::DaemonSet => self.api::<DaemonSet>().patch(name, &options, &patch).await.map(drop),
        };
        match patched {
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
            other => Ok(other?),
        }
    }

    pub async fn announce(&self, service: &ManagedService, notice: &Notice) -> Result<()> {
        let Notice { is_warning, reason, message } = notice.clone();
        info!(namespace = self.namespace, service = service.name_any(), reason, is_warning, "{message}");
        let now = Some(Time(Timestamp::now()));
        let event = Event {
            metadata: ObjectMeta { generate_name: Some(format!("{}-", service.name_any())), ..Default::default() },
            involved_object: service.object_ref(&()),
            type_: Some(if is_warning { "Warning" } else { "Normal" }.to_owned()),
            reason: Some(reason),
            message: Some(message),
            source: Some(EventSource { component: Some(RUNNER.to_owned()), host: None }),
            first_timestamp: now.clone(),
            last_timestamp: now,
            count: Some(1),
            ..Default::default()
        };
        self.api().create(&as_runner(), &event).await?;
        Ok(())
    }

    fn api<K: Resource<Scope = NamespaceResourceScope, DynamicType = ()>>(&self) -> Api<K> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }
}

fn as_runner() -> PostParams {
    PostParams { field_manager: Some(RUNNER.to_owned()), ..Default::default() }
}
