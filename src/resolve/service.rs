//! One service, with its descriptor evaluated for this plane.

use std::collections::BTreeMap;

use jiff::SignedDuration;

use super::config::Config;
use super::mounts::{self, Mount};
use super::outline::{Outline, Urls};
use super::rules::utilization;
use super::{Broker, Cache, DatabaseServer, Footprint, Restore, Size, derived, restore, sizing};
use crate::descriptor::{
    API, DatabaseSchema, Descriptor, Folder, GeneratedSecret, Home, Rule, Scope, SecretKey, Workload,
};
use crate::diagnostic::{Code, Place, Report};
use crate::field::Field;
use crate::object::Stage;
use crate::parse::Spec;
use crate::scalar::{Release, duration};
use crate::spec::{CredentialsMode, DatabaseTls, Gateway, PullPolicy, Resources, ServiceSpec, ServiceUpgrade};

/// Room in each login's cap for the Jobs, the guard and someone with a console.
const SPARE_CONNECTIONS: u64 = 10;
const LEASED: &str = "-leased";
/// Ends the key of a database URL that names a file in place of the password.
pub const FROM_FILE: &str = "-from-file";

pub struct Service<'a> {
    pub folder: &'a Folder,
    key: String,
    /// The start of its objects' names.
    pub name: String,
    /// The name in the spec that `name` starts with, and where that is written.
    pub given_name: (&'a str, Place),
    pub namespace: String,
    pub given: &'a ServiceSpec,
    pub release: Release,
    /// The field that sets `release`.
    pub release_place: Place,
    pub image: String,
    pub pull_policy: PullPolicy,
    pub api_port: Option<u16>,
    pub url: Urls,
    pub gateway: Option<&'a Gateway>,
    pub descriptor: Descriptor,
    pub database: Option<DatabaseServer>,
    pub database_tls: Option<DatabaseTls>,
    /// How long the logins of its workloads last, if they are leased.
    pub database_lease: Option<SignedDuration>,
    pub cache: Option<Cache>,
    pub broker: Option<Broker>,
    pub accounts: Vec<Account>,
    pub config: Config<'a>,
    pub mounts: Vec<Mount>,
    /// One for each of the descriptor's.
    pub workloads: BTreeMap<String, SizedWorkload>,
    pub jobs: Footprint,
    pub upgrade: ServiceUpgrade,
    pub restore: Option<Restore>,
}

pub struct SizedWorkload {
    pub size: Size,
    /// One for each of the descriptor's.
    pub sidecars: BTreeMap<String, Resources>,
}

/// A Keystone user. `name` is that of its objects.
pub struct Account {
    pub name: String,
    pub user: String,
    pub home: Home,
    pub roles: Vec<String>,
    pub password: GeneratedSecret,
}

/// What all services of a plane are resolved against.
pub struct Context<'a> {
    pub spec: &'a Spec<'a>,
    pub outlines: &'a [Outline<'a>],
    pub identity: Option<&'a Outline<'a>>,
    pub broker: Option<&'a Broker>,
}

impl<'a> Context<'a> {
    /// The service that `service` follows.
    pub fn leader_of(&self, service: &Outline) -> Option<&'a Outline<'a>> {
        self.outlines.iter().find(|other| Some(other.key.as_str()) == service.folder.follows())
    }
}

impl<'a> Service<'a> {
    /// What is wrong with the spec goes to `report`, and what is wrong with the descriptor to `failures`.
    pub fn new(
        context: &Context,
        outline: &Outline<'a>,
        scope: Scope,
        report: &mut Report,
        failures: &mut Report,
    ) -> Option<Self> {
        let (spec, Outline { folder, key, namespace, .. }) = (context.spec, outline);
        apply_rules(spec, outline, folder.rules(&scope, failures), report);
        let descriptor = match outline.given.is_external() {
            true => folder.evaluate_external(&scope, failures),
            false => folder.evaluate(scope, failures),
        };
        // Evaluating may have failed for the very lack of a broker.
        if descriptor.as_ref().map_or(folder.has("messaging"), |descriptor| descriptor.messaging)
            && context.broker.is_none()
        {
            let help =
                "add `messaging: {}` under `infrastructure` to have a RabbitMQ rendered, or give it a `secretRef`";
            let place = spec.plane_document.at("spec.infrastructure.messaging");
            report.add(Code::MissingField, place, format!("{} needs a message broker", folder.name), help);
        }
        let mut descriptor = descriptor?;
        let has_database = !descriptor.databases.is_empty();
        let config = Config::new(context, outline, &mut descriptor, report);
        if descriptor.messaging && outline.cluster().is_some() && matches!(context.broker, Some(Broker::Managed(_))) {
            let help = "name a broker that both clusters reach in `spec.infrastructure.messaging.secretRef`";
            let place = outline.document.at(outline.field.join("targetClusterRef"));
            report.add(Code::Conflict, place, "a managed broker cannot be reached from there", help);
        }
        let sized = |(name, workload): (&String, &Workload)| {
            let size = sizing::workload(spec, outline, name, workload, report);
            let sidecars = sizing::sidecars(spec, key, workload, report);
            utilization::check(spec, key, workload, &size, &sidecars, report);
            (name.clone(), SizedWorkload { size, sidecars })
        };
        let workloads = descriptor.workloads.iter().map(sized).collect();
        unused_sizing(spec, key, &descriptor, report);
        Some(Self {
            workloads,
            folder,
            key: key.clone(),
            name: outline.name.clone(),
            given_name: (outline.document_name, outline.document.at("metadata.name")),
            namespace: namespace.clone(),
            given: outline.given,
            release: outline.release,
            release_place: outline.release_place.clone(),
            image: outline.image.clone(),
            pull_policy: outline.pull_policy,
            api_port: outline.api_port,
            url: outline.url.clone(),
            gateway: outline.given.gateway.as_ref(),
            database: has_database.then(|| DatabaseServer::new(spec, key, namespace, report)),
            database_tls: spec.database(key).0.active_tls().filter(|_| has_database).cloned(),
            database_lease: database_lease(spec, outline).filter(|_| has_database),
            cache: (descriptor.cache || descriptor.account.is_some()).then(|| outline.cache.clone()),
            broker: context.broker.filter(|_| descriptor.messaging).cloned(),
            accounts: context.identity.map(|identity| accounts(outline, identity, &descriptor)).unwrap_or_default(),
            mounts: mounts::of_service(spec, outline, &descriptor, &config, report),
            config,
            jobs: sizing::jobs(spec, key, report),
            upgrade: controls(spec, outline, &descriptor, report),
            restore: restore::of_service(spec, outline, &descriptor, report),
            descriptor,
        })
    }

    /// The service's folder in `out/<env>/`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The name of a workload's Deployment and Service.
    pub fn workload_name(&self, workload: &str) -> String {
        if workload == API || self.folder.has_one_workload() {
            self.name.clone()
        } else {
            format!("{}-{workload}", self.name)
        }
    }

    /// Where the service finds the URL of `schema`.
    pub fn connection_key(&self, schema: &DatabaseSchema) -> SecretKey {
        derived::connection_key(&self.name, schema, self.database_tls.as_ref())
    }

    /// Whether `secret` holds the URL of one of its databases.
    pub fn is_connection(&self, secret: &str) -> bool {
        let secret = secret.strip_suffix(LEASED).unwrap_or(secret);
        self.descriptor.databases.iter().any(|schema| self.connection_key(schema).secret == secret)
    }

    /// What a workload reads in place of `key`. Its database login is leased, or has its password in a file.
    /// Jobs keep the static login, since a trigger dies with its definer.
    pub fn for_workloads(&self, key: &SecretKey) -> SecretKey {
        match self.database_lease {
            _ if !self.is_connection(&key.secret) => key.clone(),
            Some(_) => SecretKey { secret: format!("{}{LEASED}", key.secret), ..key.clone() },
            None => SecretKey { key: format!("{}{FROM_FILE}", key.key), ..key.clone() },
        }
    }

    /// Whether `key` is one of the service's own logins: to its databases, the broker or Keystone.
    pub fn derives(&self, key: &SecretKey) -> bool {
        self.is_connection(&key.secret)
            || Broker::url_key(&self.name) == *key
            || self.accounts.iter().any(|account| account.password.name == key.secret)
    }

    /// The most connections that one login can need: two for each thread, with one more pod during a rollout.
    pub fn connection_cap(&self) -> u64 {
        let needed = |(workload, SizedWorkload { size, .. }): (&Workload, &SizedWorkload)| {
            let per_process = 2 * u64::from(size.threads) + u64::from(workload.extra_connections);
            ((u64::from(size.scale.most().unsigned_abs()) + 1) * u64::from(size.processes)).saturating_mul(per_process)
        };
        self.descriptor
            .workloads
            .values()
            .zip(self.workloads.values())
            .map(needed)
            .fold(SPARE_CONNECTIONS, u64::saturating_add)
    }
}

fn database_lease(spec: &Spec, outline: &Outline) -> Option<SignedDuration> {
    let mode = outline.given.database_credentials_mode.or(spec.database(&outline.key).0.credentials_mode);
    let runner = spec.environment.spec.runner.as_ref().filter(|_| mode == Some(CredentialsMode::Dynamic))?;
    duration::parse(&runner.database_lease).ok()
}

fn apply_rules(spec: &Spec, outline: &Outline, fired: Vec<Rule>, report: &mut Report) {
    for Rule { field, error, warning, help, private } in fired {
        let place = if field.starts_with("spec.") {
            spec.plane_document.at(field.as_str())
        } else {
            outline.document.at(outline.field.join(&field))
        };
        let place = Place { private, ..place };
        for (code, message) in [(Code::ServiceRule, error), (Code::ServiceAdvice, warning)] {
            message.into_iter().for_each(|message| report.add(code, place.clone(), message, &help));
        }
    }
}

/// Warns of sizing for a workload or a sidecar that the spec turns off.
fn unused_sizing(spec: &Spec, key: &str, descriptor: &Descriptor, report: &mut Report) {
    let workloads = descriptor.workloads.iter();
    let sidecars =
        descriptor.workloads.values().flat_map(|it| it.sidecars.values()).filter_map(|it| it.sizing.as_ref());
    let used: Vec<_> = workloads.map(|(name, it)| it.sizing.as_ref().unwrap_or(name)).chain(sidecars).collect();
    let sized = spec.plane.spec.sizing.services.get(key).into_iter().flat_map(BTreeMap::keys);
    for name in sized.filter(|name| *name != "jobs" && !used.contains(name)) {
        let field = Field::from("spec.sizing").property(key).property(name);
        // A profile is shared by planes that run different things.
        if spec.plane_document.has(field.clone()) {
            let message = format!("with this spec, {key} does not run `{name}`");
            report.add(Code::NoEffect, spec.plane_document.at(field), message, "remove it");
        }
    }
}

fn accounts(service: &Outline, identity: &Outline, descriptor: &Descriptor) -> Vec<Account> {
    let account = |name: String, user: &str, home: Home, roles: &[String]| {
        let path = format!("openstack/{}/{}/{name}/service-accounts/credentials", identity.key, service.namespace);
        let password = GeneratedSecret::password(format!("{name}-credentials"), path);
        Account { name, user: user.to_owned(), home, roles: roles.to_vec(), password }
    };
    let own = descriptor
        .account
        .iter()
        .map(|own| account(service.name.clone(), &service.key, Home::Project(service.project()), &own.roles));
    let others = descriptor.other_accounts.iter();
    own.chain(
        others.map(|(suffix, it)| account(format!("{}-{suffix}", service.name), &it.user, it.home.clone(), &it.roles)),
    )
    .collect()
}

fn controls(spec: &Spec, outline: &Outline, descriptor: &Descriptor, report: &mut Report) -> ServiceUpgrade {
    let (key, document) = (&outline.key, &spec.environment_document);
    let phased = descriptor.schema.as_ref().is_some_and(|schema| schema.phases.is_some());
    let has_own_rows = descriptor.manifests.iter().any(|manifest| manifest.stage == Some(Stage::Identity));
    let has_accounts = descriptor.account.is_some() || !descriptor.other_accounts.is_empty();
    let registers = has_accounts || has_own_rows || outline.folder.header.catalog.is_some();
    let has_jobs = descriptor.schema.is_some() || !descriptor.jobs.is_empty() || registers;
    let applies = [
        ("holdBeforeContract", phased, "upgrades in a single pass"),
        ("adopt", descriptor.schema.is_some(), "has no schema"),
        ("deadlineSeconds", descriptor.schema.is_some(), "has no schema"),
        ("rerun", has_jobs, "has no Jobs"),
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
