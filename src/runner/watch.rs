//! Which services have something new. A watch only wakes the controller. Each pass reads afresh, and never acts on a cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::future::ready;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::PartialObjectMeta;
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher::{Config, Event, watcher};
use kube::runtime::{Controller, WatchStreamExt};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::JoinHandle;
use tracing::warn;

use super::metrics::Metrics;
use crate::kubernetes::labels::{INSTANCE, MANAGED_BY};
use crate::model::managed::{ManagedService, SERVICE};

type ServiceRef = ObjectRef<ManagedService>;

/// The controller of the services in `namespace`. Their upgrades may wait for workloads in any of `all_namespaces`.
pub fn controller(
    client: &Client,
    namespace: &str,
    all_namespaces: &[String],
    metrics: Arc<Metrics>,
) -> Controller<ManagedService> {
    let (services, writer) = reflector::store();
    let watches = Watches { client: client.clone(), services: services.clone() };
    let rendered = Config::default().labels(&format!("{MANAGED_BY}=forgec"));
    let mut triggers = vec![
        watches.of::<Job>(namespace, Config::default().labels(SERVICE)),
        watches.of::<CronJob>(namespace, rendered.clone()),
    ];
    for other in all_namespaces {
        triggers.push(watches.of::<Deployment>(other, rendered.clone()));
        triggers.push(watches.of::<DaemonSet>(other, rendered.clone()));
    }
    let (secret_changes, mut receiver) = mpsc::unbounded_channel();
    triggers.push(stream::poll_fn(move |context| receiver.poll_recv(context)).boxed());

    let mut tracker = Tracker {
        namespace: namespace.to_owned(),
        watches,
        metrics,
        known_services: BTreeSet::new(),
        secret_watches: BTreeMap::new(),
        secret_changes,
    };
    let events = events(Api::namespaced(client.clone(), namespace), Config::default()).map(Ok);
    let changed_services = events.reflect(writer).inspect_ok(move |event| tracker.update(event)).applied_objects();
    Controller::for_stream(changed_services, services).reconcile_on(stream::select_all(triggers))
}

struct Watches {
    client: Client,
    services: Store<ManagedService>,
}

impl Watches {
    /// The services that each change to an object of this kind concerns. Only the metadata is sent, so no Secret's value
    /// waits in a buffer.
    fn of<K>(&self, namespace: &str, config: Config) -> BoxStream<'static, ServiceRef>
    where
        K: Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + Debug + Send + 'static,
    {
        let services = self.services.clone();
        let concerned = move |event: Event<PartialObjectMeta<K>>| {
            let mut concerned = services.state();
            match event {
                Event::Apply(object) | Event::Delete(object) => {
                    concerned.retain(|service| concerns(&object.metadata, service))
                }
                Event::Init | Event::InitApply(_) => concerned.clear(),
                // The watch has started again, and may have missed any change.
                Event::InitDone => {}
            }
            stream::iter(concerned).map(|service| ServiceRef::from_obj(&service))
        };
        events(Api::namespaced(self.client.clone(), namespace), config).flat_map(concerned).boxed()
    }
}

/// A watch that fails starts again on its own, and holds up no other.
fn events<K>(api: Api<K>, config: Config) -> impl Stream<Item = Event<K>> + Send + use<K>
where
    K: Resource + Clone + DeserializeOwned + Debug + Send + 'static,
{
    let events = watcher(api, config).default_backoff().inspect_err(|cause| warn!("a watch starts again: {cause}"));
    events.filter_map(|event| ready(event.ok()))
}

/// Whether `object` belongs to the service, or is a Secret or a workload that the service names.
fn concerns(object: &ObjectMeta, service: &ManagedService) -> bool {
    let (Some(name), Some(namespace)) = (&object.name, &object.namespace) else { return false };
    let owner = [SERVICE, INSTANCE].into_iter().find_map(|label| object.labels.as_ref()?.get(label));
    let is_own = owner == service.metadata.name.as_ref() || service.spec.secrets().any(|secret| secret == name);
    let mut rollouts = service.spec.schema.iter().flat_map(|schema| &schema.rollouts);
    (is_own && object.namespace == service.metadata.namespace)
        || rollouts.any(|rollout| rollout.workload.name == *name && rollout.workload.namespace == *namespace)
}

/// Keeps the metrics and the watches of Secrets in step with the services of one namespace.
struct Tracker {
    namespace: String,
    watches: Watches,
    metrics: Arc<Metrics>,
    known_services: BTreeSet<String>,
    /// RBAC can limit a watch to a name only if the watch asks for that name, so each Secret has its own.
    secret_watches: BTreeMap<String, JoinHandle<()>>,
    secret_changes: UnboundedSender<ServiceRef>,
}

impl Tracker {
    fn update(&mut self, event: &Event<ManagedService>) {
        if matches!(event, Event::InitDone) {
            self.metrics.mark_listed(&self.namespace);
        }
        let services = self.watches.services.state();
        let names: BTreeSet<_> = services.iter().map(|service| service.name_any()).collect();
        for deleted in self.known_services.difference(&names) {
            self.metrics.forget(&self.namespace, deleted);
        }
        self.known_services = names;
        self.watch_secrets(&services.iter().flat_map(|service| service.spec.secrets()).collect());
    }

    fn watch_secrets(&mut self, wanted: &BTreeSet<&String>) {
        for (_, watch) in self.secret_watches.iter().filter(|(name, _)| !wanted.contains(name)) {
            watch.abort();
        }
        self.secret_watches.retain(|name, _| wanted.contains(name));
        for name in wanted {
            self.secret_watches.entry((*name).clone()).or_insert_with(|| {
                let only_this = Config::default().fields(&format!("metadata.name={name}"));
                let mut changes = self.watches.of::<Secret>(&self.namespace, only_this);
                let sender = self.secret_changes.clone();
                tokio::spawn(async move {
                    while let Some(service) = changes.next().await
                        && sender.send(service).is_ok()
                    {}
                })
            });
        }
    }
}
