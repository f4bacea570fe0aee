//! Profiles, overrides and descriptors are applied, and nothing is left to decide.

mod backing;
mod config;
mod derived;
mod logins;
mod manifests;
mod mounts;
mod outline;
mod restore;
mod rules;
mod scope;
mod service;
mod sizing;
mod upgrade;
mod workloads;

pub use backing::{BROKER_CA_DIRECTORY, Broker, Cache, Database, DatabaseServer, MariaDb, PrimaryService, Server};
pub use config::{
    ConfigFile, Content, ExtraOption, ExtraValue, KnownOptions, Layer, Lookup, OptionName, PolicyRule, REPLACE, SECRET,
    SECRETS, SecretOption, SecretValue, Sections, Setting, SettingValue, is_merged, policy_directory,
};
pub use logins::{Account, FROM_FILE};
pub use mounts::{Mount, MountSource};
pub use outline::Software;
pub use restore::Restore;
pub use service::Service;
pub use sizing::{Footprint, Scale, Size};

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::compiler::parse::Spec;
use crate::kubernetes::digest;
use crate::model::descriptor::{API, GeneratedSecret, SecretKey};
use crate::model::{
    ADMIN_SECRET, BackupBucket, CloudCredentialsRef, EnvironmentSpec, OpenBao, Placement, PullPolicy, Release, StoreRef,
};
use crate::syntax::diagnostic::{Code, Report};
use manifests::UserManifest;
use outline::Outline;

/// Follows a service's name in that of the SecretStore through which it reads the user's Secrets.
pub const LOCAL_STORE_SUFFIX: &str = "-given-secrets";
/// The SecretStore for OpenBao that is rendered in each namespace.
pub const STORE: &str = "openbao-tenant-store";

pub struct Plane<'a> {
    /// The name of the environment, which appears in paths and in no object of the plane.
    pub environment: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    pub region: &'a str,
    pub release: Release,
    /// The nodes for pods that are given none of their own.
    pub placement: &'a Placement,
    pub settings: &'a EnvironmentSpec,
    pub admin: Admin<'a>,
    pub suspend: bool,
    pub pull_policy: Option<PullPolicy>,
    /// The store through which External Secrets reaches OpenBao, and whether the user provides it.
    pub store: StoreRef,
    pub store_is_given: bool,
    pub broker: Option<Broker>,
    pub services: Vec<Service<'a>>,
    pub manifests: Vec<UserManifest>,
}

pub struct Admin<'a> {
    pub user: &'a str,
    pub project: &'a str,
    pub domain: &'a str,
    pub password: Password,
    pub clouds: &'a CloudCredentialsRef,
}

pub enum Password {
    Generated(GeneratedSecret),
    Given(SecretKey),
}

pub fn resolve<'a>(spec: &'a Spec, report: &mut Report) -> Plane<'a> {
    let mut first_report = report.clone();
    let plane = with_api_ports(spec, &BTreeMap::new(), &mut first_report);
    let ports = unforeseen_api_ports(&plane);
    if ports.is_empty() {
        *report = first_report;
        return plane;
    }
    // Descriptors read each other's URLs, so they are evaluated again once those are right.
    let plane = with_api_ports(spec, &ports, report);
    let unsettled = unforeseen_api_ports(&plane);
    for service in plane.services.iter().filter(|service| unsettled.contains_key(service.key())) {
        let place = service.folder.at(&"workloads.api.port".into());
        report.add(Code::Descriptor, place, "this port depends on a URL that depends on it", "compute it from `spec`");
    }
    plane
}

/// The ports that an expression has given, and that the services' URLs do not have yet.
fn unforeseen_api_ports(plane: &Plane) -> BTreeMap<String, u16> {
    let unforeseen = |service: &Service| {
        let port = service.descriptor.workloads.get(API)?.port.filter(|port| Some(*port) != service.api.port)?;
        Some((service.key().to_owned(), port))
    };
    plane.services.iter().filter_map(unforeseen).collect()
}

fn with_api_ports<'a>(spec: &'a Spec, api_ports: &BTreeMap<String, u16>, report: &mut Report) -> Plane<'a> {
    let outlines = outline::all(spec, api_ports, report);
    let admin = admin(spec, &outlines);
    let broker = Broker::new(spec, report);
    let mut failures = Report::default();
    let scopes = scope::all(spec, &outlines, &admin, &mut failures);
    let context = service::Context {
        spec,
        outlines: &outlines,
        identity: outlines.iter().find(|it| it.folder.is_identity()),
        broker: broker.as_ref(),
    };
    let resolve = |(outline, scope)| {
        let (mut report, mut failures) = (Report::default(), Report::default());
        (Service::new(&context, outline, scope, &mut report, &mut failures), report, failures)
    };
    let mut services = Vec::new();
    let resolved: Vec<_> = outlines.par_iter().zip(scopes).map(resolve).collect();
    for (service, its_report, its_failures) in resolved {
        services.extend(service);
        report.append(its_report);
        failures.append(its_failures);
    }
    // A descriptor may count on what the schemas and all rules promise, so it is at fault only if they are content.
    if !report.has_errors() {
        report.append(failures);
    }
    let metadata = &spec.plane.metadata;
    let mut plane = Plane {
        environment: &spec.name,
        name: &metadata.name,
        namespace: &metadata.namespace,
        region: &spec.plane.spec.region,
        release: spec.plane.spec.open_stack_release,
        placement: &spec.plane.spec.sizing.placement,
        settings: &spec.environment.spec,
        admin,
        suspend: spec.plane.spec.suspend,
        pull_policy: spec.plane.spec.image_pull_policy,
        store: store(spec),
        store_is_given: spec.plane.spec.secret_store_ref.is_some(),
        broker,
        services,
        manifests: Vec::new(),
    };
    plane.manifests = manifests::all(spec, &plane, report);
    if !report.has_errors() {
        plane.services.iter().for_each(|service| rules::descriptor::check(service, &plane, report));
    }
    rules::shared::check(spec, &plane, report);
    plane
}

impl<'a> Plane<'a> {
    pub fn service(&self, key: &str) -> Option<&Service<'a>> {
        self.services.iter().find(|service| service.key() == key)
    }

    /// The services that run the release of `leader`, such as Nova's pools of compute nodes.
    pub fn followers_of(&self, leader: &str) -> impl Iterator<Item = &Service<'a>> {
        self.services.iter().filter(move |service| service.folder.follows() == Some(leader))
    }

    pub fn identity(&self) -> Option<&Service<'a>> {
        self.services.iter().find(|service| service.folder.is_identity())
    }

    /// The service whose image runs forgec's scripts for this one. Only that of a Python package is sure to have Python.
    pub fn python_for<'b>(&'b self, service: &'b Service<'a>) -> Option<&'b Service<'a>> {
        if service.folder.header.releases.is_empty() { self.identity() } else { Some(service) }
    }

    /// Whether the runner, and not Flux, runs the service's schema Jobs.
    pub fn hands_over(&self, service: &Service) -> bool {
        self.settings.runner.is_some() && service.descriptor.schema.is_some()
    }

    /// The target cluster that `namespace` is on. A namespace of the plane is on only one.
    pub fn cluster_of(&self, namespace: &str) -> Option<&'a str> {
        self.services.iter().filter(|service| service.namespace == namespace).find_map(|it| it.spec.cluster())
    }

    /// Where the services of `namespace` keep their dumps. Regions that share a bucket have the same namespaces.
    pub fn backup_folder(&self, bucket: &BackupBucket, namespace: &str) -> String {
        let prefix = bucket.prefix.as_ref().map(|prefix| format!("{prefix}/")).unwrap_or_default();
        format!("{prefix}{}/{namespace}", digest::slug(self.region))
    }

    /// OpenBao, as the pods of `cluster` reach it.
    pub fn open_bao(&self, cluster: Option<&str>) -> OpenBao {
        let shared = self.settings.open_bao.clone();
        let Some(cluster) = cluster else { return shared };
        let own = self.settings.target_clusters.get(cluster);
        let (address, mount) =
            own.map(|it| (it.open_bao_address.clone(), it.open_bao_auth_mount.clone())).unwrap_or_default();
        OpenBao {
            address: address.unwrap_or(shared.address),
            auth_mount: mount.unwrap_or_else(|| format!("kubernetes/{cluster}")),
            ..shared
        }
    }
}

fn store(spec: &Spec) -> StoreRef {
    let rendered = || StoreRef { kind: "SecretStore".to_owned(), name: STORE.to_owned() };
    spec.plane.spec.secret_store_ref.clone().unwrap_or_else(rendered)
}

impl Password {
    /// Where OpenBao keeps it.
    pub fn path(&self) -> Option<&str> {
        if let Self::Generated(secret) = self { Some(&secret.path) } else { None }
    }

    pub fn secret_key(&self) -> SecretKey {
        match self {
            Self::Generated(secret) => SecretKey::new(&secret.name, &secret.key),
            Self::Given(key) => key.clone(),
        }
    }
}

fn admin<'a>(spec: &'a Spec, outlines: &[Outline]) -> Admin<'a> {
    let admin = &spec.plane.spec.korc.admin_credential;
    let identity = outlines.iter().find(|outline| outline.folder.is_identity());
    let password = match identity {
        Some(Outline { name, namespace, .. }) if !spec.admin_password_is_given() => {
            let secret = format!("{name}-admin-credentials");
            Password::Generated(GeneratedSecret::password(secret, format!("bootstrap/{namespace}/{name}/admin")))
        }
        _ => {
            let given = admin.password_secret_ref.as_ref();
            let key = given.and_then(|secret| secret.key.as_deref()).unwrap_or("password");
            Password::Given(SecretKey::new(given.map_or(ADMIN_SECRET, |secret| &secret.name), key))
        }
    };
    let (user, project, domain) = (&admin.user_name, &admin.project_name, &admin.domain_name);
    Admin { user, project, domain, password, clouds: &admin.cloud_credentials_ref }
}
