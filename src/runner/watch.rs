//! Which services have something new. A watch only wakes the runner: each pass reads afresh, and so never acts on a cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use futures_util::stream::{AbortHandle, BoxStream, SelectAll, abortable};
use futures_util::{Stream, StreamExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::Secret;
use kube::core::PartialObjectMeta;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{Config, Event, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tracing::warn;

use super::cluster::{Cluster, INSTANCE, ManagedService};
use crate::model::managed::{SERVICE, Spec};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub namespace: String,
    pub name: String,
}

enum Change {
    Service(Name, Option<Box<Spec>>),
    /// A namespace, and all of its services.
    Listed(String, BTreeSet<Name>),
    /// Other objects of this namespace were listed anew, so a deletion may have been missed.
    Relisted(String),
    /// Another object, with the service that its labels name.
    Other(Name, Option<String>),
}

pub struct Watches {
    client: Client,
    streams: SelectAll<BoxStream<'static, Change>>,
    unlisted: BTreeSet<String>,
    /// The objects that each service names.
    named: BTreeMap<Name, Named>,
    /// RBAC can limit a watch to a name only if it asks for that one, so each Secret has its own.
    secrets: BTreeMap<Name, AbortHandle>,
}

struct Named {
    secrets: BTreeSet<Name>,
    workloads: BTreeSet<Name>,
}

impl Watches {
    pub fn new(client: Client, namespaces: &[String]) -> Self {
        let mut streams = SelectAll::new();
        let rendered = Config::default().labels("app.kubernetes.io/managed-by=forgec");
        for namespace in namespaces {
            streams.push(services(&client, namespace));
            streams.push(objects::<Job>(&client, namespace, Config::default().labels(SERVICE)));
            streams.push(objects::<CronJob>(&client, namespace, rendered.clone()));
            streams.push(objects::<Deployment>(&client, namespace, rendered.clone()));
            streams.push(objects::<DaemonSet>(&client, namespace, rendered.clone()));
        }
        let unlisted = namespaces.iter().cloned().collect();
        Self { client, streams, unlisted, named: BTreeMap::new(), secrets: BTreeMap::new() }
    }

    pub fn have_listed(&self) -> bool {
        self.unlisted.is_empty()
    }

    /// The services that the next change concerns.
    pub async fn next(&mut self) -> Vec<Name> {
        match self.streams.next().await {
            Some(Change::Service(service, spec)) => {
                self.follow(&service, spec.as_deref());
                vec![service]
            }
            Some(Change::Other(object, owner)) => {
                let cares = |(service, named): &(&Name, &Named)| {
                    (service.namespace == object.namespace && Some(&service.name) == owner.as_ref())
                        || named.secrets.contains(&object)
                        || named.workloads.contains(&object)
                };
                self.named.iter().filter(cares).map(|(service, _)| service.clone()).collect()
            }
            Some(Change::Listed(namespace, listed)) => {
                // These were deleted while the watch was down.
                for gone in self.services_in(&namespace).iter().filter(|service| !listed.contains(service)) {
                    self.follow(gone, None);
                }
                self.unlisted.remove(&namespace);
                self.services_in(&namespace)
            }
            Some(Change::Relisted(namespace)) => self.services_in(&namespace),
            None => std::future::pending().await,
        }
    }

    fn services_in(&self, namespace: &str) -> Vec<Name> {
        self.named.keys().filter(|service| service.namespace == namespace).cloned().collect()
    }

    fn follow(&mut self, service: &Name, spec: Option<&Spec>) {
        self.named.remove(service);
        if let Some(spec) = spec {
            let secrets = spec.secrets().map(|name| Name::new(&service.namespace, name)).collect();
            let rollouts = spec.schema.iter().flat_map(|schema| &schema.rollouts);
            let workloads = rollouts.map(|it| Name::new(&it.workload.namespace, &it.workload.name)).collect();
            self.named.insert(service.clone(), Named { secrets, workloads });
        }
        let wanted: BTreeSet<_> = self.named.values().flat_map(|named| &named.secrets).collect();
        self.secrets.iter().filter(|(secret, _)| !wanted.contains(secret)).for_each(|(_, watch)| watch.abort());
        self.secrets.retain(|secret, _| wanted.contains(secret));
        for secret in wanted {
            self.secrets.entry(secret.clone()).or_insert_with(|| {
                let only = Config::default().fields(&format!("metadata.name={}", secret.name));
                let (stream, handle) = abortable(objects::<Secret>(&self.client, &secret.namespace, only));
                self.streams.push(stream.boxed());
                handle
            });
        }
    }
}

impl Name {
    fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.to_owned(), name: name.to_owned() }
    }

    fn of(object: &impl ResourceExt) -> Self {
        Self { namespace: object.namespace().unwrap_or_default(), name: object.name_any() }
    }
}

fn services(client: &Client, namespace: &str) -> BoxStream<'static, Change> {
    let (api, namespace) = (Cluster::new(client.clone(), namespace).services(), namespace.to_owned());
    let mut listed = BTreeSet::new();
    let mut change = move |event: Event<ManagedService>| match event {
        Event::Apply(it) => Some(Change::Service(Name::of(&it), Some(it.spec.into()))),
        Event::InitApply(it) => {
            listed.insert(Name::of(&it));
            Some(Change::Service(Name::of(&it), Some(it.spec.into())))
        }
        Event::Delete(it) => Some(Change::Service(Name::of(&it), None)),
        Event::InitDone => Some(Change::Listed(namespace.clone(), std::mem::take(&mut listed))),
        Event::Init => {
            listed.clear();
            None
        }
    };
    events(api, Config::default()).filter_map(move |event| std::future::ready(change(event))).boxed()
}

/// Only the metadata is sent, so no Secret's value waits in a buffer.
fn objects<K>(client: &Client, namespace: &str, config: Config) -> BoxStream<'static, Change>
where
    K: Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + Debug + Send + 'static,
{
    let (api, namespace) = (Api::namespaced(client.clone(), namespace), namespace.to_owned());
    let change = move |event: Event<PartialObjectMeta<K>>| match event {
        Event::Apply(object) | Event::InitApply(object) | Event::Delete(object) => {
            let owner = [SERVICE, INSTANCE].into_iter().find_map(|label| object.labels().get(label).cloned());
            Some(Change::Other(Name::of(&object), owner))
        }
        Event::InitDone => Some(Change::Relisted(namespace.clone())),
        Event::Init => None,
    };
    events(api, config).filter_map(move |event| std::future::ready(change(event))).boxed()
}

fn events<K>(api: Api<K>, config: Config) -> impl Stream<Item = Event<K>> + Send
where
    K: Resource + Clone + DeserializeOwned + Debug + Send + 'static,
{
    let logged = |event: Result<_, _>| async { event.inspect_err(|cause| warn!("a watch starts again: {cause}")).ok() };
    watcher(api, config).default_backoff().filter_map(logged)
}
