//! Applies profiles, overrides and descriptors to the spec. The result is a [`Plane`] with every value decided.

mod backing;
mod config;
mod derived;
mod logins;
mod manifests;
mod mounts;
mod outline;
mod regions;
mod resources;
mod restore;
mod rules;
mod scope;
mod service;
mod sizing;
mod tls;
mod upgrade;
mod workloads;

pub use backing::{
    BROKER_CA_DIRECTORY, BROKER_TLS_URL, Broker, Cache, Database, DatabaseServer, MariaDb, PrimaryService, Server,
};
pub use config::{
    ConfigFile, Content, ExtraOption, ExtraValue, KnownOptions, Layer, Lookup, OptionName, PolicyRule, REPLACE, SECRET,
    SECRETS, SecretOption, SecretValue, Sections, Setting, SettingValue, is_merged, policy_directory, references,
};
pub use logins::{Account, FROM_FILE};
pub use mounts::{Mount, MountSource};
pub use outline::Software;
pub use regions::{IDENTITY_CA_DIRECTORY, Region, identity_release};
pub use resources::login_for;
pub use restore::Restore;
pub use service::Service;
pub use sizing::{Footprint, Scale, Size};
pub use tls::{DatabaseClientTls, Tls, tls_name};

use std::collections::BTreeMap;

use serde_json::Value;

use crate::compiler::parse::{self, Linked, Spec};
use crate::kubernetes::digest;
use crate::kubernetes::object::{Object, Unit};
use crate::model::descriptor::{API, GeneratedSecret, SecretKey};
use crate::model::{
    self, ADMIN_SECRET, BackupBucket, CloudCredentialsRef, EnvironmentSpec, Messaging, OpenBao, Placement, PullPolicy,
    Release, StoreRef,
};
use crate::syntax::diagnostic::{Code, Report};
use manifests::UserManifest;
use outline::Outline;

/// A service reads the user's Secrets through a SecretStore whose name is the service's name plus this suffix.
pub const LOCAL_STORE_SUFFIX: &str = "-given-secrets";
/// The SecretStore for OpenBao that is rendered in each namespace.
pub const STORE: &str = "openbao-tenant-store";

pub struct Plane<'a> {
    /// The name of the environment. It appears in paths, but in none of the plane's objects.
    pub environment: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    pub region: &'a str,
    pub release: Release,
    /// The placement of pods that have no placement of their own.
    pub placement: &'a Placement,
    pub settings: &'a EnvironmentSpec,
    pub admin: Admin<'a>,
    pub suspend: bool,
    pub pull_policy: Option<PullPolicy>,
    /// The store through which External Secrets reaches OpenBao.
    pub store: StoreRef,
    pub store_is_user_provided: bool,
    pub tls: Tls,
    pub broker: Option<Broker>,
    pub messaging: Option<&'a Messaging>,
    pub services: Vec<Service<'a>>,
    pub manifests: Vec<UserManifest>,
    /// The other planes that use this plane's identity service.
    pub regions: Vec<Region<'a>>,
    pub platform: Option<Platform<'a>>,
    /// The exports of each service, by its key.
    exports: BTreeMap<String, Value>,
}

/// The platform that a plane runs on, if forgec renders it.
pub struct Platform<'a> {
    pub settings: &'a model::Platform,
    /// The environment that renders it, unless that is this one.
    pub owner: Option<&'a str>,
    /// The other planes that it is rendered for.
    pub sharers: Vec<Plane<'a>>,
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
    UserProvided(SecretKey),
}

pub fn resolve<'a>(spec: &'a Spec, linked: &'a Linked, report: &mut Report) -> Plane<'a> {
    let mut regions = Vec::new();
    for (region, place) in &linked.regions {
        let mut problems = Report::default();
        let plane = resolve_plane(region, Some(spec), &[], &mut problems);
        if problems.has_errors() {
            parse::report_errors_in(&region.name, Code::Region, place, report);
        } else {
            regions.push(Region::new(spec, region, plane));
        }
    }
    let plane = resolve_plane(spec, linked.provider.as_ref(), &regions, report);
    Plane { regions, platform: platform(spec, linked, report), ..plane }
}

fn platform<'a>(spec: &'a Spec, linked: &'a Linked, report: &mut Report) -> Option<Platform<'a>> {
    let owner = linked.platform_owner.as_ref();
    let settings = owner.unwrap_or(spec).environment.spec.platform.as_ref()?;
    let mut sharers = Vec::new();
    for sharer in &linked.platform_sharers {
        let mut problems = Report::default();
        sharers.push(resolve(&sharer.spec, &sharer.linked, &mut problems));
        if problems.has_errors() {
            parse::report_errors_in(&sharer.spec.name, Code::Platform, &sharer.place, report);
        }
    }
    Some(Platform { settings, owner: owner.map(|owner| owner.name.as_str()), sharers })
}

fn resolve_plane<'a>(spec: &'a Spec, provider: Option<&Spec>, regions: &[Region], report: &mut Report) -> Plane<'a> {
    let mut first_report = report.clone();
    let plane = resolve_with_ports(spec, provider, regions, &BTreeMap::new(), &mut first_report);
    let ports = ports_missing_from_urls(&plane);
    if ports.is_empty() {
        *report = first_report;
        return plane;
    }
    // Descriptors read each other's URLs, so they are evaluated again with the computed ports in those URLs.
    let plane = resolve_with_ports(spec, provider, regions, &ports, report);
    let still_changing = ports_missing_from_urls(&plane);
    for service in plane.services.iter().filter(|service| still_changing.contains_key(service.key())) {
        let place = service.folder.at(&"workloads.api.port".into());
        report.add(Code::Descriptor, place, "this port depends on a URL that depends on it", "compute it from `spec`");
    }
    plane
}

/// The API ports that a descriptor computes with an expression and that the URLs do not contain yet, by service.
fn ports_missing_from_urls(plane: &Plane) -> BTreeMap<String, u16> {
    let computed_port = |service: &Service| {
        let port = service.descriptor.workloads.get(API)?.port.filter(|port| Some(*port) != service.api.port)?;
        Some((service.key().to_owned(), port))
    };
    plane.services.iter().filter_map(computed_port).collect()
}

fn resolve_with_ports<'a>(
    spec: &'a Spec,
    provider: Option<&Spec>,
    regions: &[Region],
    api_ports: &BTreeMap<String, u16>,
    report: &mut Report,
) -> Plane<'a> {
    let outlines = outline::all(spec, provider, api_ports, report);
    let admin = admin(spec, &outlines);
    let broker = Broker::new(spec, report);
    let mut failures = Report::default();
    let (scopes, exports) = scope::all(spec, &outlines, &admin, broker.as_ref(), regions, &mut failures);
    let context = service::Context {
        spec,
        outlines: &outlines,
        identity: outlines.iter().find(|outline| outline.folder.is_identity()),
        broker: broker.as_ref(),
    };
    let resolved = report.in_parallel(&Vec::from_iter(outlines.iter().zip(&scopes)), |(outline, scope), report| {
        let mut failures = Report::default();
        (Service::new(&context, outline, scope, report, &mut failures), failures)
    });
    let mut services = Vec::new();
    for (service, service_failures) in resolved {
        services.extend(service);
        failures.append(service_failures);
    }
    // A descriptor may assume a valid spec, so its failures are reported only if there is no other error.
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
        store_is_user_provided: spec.plane.spec.secret_store_ref.is_some(),
        tls: Tls::new(spec),
        broker,
        messaging: spec.plane.spec.infrastructure.messaging.as_ref(),
        services,
        manifests: Vec::new(),
        regions: Vec::new(),
        platform: None,
        exports,
    };
    plane.manifests = manifests::all(spec, &plane, report);
    if !report.has_errors() {
        for service in &plane.services {
            rules::descriptor::check(service, &plane, report);
        }
    }
    rules::shared::check(spec, &plane, report);
    plane
}

impl<'a> Plane<'a> {
    pub fn service(&self, key: &str) -> Option<&Service<'a>> {
        self.services.iter().find(|service| service.key() == key)
    }

    /// The services that run the same release as `leader`, such as Nova's pools of compute nodes.
    pub fn followers_of(&self, leader: &str) -> impl Iterator<Item = &Service<'a>> {
        self.services.iter().filter(move |service| service.folder.follows() == Some(leader))
    }

    pub fn identity(&self) -> Option<&Service<'a>> {
        self.services.iter().find(|service| service.folder.is_identity())
    }

    /// The service whose image runs forgec's scripts for `service`. Only the image of a service that is a Python
    /// package is certain to contain Python.
    pub fn python_image_source<'b>(&'b self, service: &'b Service<'a>) -> Option<&'b Service<'a>> {
        if service.folder.header.releases.is_empty() { self.identity() } else { Some(service) }
    }

    /// Whether the runner, and not Flux, runs the service's schema Jobs.
    pub fn runner_runs_schema_jobs(&self, service: &Service) -> bool {
        self.settings.runner.is_some() && service.descriptor.schema.is_some()
    }

    /// The target cluster that `namespace` is on. Each namespace of the plane is on exactly one cluster.
    pub fn cluster_of(&self, namespace: &str) -> Option<&'a str> {
        self.services.iter().filter(|service| service.namespace == namespace).find_map(|service| service.cluster())
    }

    /// Whether Flux applies the object to the plane's own cluster, and not to a target cluster.
    pub fn is_in_own_cluster(&self, object: &Object) -> bool {
        !matches!(object.unit, Unit::RemoteInfra(_)) && self.cluster_of(object.namespace()).is_none()
    }

    /// The bucket folder for the dumps of the services in `namespace`. The path includes the region, because regions
    /// that share a bucket use the same namespace names.
    pub fn backup_folder(&self, bucket: &BackupBucket, namespace: &str) -> String {
        let prefix = bucket.prefix.as_ref().map(|prefix| format!("{prefix}/")).unwrap_or_default();
        format!("{prefix}{}/{namespace}", digest::slug(self.region))
    }

    /// The OpenBao settings for `namespace`. The namespace of another region reads that region's mount.
    pub fn open_bao_in(&self, namespace: &str) -> OpenBao {
        let own = self.open_bao(self.cluster_of(namespace));
        match self.region_in(namespace) {
            Some(region) => OpenBao { kv_mount: region.plane.settings.open_bao.kv_mount.clone(), ..own },
            None => own,
        }
    }

    /// Whether the objects in `namespace` reach OpenBao through a store that the user provides.
    pub fn has_users_store_in(&self, namespace: &str) -> bool {
        self.store_is_user_provided && self.region_in(namespace).is_none()
    }

    /// The OpenBao settings for the pods of `cluster`.
    pub fn open_bao(&self, cluster: Option<&str>) -> OpenBao {
        let shared = self.settings.open_bao.clone();
        let Some(cluster) = cluster else { return shared };
        let target = self.settings.target_clusters.get(cluster);
        let address = target.and_then(|target| target.open_bao_address.clone());
        let mount = target.and_then(|target| target.open_bao_auth_mount.clone());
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
    /// The password's path in OpenBao, if the password is generated.
    pub fn path(&self) -> Option<&str> {
        if let Self::Generated(secret) = self { Some(&secret.path) } else { None }
    }

    pub fn secret_key(&self) -> SecretKey {
        match self {
            Self::Generated(secret) => SecretKey::new(&secret.name, &secret.key),
            Self::UserProvided(key) => key.clone(),
        }
    }
}

fn admin<'a>(spec: &'a Spec, outlines: &[Outline]) -> Admin<'a> {
    let admin = &spec.plane.spec.korc.admin_credential;
    let identity = outlines.iter().find(|outline| outline.folder.is_identity());
    let password = match identity {
        Some(Outline { name, namespace, .. }) if !spec.admin_password_is_user_provided() => {
            let secret = format!("{name}-admin-credentials");
            Password::Generated(GeneratedSecret::password(secret, format!("bootstrap/{namespace}/{name}/admin")))
        }
        _ => {
            let reference = admin.password_secret_ref.as_ref();
            let key = reference.and_then(|secret| secret.key.as_deref()).unwrap_or("password");
            Password::UserProvided(SecretKey::new(reference.map_or(ADMIN_SECRET, |secret| &secret.name), key))
        }
    };
    let (user, project, domain) = (&admin.user_name, &admin.project_name, &admin.domain_name);
    Admin { user, project, domain, password, clouds: &admin.cloud_credentials_ref }
}
