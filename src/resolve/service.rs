//! One service, with its descriptor evaluated for this plane.

use std::collections::BTreeMap;

use serde::Serialize;

use super::config::{self, ConfigFile};
use super::{Admin, Cache, DatabaseServer, Size, scope, sizing};
use crate::descriptor::{API, Descriptor, Folder, GeneratedSecret, Rule};
use crate::diagnostic::{Code, Place, Report};
use crate::field::Field;
use crate::parse::Spec;
use crate::scalar::Release;
use crate::spec::{Gateway, PullPolicy, Resources, ServiceSpec, ServiceUpgrade};

/// Room in each login's cap for the Jobs, the guard and someone with a console.
const SPARE_CONNECTIONS: u64 = 10;

pub struct Service<'a> {
    pub folder: &'a Folder,
    /// `<plane>-<service>`, with which the names of its objects start.
    pub name: String,
    pub namespace: String,
    pub release: Release,
    /// The field that sets `release`.
    pub release_place: Place,
    pub image: String,
    pub pull_policy: PullPolicy,
    pub url: Urls,
    pub gateway: Option<&'a Gateway>,
    pub descriptor: Descriptor,
    pub database: Option<DatabaseServer>,
    pub cache: Option<Cache>,
    /// The password of the service's Keystone user.
    pub account_password: Option<GeneratedSecret>,
    pub config: Vec<ConfigFile>,
    /// The user's ConfigMap of policy rules.
    pub policy_config_map: Option<String>,
    pub sizes: BTreeMap<String, Size>,
    pub job_resources: Resources,
    pub upgrade: ServiceUpgrade,
}

/// What is known of a service before any descriptor is evaluated, and so what descriptors can know of each other.
pub struct Outline<'a> {
    pub folder: &'a Folder,
    pub given: &'a ServiceSpec,
    pub field: Field,
    pub name: String,
    pub namespace: String,
    pub release: Release,
    pub release_place: Place,
    pub image: String,
    pub url: Urls,
    pub cache: Cache,
    pub upgrade: ServiceUpgrade,
}

#[derive(Clone, Debug, Serialize)]
pub struct Urls {
    pub internal: String,
    pub public: String,
}

impl<'a> Outline<'a> {
    pub fn new(spec: &'a Spec, folder: &'a Folder, report: &mut Report) -> Option<Self> {
        let key = &folder.name;
        let given = spec.plane.spec.services.get(key)?;
        let field = Field::from("spec.services").property(key);
        let (name, namespace) = (format!("{}-{key}", spec.plane.metadata.name), spec.plane.metadata.namespace.clone());
        let upgrade = spec.environment.spec.upgrade.services.get(key).cloned().unwrap_or_default();

        let tagged = given.image.as_ref().and_then(|image| Release::of_tag(image.tag.as_deref()?));
        let (release, release_place) = match (tagged, upgrade.pin) {
            (Some(release), _) => (release, spec.plane_document.at(field.join("image.tag"))),
            (None, Some(pin)) => {
                (pin, spec.environment_document.at(Field::from("spec.upgrade.services").property(key).join("pin")))
            }
            (None, None) => (spec.plane.spec.open_stack_release, spec.plane_document.at("spec.openStackRelease")),
        };
        if let Some((newest, _)) = folder.header.releases.last_key_value().filter(|(newest, _)| release > **newest) {
            let message = format!("{release} is newer than the descriptors, so the layout of {newest} is rendered");
            report.add(Code::ReleaseUnknown, release_place.clone(), message, "use a forgec that knows this release");
        }
        let image = match &given.image {
            None => format!("ghcr.io/c5c3/{key}:{release}"),
            Some(image) => match &image.digest {
                Some(digest) => format!("{}@{digest}", image.repository),
                None => format!("{}:{}", image.repository, image.tag.as_deref().unwrap_or_default()),
            },
        };
        let url = Urls::new(folder, given, &name, &namespace);
        let cache = Cache::new(spec, &namespace, report);
        Some(Self { folder, given, field, name, namespace, release, release_place, image, url, cache, upgrade })
    }
}

impl Urls {
    fn new(folder: &Folder, given: &ServiceSpec, name: &str, namespace: &str) -> Self {
        let path = folder.header.catalog.as_ref().map_or("", |row| &row.path);
        let internal = format!("http://{name}.{namespace}.svc:{}{path}", folder.api_port().unwrap_or(80));
        let routed = given.gateway.as_ref().map(|gateway| format!("https://{}", gateway.hostname));
        let public = given.public_endpoint.clone().or(routed).map(|base| {
            let base = base.trim_end_matches('/');
            format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
        });
        Self { public: public.unwrap_or_else(|| internal.clone()), internal }
    }
}

impl<'a> Service<'a> {
    pub fn new(
        spec: &Spec,
        outline: &Outline<'a>,
        all: &[Outline],
        admin: &Admin,
        report: &mut Report,
    ) -> Option<Self> {
        let Outline { folder, given, name, namespace, .. } = outline;
        let descriptor = evaluate(spec, outline, all, admin, report)?;
        let identity = all.iter().find(|outline| outline.folder.is_identity());
        let account_password = descriptor.account.as_ref().zip(identity).map(|(_, identity)| {
            let path = format!("openstack/{}/{namespace}/{name}/service-accounts/credentials", identity.folder.name);
            GeneratedSecret::password(format!("{name}-credentials"), path)
        });
        let login = account_password.as_ref().zip(identity);
        let (config, policy_config_map) = config::files(spec, outline, &descriptor, login, report);
        let size =
            |(key, workload): (&String, _)| (key.clone(), sizing::workload(spec, &folder.name, key, workload, report));
        let sizes = descriptor.workloads.iter().map(size).collect();
        let own_policy = given.image.as_ref().and_then(|image| image.pull_policy);
        let default_policy = if outline.image.contains('@') { PullPolicy::IfNotPresent } else { PullPolicy::Always };
        Some(Self {
            folder,
            name: name.clone(),
            namespace: namespace.clone(),
            release: outline.release,
            release_place: outline.release_place.clone(),
            image: outline.image.clone(),
            pull_policy: own_policy.or(spec.plane.spec.image_pull_policy).unwrap_or(default_policy),
            url: outline.url.clone(),
            gateway: given.gateway.as_ref(),
            database: (!descriptor.databases.is_empty()).then(|| DatabaseServer::new(spec, namespace, report)),
            cache: (descriptor.cache || descriptor.account.is_some()).then(|| outline.cache.clone()),
            account_password,
            config,
            policy_config_map,
            sizes,
            job_resources: sizing::jobs(spec, &folder.name, report),
            upgrade: controls(spec, outline, &descriptor, report),
            descriptor,
        })
    }

    pub fn key(&self) -> &'a str {
        &self.folder.name
    }

    /// The name of a workload's Deployment and Service.
    pub fn workload_name(&self, workload: &str) -> String {
        if workload == API { self.name.clone() } else { format!("{}-{workload}", self.name) }
    }

    /// The most connections that one login can need: two for each thread, with one more pod during a rollout.
    pub fn connection_cap(&self) -> u64 {
        let threads =
            |size: &Size| (u64::from(size.scale.most().unsigned_abs()) + 1) * u64::from(size.processes * size.threads);
        2 * self.sizes.values().map(threads).sum::<u64>() + SPARE_CONNECTIONS
    }
}

fn evaluate(spec: &Spec, outline: &Outline, all: &[Outline], admin: &Admin, report: &mut Report) -> Option<Descriptor> {
    let scope = scope::of(spec, outline, all, admin);
    let (mut failures, before) = (Report::default(), report.errors());
    for Rule { field, error, warning, help } in outline.folder.rules(&scope, &mut failures) {
        let place = spec.plane_document.at(outline.field.join(&field));
        for (code, message) in [(Code::ServiceRule, error), (Code::ServiceAdvice, warning)] {
            message.into_iter().for_each(|message| report.add(code, place.clone(), message, &help));
        }
    }
    let descriptor = outline.folder.evaluate(scope, &mut failures);
    // A descriptor may count on what its schema, its rules and its `requires` promise.
    let has_needs = outline.folder.header.requires.iter().all(|needed| spec.folders.contains_key(needed));
    if has_needs && report.errors() == before && !spec.plane_document.is_refused(&outline.field) {
        report.append(failures);
    }
    descriptor
}

fn controls(spec: &Spec, outline: &Outline, descriptor: &Descriptor, report: &mut Report) -> ServiceUpgrade {
    let (key, document) = (&outline.folder.name, &spec.environment_document);
    let phased = descriptor.schema.as_ref().is_some_and(|schema| schema.phases.is_some());
    let applies = [
        ("holdBeforeContract", phased, "upgrades in a single pass"),
        ("adopt", descriptor.schema.is_some(), "has no schema"),
        ("deadlineSeconds", descriptor.schema.is_some(), "has no schema"),
        ("rerun", descriptor.schema.is_some() || !descriptor.jobs.is_empty(), "has no Jobs"),
    ];
    for (control, _, why) in applies.into_iter().filter(|(_, applies, _)| !applies) {
        let field = Field::from("spec.upgrade.services").property(key).property(control);
        if document.has(field.clone()) {
            report.add(Code::NoEffect, document.at(field), format!("{key} {why}"), "remove it");
        }
    }
    let hold = outline.upgrade.hold_before_contract.unwrap_or(spec.environment.spec.upgrade.hold_before_contract);
    ServiceUpgrade { hold_before_contract: Some(hold && phased), ..outline.upgrade.clone() }
}
