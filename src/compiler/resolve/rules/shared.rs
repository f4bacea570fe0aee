//! Rules for what the services of a plane share: database servers, Keystone's users and Gateways.

use std::collections::BTreeMap;

use url::Url;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{DatabaseServer, Plane, Service};
use crate::model::Gateway;
use crate::model::descriptor::{API, RoleScope};
use crate::syntax::diagnostic::{Code, Place, Report};

const SYSTEM_SCHEMAS: [&str; 4] = ["information_schema", "mysql", "performance_schema", "sys"];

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
        let help = "raise `spec.database.maxConnections` in the Environment, which restarts the database, \
                    or run fewer processes";
        report.add(Code::TooManyConnections, place, message, help);
    }
}

/// The spec can name only the identity service's schema, so only that name can collide with another.
fn schemas(spec: &Spec, plane: &Plane, report: &mut Report) {
    let Some(identity) = plane.identity() else { return };
    let Some(schema) = identity.descriptor.databases.first() else { return };
    let address = |service: &Service| service.database_server().map(DatabaseServer::address);
    let uses_same_schema = |other: &&Service| {
        let mut names =
            other.descriptor.databases.iter().flat_map(|database| database.also.iter().chain([&database.name]));
        other.key() != identity.key() && address(other) == address(identity) && names.any(|name| *name == schema.name)
    };
    let system_owner = SYSTEM_SCHEMAS.contains(&schema.name.to_lowercase().as_str()).then_some("the server itself");
    if let Some(owner) = system_owner.or(plane.services.iter().find(uses_same_schema).map(Service::key)) {
        let place = spec.plane_document.at(spec.database(identity.key()).1.join("database"));
        let help = format!("this names the schema of {} alone; choose another, or leave it out", identity.key());
        report.add(Code::Conflict, place, format!("the schema `{}` belongs to {owner}", schema.name), help);
    }
}

fn administrator(spec: &Spec, plane: &Plane, report: &mut Report) {
    // Keystone compares names without regard to case.
    let uses_admin_name = |service: &&Service| {
        let mut accounts = service.accounts.iter().filter(|account| matches!(account.home, RoleScope::Project(_)));
        accounts.any(|account| account.user.eq_ignore_ascii_case(plane.admin.user))
    };
    if let Some(service) = plane.services.iter().find(uses_admin_name) {
        let place = spec.plane_document.at("spec.korc.adminCredential.userName");
        let message = format!("{} logs in as `{}`, with a password of its own", service.key(), plane.admin.user);
        report.add(Code::Conflict, place, message, "give the administrator another name");
    }
}

fn routes(spec: &Spec, plane: &Plane, report: &mut Report) {
    let mut earlier: Vec<(&Service, &Gateway)> = Vec::new();
    // When two routes conflict, the error points at the later one. The identity service therefore comes first.
    let others = plane.services.iter().filter(|service| !service.folder.is_identity());
    for service in plane.identity().into_iter().chain(others) {
        let Some(declared) = spec.declarations().find(|declared| declared.key == service.key()) else { continue };
        if let Some(gateway) = &service.spec.gateway {
            check_public_path(service, gateway, declared.at("gateway.path"), report);
        }
        let workloads = service.descriptor.workloads.iter().filter(|(name, _)| *name != API);
        let workload_gateways = workloads.filter_map(|(_, workload)| Some((workload.gateway.as_ref()?, "")));
        let api_gateway = service.spec.gateway.as_ref().map(|gateway| (gateway, "gateway.hostname"));
        let gateways: Vec<_> = api_gateway.into_iter().chain(workload_gateways).collect();
        for &(gateway, field) in &gateways {
            if let Some((rival, _)) = earlier.iter().find(|other| match_same_requests(**other, (service, gateway))) {
                let (host, path) = (&gateway.hostname, gateway.prefix());
                let message = format!("the route of {} takes the requests for {host}{path} too", rival.key());
                report.add(Code::Conflict, declared.at(field), message, "give each service a host name of its own");
            }
        }
        earlier.extend(gateways.into_iter().map(|(gateway, _)| (service, gateway)));
    }
}

fn match_same_requests(one: (&Service, &Gateway), other: (&Service, &Gateway)) -> bool {
    let [(route, listener), (other_route, other_listener)] = [one, other].map(|(service, gateway)| {
        let parent = &gateway.parent_ref;
        let namespace = parent.namespace.as_ref().unwrap_or(&service.namespace);
        ((service.cluster(), namespace, &parent.name, &gateway.hostname, gateway.prefix()), &parent.section_name)
    });
    route == other_route && (listener == other_listener || listener.is_none() || other_listener.is_none())
}

fn check_public_path(service: &Service, gateway: &Gateway, place: Place, report: &mut Report) {
    let Ok(url) = Url::parse(&service.api.url.public) else { return };
    if !format!("{}/", url.path()).starts_with(&format!("{}/", gateway.prefix())) {
        let message = format!("the route matches only {}, but clients are sent to {url}", gateway.prefix());
        report.add(Code::ServiceAdvice, place, message, "remove it, and give the service a host name of its own");
    }
}
