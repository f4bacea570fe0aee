//! The names that the operators of the backing services derive from a server's.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Code, Report};
use crate::object::Object;
use crate::parse::Spec;
use crate::resolve::{Broker, DatabaseServer, Plane, Server};

struct Operator {
    kind: &'static str,
    /// The most characters of a server's name. A StatefulSet's can have 52.
    budget: usize,
    /// What follows that name in those of its Services.
    services: &'static [&'static str],
}

const MARIADB: Operator =
    Operator { kind: "MariaDB", budget: 52, services: &["", "-internal", "-primary", "-secondary"] };
// Its Services are rendered, and so are among those that are taken already.
const MEMCACHED: Operator = Operator { kind: "Memcached", budget: 52, services: &[] };
const RABBITMQ: Operator =
    Operator { kind: "RabbitmqCluster", budget: 52 - "-server".len(), services: &["", "-nodes"] };

pub fn check(spec: &Spec, plane: &Plane, objects: &[Object], report: &mut Report) {
    let rendered = objects.iter().filter(|it| (it.api_version(), it.kind()) == ("v1", "Service"));
    let mut taken: BTreeMap<_, _> = rendered.map(|it| ((it.namespace(), it.name().to_owned()), "a workload")).collect();
    let mut seen = BTreeSet::new();
    for (operator, Server { name, namespace, field, .. }) in servers(plane) {
        if !seen.insert((operator.kind, namespace, name)) {
            continue;
        }
        let place = || spec.plane_document.at(field.join("clusterRef.name"));
        if name.len() > operator.budget {
            let message = format!("`{name}` has {} characters, and can have {}", name.len(), operator.budget);
            let help = format!("give a shorter name: Kubernetes could not label the pods of this {}", operator.kind);
            report.add(Code::NameTooLong, place(), message, help);
        }
        let services = operator.services.iter().map(|suffix| format!("{name}{suffix}"));
        let mut clashes =
            services.filter_map(|it| Some((taken.insert((namespace, it.clone()), "another server")?, it)));
        if let Some((owner, service)) = clashes.next() {
            let message = format!("this {} and {owner} would both have the Service `{service}`", operator.kind);
            report.add(Code::Conflict, place(), message, "give each a name of its own");
        }
    }
}

fn servers<'a>(plane: &'a Plane) -> impl Iterator<Item = (Operator, &'a Server)> {
    let databases = plane.services.iter().filter_map(|service| match &service.database {
        // A server that exists has the name that its owner gave it.
        Some(DatabaseServer::Managed(mariadb)) if mariadb.exists => {
            Some((Operator { budget: usize::MAX, ..MARIADB }, &mariadb.server))
        }
        Some(DatabaseServer::Managed(mariadb)) => Some((MARIADB, &mariadb.server)),
        _ => None,
    });
    let caches = plane.services.iter().filter_map(|it| Some((MEMCACHED, it.cache.as_ref()?.managed.as_ref()?)));
    let broker = if let Some(Broker::Managed(server)) = &plane.broker { Some((RABBITMQ, server)) } else { None };
    databases.chain(caches).chain(broker)
}
