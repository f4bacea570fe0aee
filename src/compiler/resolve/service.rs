//! One service, with its descriptor evaluated for this plane.

use super::backing::Backing;
use super::config::Config;
use super::logins::{self, Account};
use super::mounts::{self, Mount};
use super::outline::{Api, Outline, Software};
use super::regions::SharedIdentity;
use super::workloads::Sizing;
use super::{Broker, DatabaseClientTls, DatabaseServer, MariaDb, Restore, Server, restore, tls_name, upgrade};
use crate::compiler::parse::Spec;
use crate::model::descriptor::{API, ConfigFormat, Descriptor, Folder, GeneratedSecret, Rule, Scope};
use crate::model::{Encryption, Gateway, ServiceSpec, ServiceUpgrade};
use crate::syntax::diagnostic::{Code, Place, Report};

pub struct Service<'a> {
    pub folder: &'a Folder,
    pub descriptor: Descriptor,
    /// The service's block in the user's spec.
    pub spec: &'a ServiceSpec,
    key: String,
    /// The prefix of the names of the service's objects.
    pub name: String,
    /// The name of the plane, or of the service's own document.
    pub document_name: &'a str,
    pub namespace: String,
    pub software: Software,
    pub api: Api,
    pub backing: Backing,
    pub accounts: Vec<Account>,
    pub config: Config<'a>,
    pub mounts: Vec<Mount>,
    pub sizing: Sizing,
    pub upgrade: ServiceUpgrade,
    pub restore: Option<Restore>,
    pub shared_identity: Option<SharedIdentity>,
    pub encryption: Encryption,
}

/// The inputs that all services of a plane share while they are resolved.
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
    /// Problems in the spec go to `report`. Problems in the descriptor go to `failures`.
    pub fn new(
        context: &Context,
        outline: &Outline<'a>,
        scope: &Scope,
        report: &mut Report,
        failures: &mut Report,
    ) -> Option<Self> {
        let (spec, folder) = (context.spec, outline.folder);
        let names = folder.with_values(scope.clone());
        report_rules(spec, outline, folder.rules(&names, failures), report);
        let descriptor = if outline.spec.is_deployed() {
            folder.evaluate(names, failures)
        } else {
            folder.evaluate_external(scope, failures)
        };
        // The evaluation may have failed because there is no broker.
        let needs_broker = descriptor.as_ref().map_or(folder.has("messaging"), |descriptor| descriptor.messaging);
        if needs_broker && context.broker.is_none() {
            let help =
                "add `messaging: {}` under `infrastructure` to have a RabbitMQ rendered, or give it a `secretRef`";
            let place = spec.plane_document.at("spec.infrastructure.messaging");
            report.add(Code::MissingField, place, format!("{} needs a message broker", folder.name), help);
        }
        let mut descriptor = descriptor?;
        let config = Config::new(context, outline, &mut descriptor, report);
        Some(Self {
            folder,
            spec: outline.spec,
            key: outline.key.clone(),
            name: outline.name.clone(),
            document_name: outline.document_name,
            namespace: outline.namespace.clone(),
            software: outline.software.clone(),
            api: outline.api.clone(),
            backing: Backing::new(context, outline, &descriptor, report),
            accounts: context
                .identity
                .map(|identity| logins::accounts(outline, identity, &descriptor))
                .unwrap_or_default(),
            mounts: mounts::of_service(spec, outline, &descriptor, &config, report),
            sizing: Sizing::new(spec, outline, &descriptor, report),
            upgrade: upgrade::of_service(spec, outline, &descriptor, report),
            restore: restore::of_service(spec, outline, &descriptor, report),
            shared_identity: outline.shared_identity.clone(),
            encryption: spec.encryption(),
            config,
            descriptor,
        })
    }

    /// The service's folder in `out/<env>/`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The target cluster that the service runs on, or `None` for the plane's own cluster.
    pub fn cluster(&self) -> Option<&'a str> {
        self.spec.cluster()
    }

    /// The name of a workload's Deployment and Service.
    pub fn workload_name(&self, workload: &str) -> String {
        if workload == API || self.folder.has_one_workload() {
            self.name.clone()
        } else {
            format!("{}-{workload}", self.name)
        }
    }

    /// The name of a CronJob. A Job's name has a hash after it.
    pub fn job_name(&self, job: &str) -> String {
        format!("{}-{job}", self.name)
    }

    /// The route of the API comes from the spec. The routes of other workloads come from the descriptor.
    pub fn gateway_of(&self, workload: &str) -> Option<&Gateway> {
        if workload == API {
            self.spec.gateway.as_ref()
        } else {
            self.descriptor.workloads.get(workload)?.gateway.as_ref()
        }
    }

    /// The port of a workload that serves HTTP behind a Service.
    pub fn http_port(&self, key: &str) -> Option<u16> {
        let workload = self.descriptor.workloads.get(key)?;
        let is_http = key == API || workload.health.is_some() || workload.gateway.is_some();
        workload.port.filter(|_| is_http && (key == API || workload.nodes.is_none()))
    }

    /// The host name at which such a workload takes TLS.
    pub fn tls_host(&self, workload: &str) -> String {
        format!("{}.{}.svc", tls_name(&self.workload_name(workload)), self.namespace)
    }

    /// Whether a workload uses Memcached: to check the tokens of its requests, or because its config has oslo.cache.
    pub fn uses_cache(&self, key: &str) -> bool {
        let Some(workload) = self.descriptor.workloads.get(key).filter(|_| self.backing.cache.is_some()) else {
            return false;
        };
        key == API || workload.wsgi.is_some() || self.descriptor.cache || self.has_oslo_cache()
    }

    pub fn has_oslo_cache(&self) -> bool {
        let mut settings = self.config.files().flat_map(|file| file.settings(ConfigFormat::Oslo));
        settings.any(|(section, option, _)| (section, option) == ("cache", "memcache_servers"))
    }

    pub fn database_server(&self) -> Option<&DatabaseServer> {
        self.backing.database.as_ref().map(|database| &database.server)
    }

    pub fn database_tls(&self) -> Option<&DatabaseClientTls> {
        self.backing.database.as_ref()?.tls.as_ref()
    }

    /// The generated secrets that stored data is encrypted under.
    pub fn frozen_secrets(&self) -> impl Iterator<Item = &GeneratedSecret> {
        self.descriptor.secrets.iter().filter(|secret| secret.frozen)
    }

    pub fn managed_database(&self) -> Option<&MariaDb> {
        match self.database_server()? {
            DatabaseServer::Managed(mariadb) => Some(mariadb),
            DatabaseServer::Brownfield { .. } => None,
        }
    }

    pub fn managed_cache(&self) -> Option<&Server> {
        self.backing.cache.as_ref()?.managed.as_ref()
    }
}

/// Reports the errors and warnings that the descriptor's rules have raised.
fn report_rules(spec: &Spec, outline: &Outline, rules: Vec<Rule>, report: &mut Report) {
    for Rule { field, error, warning, help, private } in rules {
        let place = if field.starts_with("spec.") {
            spec.plane_document.at(field.as_str())
        } else {
            outline.document.at(outline.field.join(&field))
        };
        let place = Place { private, ..place };
        if let Some(message) = error {
            report.add(Code::ServiceRule, place.clone(), message, &help);
        }
        if let Some(message) = warning {
            report.add(Code::ServiceAdvice, place, message, &help);
        }
    }
}
