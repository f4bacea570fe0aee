//! Checks the names that operators derive from the name of a database, cache or broker server.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{Broker, Plane, Server};
use crate::kubernetes::object::Object;
use crate::platform::{ServerNaming, mariadb, memcached, rabbitmq};
use crate::syntax::diagnostic::{Code, Report};

pub fn check(spec: &Spec, plane: &Plane, objects: &[Object], report: &mut Report) {
    let rendered = objects.iter().filter(|object| (object.api_version(), object.kind()) == ("v1", "Service"));
    let mut taken: BTreeMap<_, _> =
        rendered.map(|service| ((service.namespace(), service.name().to_owned()), "a workload")).collect();
    let mut seen = BTreeSet::new();
    for (naming, Server { name, namespace, field, .. }) in servers(plane) {
        if !seen.insert((naming.kind, namespace, name)) {
            continue;
        }
        let place = || spec.plane_document.at(field.join("clusterRef.name"));
        if name.len() > naming.max_length {
            let message = format!("`{name}` has {} characters, but can have at most {}", name.len(), naming.max_length);
            let help = format!("give a shorter name: Kubernetes could not label the pods of this {}", naming.kind);
            report.add(Code::NameTooLong, place(), message, help);
        }
        for suffix in naming.service_suffixes {
            let service = format!("{name}{suffix}");
            if let Some(owner) = taken.insert((namespace, service.clone()), "another server") {
                let message = format!("this {} and {owner} would both have the Service `{service}`", naming.kind);
                report.add(Code::Conflict, place(), message, "give each a name of its own");
                break;
            }
        }
    }
}

fn servers<'a>(plane: &'a Plane) -> Vec<(ServerNaming, &'a Server)> {
    let mut servers = Vec::new();
    for database in plane.services.iter().filter_map(|service| service.managed_database()) {
        // An existing server was named by its owner, so the length limit is not checked.
        let max_length = if database.exists { usize::MAX } else { mariadb::NAMING.max_length };
        servers.push((ServerNaming { max_length, ..mariadb::NAMING }, &database.server));
    }
    for cache in plane.services.iter().filter_map(|service| service.managed_cache()) {
        servers.push((memcached::NAMING, cache));
    }
    if let Some(Broker::Managed(broker, _)) = &plane.broker {
        servers.push((rabbitmq::NAMING, broker));
    }
    servers
}
