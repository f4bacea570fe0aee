//! The database and cache that a service uses.

use super::sizing;
use crate::diagnostic::{Code, Report};
use crate::parse::Spec;
use crate::spec::{Profile, Resources};

#[derive(Clone, Debug)]
pub enum DatabaseServer {
    Managed(MariaDb),
    /// `secret` holds the one login that all services share.
    Brownfield {
        host: String,
        port: u16,
        secret: String,
    },
}

#[derive(Clone, Debug)]
pub struct MariaDb {
    pub name: String,
    pub namespace: String,
    pub port: u16,
    pub replicas: i32,
    pub storage_size: String,
    pub applier_threads: u32,
    pub resources: Resources,
}

#[derive(Clone, Debug)]
pub struct Cache {
    pub servers: Vec<String>,
    pub backend: String,
    pub managed: Option<Memcached>,
}

#[derive(Clone, Debug)]
pub struct Memcached {
    pub name: String,
    pub namespace: String,
    pub replicas: i32,
    pub resources: Resources,
}

impl DatabaseServer {
    pub fn new(spec: &Spec, namespace: &str, report: &mut Report) -> Self {
        let (database, sizing) = (&spec.plane.spec.infrastructure.database, &spec.plane.spec.sizing);
        let port = database.port.unwrap_or(3306);
        if let Some(host) = &database.host {
            let secret = database.secret_ref.as_ref().map_or("keystone-db", |secret| &secret.name);
            return Self::Brownfield { host: host.clone(), port, secret: secret.to_owned() };
        }
        let (replicas, storage_size, applier_threads, resources) = match sizing.profile.unwrap_or_default() {
            Profile::Standard => (3, "100Gi", 4, Resources::default()),
            Profile::Minimal => (1, "512Mi", 1, sizing::fixed("65m", "1Gi")),
        };
        let replicas = database.replicas.or(sizing.database.replicas).unwrap_or(replicas);
        if replicas == 1 && sizing.database.applier_threads.is_some() {
            let place = spec.plane_document.at("spec.sizing.database.applierThreads");
            report.add(Code::NoEffect, place, "one replica runs no Galera", "remove it");
        }
        Self::Managed(MariaDb {
            name: database.cluster_ref.as_ref().and_then(|it| it.name.as_deref()).unwrap_or("openstack-db").to_owned(),
            namespace: namespace.to_owned(),
            port,
            replicas,
            storage_size: database
                .storage_size
                .as_deref()
                .or(sizing.database.storage_size.as_deref())
                .unwrap_or(storage_size)
                .to_owned(),
            applier_threads: sizing.database.applier_threads.unwrap_or(applier_threads),
            resources: sizing::merge(
                resources,
                &sizing.database.resources,
                spec,
                &"spec.sizing.database".into(),
                report,
            ),
        })
    }

    /// `host:port`, as it stands in a URL.
    pub fn address(&self) -> String {
        match self {
            Self::Managed(MariaDb { name, namespace, port, .. }) => format!("{name}.{namespace}.svc:{port}"),
            Self::Brownfield { host, port, .. } if host.contains(':') => format!("[{host}]:{port}"),
            Self::Brownfield { host, port, .. } => format!("{host}:{port}"),
        }
    }
}

impl Cache {
    pub fn new(spec: &Spec, namespace: &str, report: &mut Report) -> Self {
        let (cache, sizing) = (&spec.plane.spec.infrastructure.cache, &spec.plane.spec.sizing);
        let backend = cache.backend.as_deref().unwrap_or("dogpile.cache.pymemcache").to_owned();
        if !cache.servers.is_empty() {
            return Self { servers: cache.servers.clone(), backend, managed: None };
        }
        let (replicas, resources) = match sizing.profile.unwrap_or_default() {
            Profile::Standard => (3, Resources::default()),
            Profile::Minimal => (1, sizing::fixed("15m", "96Mi")),
        };
        let name = cache.cluster_ref.as_ref().and_then(|it| it.name.as_deref()).unwrap_or("openstack-memcached");
        let managed = Memcached {
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            replicas: cache.replicas.or(sizing.cache.replicas).unwrap_or(replicas),
            resources: sizing::merge(resources, &sizing.cache.resources, spec, &"spec.sizing.cache".into(), report),
        };
        Self { servers: vec![format!("{name}.{namespace}.svc:11211")], backend, managed: Some(managed) }
    }
}
