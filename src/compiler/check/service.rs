//! Rules for the fields that all services have.

use url::Url;

use crate::compiler::parse::Spec;
use crate::model::descriptor::{API, Folder};
use crate::model::{Image, ServiceSpec};
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;

pub fn check(spec: &Spec, name: &str, service: &ServiceSpec, report: &mut Report) {
    let Some(folder) = spec.folders.get(name) else { return };
    let field = Field::from("spec.services").property(name);
    let at = |path: &str| spec.plane_document.at(field.join(path));

    required_services(spec, folder, report);
    if let Some(image) = &service.image {
        self::image(image, &at, report);
    }
    if let Some(endpoint) = &service.public_endpoint {
        public_endpoint(endpoint, service, folder, &at("publicEndpoint"), report);
    }
    if let Some(replicas) = service.replicas {
        let successor = format!("spec.sizing.{name}.{API}.replicas");
        let help = if spec.plane_document.has(successor.as_str()) {
            format!("remove it: `{successor}` is set too, and wins")
        } else {
            format!("set `{successor}: {replicas}` instead")
        };
        report.add(Code::Deprecated, at("replicas"), "`replicas` has moved to `spec.sizing`", help);
    }
}

pub fn required_services(spec: &Spec, folder: &Folder, report: &mut Report) {
    let document = &spec.plane_document;
    let services = Field::from("spec.services");
    for needed in folder.header.requires.iter().filter(|needed| !spec.folders.contains_key(*needed)) {
        let message = format!("{} needs {needed}, which is not declared", folder.name);
        let help = format!("add `{needed}: {{}}` under `spec.services`");
        report.add(Code::MissingService, document.at(services.property(needed)), message, help);
    }
    let needs_identity = folder.has("account") || folder.header.catalog.is_some();
    let all_services_known = document.root().find(&services).is_some_and(|node| {
        node.entries().iter().all(|entry| entry.value.is_null() || spec.folders.contains_key(&entry.key))
    });
    if needs_identity && all_services_known && !spec.folders.values().any(|folder| folder.is_identity()) {
        let message = format!("{} needs an identity service, and none is declared", folder.name);
        let place = Place { already_reported: false, ..document.at(services.property(&folder.name)) };
        report.add(Code::MissingService, place, message, "add `keystone: {}` beside it");
    }
}

pub fn image(image: &Image, at: &impl Fn(&str) -> Place, report: &mut Report) {
    if image.tag.is_some() == image.digest.is_some() {
        let message = "an image needs exactly one of `tag` and `digest`";
        report.add(Code::Conflict, at("image"), message, "give one of the two");
    }
}

fn public_endpoint(endpoint: &str, service: &ServiceSpec, folder: &Folder, place: &Place, report: &mut Report) {
    let Ok(url) = Url::parse(endpoint) else { return };
    // The user writes the identity service's complete URL, and a proxy may serve that service under any path.
    let has_path = url.path() != "/" && !folder.is_identity();
    if has_path || url.query().is_some() || url.fragment().is_some() {
        let help = "give only the scheme, the host and the port";
        report.add(Code::InvalidValue, place.clone(), "the URL has a path, a query or a fragment", help);
    }
    let Some(gateway) = &service.gateway else {
        if url.scheme() == "http" && !folder.is_identity() {
            let message = "clients would send their tokens to this URL unencrypted";
            report.add(Code::ServiceAdvice, place.clone(), message, "publish the service over https");
        }
        return;
    };
    if url.scheme() != "https" {
        let message = "a service behind a gateway is published over https";
        report.add(Code::Conflict, place.clone(), message, "start the URL with `https://`");
    }
    if url.host_str() != Some(&gateway.hostname) {
        let message = format!("the gateway's route answers only to `{}`", gateway.hostname);
        report.add(Code::Conflict, place.clone(), message, "use the same host here as in `gateway.hostname`");
    }
}
