//! The plane's CA, and the certificates of its servers.
//!
//! An Issuer works only in its own namespace. So one namespace of each cluster has the CA and all Certificates, and the
//! other namespaces get copies of their Secrets.

mod gateway_ca;

pub use gateway_ca::config_map_name as ca_config_map;

use std::collections::BTreeMap;

use super::builder::ObjectBuilder;
use super::store::{self, SecretCopy};
use crate::compiler::resolve::{Broker, Plane, tls_name};
use crate::kubernetes::object::{Object, Unit};
use crate::kubernetes::references::KindRef;
use crate::platform::cert_manager::{Certificate, Issuer};
use crate::platform::{mariadb, rabbitmq};

/// Who gets a certificate.
struct Holder {
    hosts: Vec<String>,
    is_database: bool,
}

/// The holder of each certificate, by the name of its Secret.
type Certificates = BTreeMap<String, Holder>;

pub fn objects(plane: &Plane) -> Vec<Object> {
    if !plane.tls.mode.is_offered() {
        return Vec::new();
    }
    let mut objects = Vec::new();
    for (namespace, certificates) in certificates_by_namespace(plane) {
        let (home, unit) = (ca_namespace(plane, namespace), Unit::infra(plane.cluster_of(namespace)));
        let mut issued = Vec::new();
        if namespace == home {
            issued.extend(authority(plane));
        } else {
            objects.extend(copies(plane, home, namespace, &certificates, &unit));
        }
        for (name, Holder { hosts, is_database }) in &certificates {
            let (name, own_ca) = (issued_name(name, namespace, home), ca_name(plane));
            let certificate = if *is_database { Certificate::for_database } else { Certificate::for_server };
            issued.push(ObjectBuilder::custom(&name, certificate(&name, hosts, issuer(plane, &own_ca))));
        }
        objects.extend(issued.into_iter().map(|object| object.build(unit.clone(), home)));
        let for_gateway = gateway_ca::objects(plane, namespace);
        objects.extend(for_gateway.into_iter().map(|object| object.build(unit.clone(), namespace)));
    }
    objects
}

/// Each namespace of the plane has an entry, because clients need the CA even where there is no server.
fn certificates_by_namespace<'a>(plane: &'a Plane) -> BTreeMap<&'a str, Certificates> {
    let mut all = BTreeMap::from([(plane.namespace, Certificates::new())]);
    let server = |hosts| Holder { hosts, is_database: false };
    for service in plane.services.iter().filter(|service| service.spec.is_deployed()) {
        let certificates = all.entry(&service.namespace).or_default();
        for key in service.descriptor.workloads.keys().filter(|key| service.http_port(key).is_some()) {
            certificates.insert(tls_name(&service.workload_name(key)), server(vec![service.tls_host(key)]));
        }
        if let Some(cache) = service.managed_cache() {
            certificates.insert(tls_name(&cache.name), server(cache.member_hosts().collect()));
        }
        if let Some(database) = service.managed_database().filter(|database| database.has_planes_certificate()) {
            let hosts = mariadb::host_names(&database.server.name, &database.server.namespace);
            certificates.insert(tls_name(&database.server.name), Holder { hosts, is_database: true });
        }
    }
    if let Some(Broker::Managed(broker, _)) = &plane.broker {
        let nodes = rabbitmq::node_hosts(&broker.name, &broker.namespace, broker.replicas);
        let hosts = [broker.host()].into_iter().chain(nodes).collect();
        all.entry(&broker.namespace).or_default().insert(tls_name(&broker.name), server(hosts));
    }
    all
}

/// The namespace that has the CA of the cluster that `namespace` is on.
fn ca_namespace<'a>(plane: &'a Plane, namespace: &'a str) -> &'a str {
    let Some(cluster) = plane.cluster_of(namespace) else { return plane.namespace };
    let there = plane.services.iter().filter(|service| service.cluster() == Some(cluster));
    let first = there.min_by_key(|service| (!service.folder.is_identity(), &service.namespace));
    first.map_or(namespace, |service| &service.namespace)
}

/// Servers in different namespaces may have the same name.
fn issued_name(name: &str, namespace: &str, home: &str) -> String {
    if namespace == home { name.to_owned() } else { format!("{name}.{namespace}") }
}

fn ca_name(plane: &Plane) -> String {
    format!("{}-ca", plane.name)
}

fn issuer<'a>(plane: &'a Plane, own_name: &'a str) -> KindRef<'a> {
    match &plane.settings.tls.issuer_ref {
        Some(users) => KindRef { kind: &users.kind, name: &users.name },
        None => KindRef { kind: "Issuer", name: own_name },
    }
}

/// The CA and the Secret from which clients take it, unless the user provides them.
fn authority(plane: &Plane) -> Vec<ObjectBuilder> {
    let (name, settings) = (ca_name(plane), &plane.settings.tls);
    let mut objects = Vec::new();
    if settings.issuer_ref.is_none() {
        let root = format!("{name}-self-signed");
        objects.extend([
            ObjectBuilder::custom(&root, Issuer::SelfSigned {}),
            ObjectBuilder::custom(&name, Certificate::for_ca(&name, KindRef { kind: "Issuer", name: &root })),
            ObjectBuilder::custom(&name, Issuer::Ca { secret_name: &name }),
        ]);
    }
    // A node can read every Secret that its pods mount. So clients do not mount the Secret that has the CA's key, but
    // the Secret of a spare certificate, whose host name leads nowhere.
    if settings.ca_bundle_secret_ref.is_none() {
        let (secret, hosts) = (&plane.tls.ca.secret, [format!("{}.{}.svc", plane.tls.ca.secret, plane.namespace)]);
        objects.push(ObjectBuilder::custom(secret, Certificate::for_server(secret, &hosts, issuer(plane, &name))));
    }
    objects
}

fn copies(plane: &Plane, home: &str, namespace: &str, certificates: &Certificates, unit: &Unit) -> Vec<Object> {
    let copy = |name: &String| SecretCopy {
        source: issued_name(name, namespace, home),
        target: name.clone(),
        keys: vec!["ca.crt", "tls.crt", "tls.key"],
    };
    let ca = &plane.tls.ca;
    let mut secrets: Vec<_> = certificates.keys().map(copy).collect();
    secrets.push(SecretCopy { source: ca.secret.clone(), target: ca.secret.clone(), keys: vec![&ca.key] });
    store::copy_secrets(&format!("{namespace}-tls"), &secrets, home, namespace, unit)
}
