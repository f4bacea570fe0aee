//! Rules for services in other namespaces and on other clusters.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::parse::Spec;
use crate::model::ServiceSpec;
use crate::syntax::diagnostic::{self, Code, Report};
use crate::syntax::field::Field;

const PUBLISH_HELP: &str = "give it a `gateway` or an https `publicEndpoint`";

pub fn check(spec: &Spec, report: &mut Report) {
    let mut first_in_namespace = BTreeMap::new();
    for (key, service) in super::services_identity_first(spec) {
        let at = |path: &str| spec.in_service(key, path);
        if service.cluster().is_some() {
            service_on_target_cluster(spec, key, service, report);
        }
        let Some(namespace) = &service.namespace else { continue };
        if namespace.name == spec.plane.metadata.namespace {
            report.add(Code::Conflict, at("namespace.name"), "this is the plane's own namespace", "remove `namespace`");
        }
        let location = (key, namespace.lifecycle, service.cluster());
        let (first, lifecycle, cluster) = *first_in_namespace.entry(&namespace.name).or_insert(location);
        for (path, differs) in [
            ("namespace.lifecycle", lifecycle != namespace.lifecycle),
            ("targetClusterRef", cluster != service.cluster()),
        ] {
            if differs {
                let message = format!("{first} shares the namespace `{}`, and has another `{path}`", namespace.name);
                report.add(Code::Conflict, at(path), message, "make the two agree, or use different namespaces");
            }
        }
    }
    identity(spec, report);
    target_clusters(spec, report);
}

fn service_on_target_cluster(spec: &Spec, key: &str, service: &ServiceSpec, report: &mut Report) {
    let Some(folder) = spec.folders.get(key) else { return };
    let at = |path: &str| spec.in_service(key, path);
    if service.namespace.is_none() {
        let message = "a service on another cluster needs a namespace of its own";
        report.add(Code::MissingField, at("namespace"), message, "add `namespace: {name: ...}`");
    }
    if folder.header.catalog.is_some() && !service.is_published() {
        let message = "a service on another cluster is reached only at its public URL";
        report.add(Code::MissingField, at("publicEndpoint"), message, PUBLISH_HELP);
    }
    for needed in &folder.header.requires {
        let is_local = spec.plane.spec.services.get(needed).is_some_and(|dependency| dependency.cluster().is_none());
        if is_local && spec.identity().is_none_or(|(identity, _)| identity != needed) {
            let message = format!("{key} calls {needed} at its internal URL, which only the plane's cluster resolves");
            let help = format!("place {needed} on the same cluster, or point {key} at its public URL in `extraConfig`");
            report.add(Code::ServiceAdvice, at("targetClusterRef"), message, help);
        }
    }
}

/// Services on other clusters send tokens and passwords to the identity service, so it needs a public URL with TLS.
fn identity(spec: &Spec, report: &mut Report) {
    let Some((key, identity)) = spec.identity().filter(|(_, service)| service.is_deployed()) else { return };
    let at = |path: &str| spec.in_service(key, path);
    let mut clusters = spec.plane.spec.services.values().map(ServiceSpec::cluster);
    if clusters.clone().any(|cluster| cluster.is_some()) {
        if !identity.is_published() && identity.cluster().is_none() {
            let message = format!("a service on another cluster cannot reach {key}, which is not published");
            report.add(Code::MissingField, at("publicEndpoint"), message, PUBLISH_HELP);
        }
        if identity.public_endpoint.as_ref().is_some_and(|url| url.starts_with("http:")) {
            let message = "passwords would cross between clusters unencrypted";
            report.add(Code::Conflict, at("publicEndpoint"), message, "start the URL with `https://`");
        }
    }
    if identity.ca_bundle_secret_ref.is_none() || identity.is_shared() {
        return;
    }
    if identity.cluster().is_none() {
        let message = format!("this CA is for a {key} on another cluster, but {key} runs in the plane's cluster");
        report.add(
            Code::Conflict,
            at("caBundleSecretRef"),
            message,
            "remove it, or add `targetClusterRef` or `sharedWith`",
        );
    } else if clusters.any(|cluster| cluster != identity.cluster()) {
        let message = "only K-ORC gets this CA, so a service on another cluster would not trust the URL";
        let help = "place all services on one cluster, or use a certificate that their images trust";
        report.add(Code::Conflict, at("caBundleSecretRef"), message, help);
    }
}

fn target_clusters(spec: &Spec, report: &mut Report) {
    let settings = &spec.environment.spec;
    let used: BTreeSet<_> = spec.plane.spec.services.values().filter_map(ServiceSpec::cluster).collect();
    for name in settings.target_clusters.keys().filter(|name| !used.contains(name.as_str())) {
        let place = spec.environment_document.at(Field::from("spec.targetClusters").entry(name));
        let help = diagnostic::suggest(name, used.iter().copied());
        report.add(Code::NoEffect, place, format!("no service is placed on `{name}`"), help);
    }
    let is_local = settings.open_bao.is_cluster_local();
    for (key, service) in &spec.plane.spec.services {
        let Some(cluster) = service.cluster() else { continue };
        if is_local && settings.target_clusters.get(cluster).is_none_or(|target| target.open_bao_address.is_none()) {
            let place = spec.plane_document.at(Field::from("spec.services").property(key).join("targetClusterRef"));
            let message = format!("on `{cluster}`, {} is not the plane's OpenBao", settings.open_bao.address);
            let help = format!("set `spec.targetClusters.{cluster}.openBaoAddress` in the Environment");
            report.add(Code::ServiceAdvice, place, message, help);
        }
    }
}
