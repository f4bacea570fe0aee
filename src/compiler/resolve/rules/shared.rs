//! Rules for what the services of a plane share: database servers, Keystone's users and Gateways.

use std::collections::BTreeMap;

use url::Url;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{DatabaseServer, Plane, Service};
use crate::model::Gateway;
use crate::model::descriptor::{API, Home};
use crate::syntax::diagnostic::{Code, Place, Report};

const SERVER_SCHEMAS: [&str; 4] = ["information_schema", "mysql", "performance_schema", "sys"];

pub fn check(spec: &Spec, plane: &Plane, report: &mut Report) {
    connections(spec, plane, report);
    schemas(spec, plane, report);
    administrator(spec, plane, report);
    routes(spec, plane, report);
}

fn connections(spec: &Spec, plane: &Plane, report: &mut Report) {
    let mut by_server = BTreeMap::<_, u64>::new();
    for service in &plane.services {
        let Some(mariadb) = service.managed_database() else { continue };
        let logins = if mariadb.exists { 0 } else { service.descriptor.databases.len() as u64 };
        *by_server.entry((&mariadb.server.namespace, &mariadb.server.name)).or_default() +=
            service.max_database_connections() * logins;
    }
    let needed = by_server.into_values().max().unwrap_or(0);
    let allowed = plane.settings.database.max_connections;
    if needed > allowed {
        let place = if spec.environment_document.has("spec.database") {
            spec.environment_document.at("spec.database.maxConnections")
        } else {
            spec.plane_document.at("spec.sizing")
        };
        let message = format!("the services may open {needed} database connections, but the server allows {allowed}");
        let help = "raise `spec.database.maxConnections` in the Environment, which restarts the database, or run fewer processes";
        report.add(Code::TooManyConnections, place, message, help);
    }
}

/// Only the identity service's schema is named in the spec.
fn schemas(spec: &Spec, plane: &Plane, report: &mut Report) {
    let Some(identity) = plane.identity() else { return };
    let Some(schema) = identity.descriptor.databases.first() else { return };
    let address = |service: &Service| service.database_server().map(DatabaseServer::address);
    let has_it = |other: &&Service| {
        let mut names = other.descriptor.databases.iter().flat_map(|it| it.also.iter().chain([&it.name]));
        other.key() != identity.key() && address(other) == address(identity) && names.any(|name| *name == schema.name)
    };
    let of_server = SERVER_SCHEMAS.contains(&schema.name.to_lowercase().as_str()).then_some("the server itself");
    if let Some(owner) = of_server.or(plane.services.iter().find(has_it).map(Service::key)) {
        let place = spec.plane_document.at(spec.database(identity.key()).1.join("database"));
        let help = format!("this names the schema of {} alone; choose another, or leave it out", identity.key());
        report.add(Code::Conflict, place, format!("the schema `{}` belongs to {owner}", schema.name), help);
    }
}

fn administrator(spec: &Spec, plane: &Plane, report: &mut Report) {
    // Keystone compares names without regard to case.
    let is_taken = |service: &&Service| {
        let mut accounts = service.accounts.iter().filter(|account| matches!(account.home, Home::Project(_)));
        accounts.any(|account| account.user.eq_ignore_ascii_case(plane.admin.user))
    };
    if let Some(service) = plane.services.iter().find(is_taken) {
        let place = spec.plane_document.at("spec.korc.adminCredential.userName");
        let message = format!("{} logs in as `{}`, with a password of its own", service.key(), plane.admin.user);
        report.add(Code::Conflict, place, message, "give the administrator another name");
    }
}

fn routes(spec: &Spec, plane: &Plane, report: &mut Report) {
    let mut earlier: Vec<(&Service, &Gateway)> = Vec::new();
    // Of two that conflict the later one is blamed, so the identity service comes first.
    let others = plane.services.iter().filter(|service| !service.folder.is_identity());
    for service in plane.identity().into_iter().chain(others) {
        let Some(declared) = spec.declarations().find(|it| it.key == service.key()) else { continue };
        if let Some(gateway) = &service.spec.gateway {
            public_path(service, gateway, declared.at("gateway.path"), report);
        }
        let workloads = service.descriptor.workloads.iter().filter(|(name, _)| *name != API);
        let further = workloads.filter_map(|(_, workload)| Some((workload.gateway.as_ref()?, "")));
        let gateways: Vec<_> =
            service.spec.gateway.as_ref().map(|it| (it, "gateway.hostname")).into_iter().chain(further).collect();
        for &(gateway, field) in &gateways {
            if let Some((rival, _)) = earlier.iter().find(|other| compete(**other, (service, gateway))) {
                let (host, path) = (&gateway.hostname, gateway.prefix());
                let message = format!("the route of {} takes the requests for {host}{path} too", rival.key());
                report.add(Code::Conflict, declared.at(field), message, "give each service a host name of its own");
            }
        }
        earlier.extend(gateways.into_iter().map(|(gateway, _)| (service, gateway)));
    }
}

fn compete(one: (&Service, &Gateway), other: (&Service, &Gateway)) -> bool {
    let [one, other] = [one, other].map(|(service, gateway)| {
        let parent = &gateway.parent_ref;
        let namespace = parent.namespace.as_ref().unwrap_or(&service.namespace);
        ((service.spec.cluster(), namespace, &parent.name, &gateway.hostname, gateway.prefix()), &parent.section_name)
    });
    one.0 == other.0 && (one.1 == other.1 || one.1.is_none() || other.1.is_none())
}

fn public_path(service: &Service, gateway: &Gateway, place: Place, report: &mut Report) {
    let Ok(url) = Url::parse(&service.api.url.public) else { return };
    if !format!("{}/", url.path()).starts_with(&format!("{}/", gateway.prefix())) {
        let message = format!("the route matches only {}, but clients are sent to {url}", gateway.prefix());
        report.add(Code::ServiceAdvice, place, message, "remove it, and give the service a host name of its own");
    }
}
