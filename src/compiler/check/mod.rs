//! Checks the rules that involve several fields, which a schema cannot express.

mod environment;
mod external;
mod infrastructure;
mod location;
mod network;
mod platform;
mod regions;
mod runner;
mod service;
mod sizing;
mod tenants;

use crate::compiler::parse::{Inputs, Linked, Spec};
use crate::model::{ServiceSpec, service_allowed_to_be_deleted};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

pub fn check(inputs: &Inputs, spec: &Spec, linked: &Linked, report: &mut Report) {
    fields_without_effect(spec, report);
    blank_blocks(spec, report);
    external::check(spec, report);
    regions::check(spec, linked, report);
    platform::check(spec, linked, report);
    infrastructure::check(spec, report);
    location::check(spec, report);
    tenants::check(spec, report);
    network::check(spec, report);
    sizing::check(spec, report);
    environment::check(spec, report);
    if let Some(folder) = &inputs.path_in_repository {
        environment::flux_path(spec, folder, report);
    }
    runner::check(spec, report);
    for (name, service) in &spec.plane.spec.services {
        service::check(spec, name, service, report);
    }
    for own in &spec.documents {
        service::required_services(spec, own.folder, report);
        if let Some(image) = &own.spec.image {
            service::image(image, &|path: &str| own.document.at(Field::from("spec").join(path)), report);
        }
    }
}

/// The services, with the identity service first. When two services conflict, the error is reported on the later one.
fn services_identity_first<'a>(spec: &'a Spec) -> Vec<(&'a str, &'a ServiceSpec)> {
    let mut services: Vec<_> = spec.plane.spec.services.iter().map(|(key, service)| (key.as_str(), service)).collect();
    services.sort_by_key(|(key, _)| spec.identity().is_none_or(|(identity, _)| identity != *key));
    services
}

/// These blocks of the Environment turn something on. A block whose fields are all commented out does not.
fn blank_blocks(spec: &Spec, report: &mut Report) {
    let document = &spec.environment_document;
    for name in ["backup", "monitoring", "platform", "runner"] {
        let field = Field::from("spec").property(name);
        if document.root().find(&field).is_some_and(Node::is_blank) {
            let help = "to turn it on, write its fields or `{}`. To leave it off, remove this line";
            report.add(Code::NoEffect, document.at(field), format!("`{name}` has no value, so it is off"), help);
        }
    }
}

/// Warns about fields that are valid but have no effect.
fn fields_without_effect(spec: &Spec, report: &mut Report) {
    let document = &spec.plane_document;
    let mut warn = |field: Field, why: String, help: &str| {
        if document.root().find(&field).is_some() {
            report.add(Code::NoEffect, document.at(field), why, help);
        }
    };
    let entries = |path: &str| document.root().find(&path.into()).into_iter().flat_map(Node::entries);
    for empty in entries("spec.services").filter(|entry| entry.value.is_null()) {
        let why = format!("`{}` has no value, so the service is not rendered", empty.key);
        warn(Field::from("spec.services").property(&empty.key), why, "write `{}` to run it with its defaults");
    }
    for name in spec.plane.spec.sizing.services.keys() {
        if !spec.folders.contains_key(name) && !document.is_refused(&Field::from("spec.services").property(name)) {
            let why = format!("`{name}` is sized but not declared");
            warn(Field::from("spec.sizing").property(name), why, "add it to `spec.services`, or remove this");
        }
    }
    let is_for_operator = |key: &str| key.starts_with("c5c3.io/") && service_allowed_to_be_deleted(key).is_none();
    for annotation in entries("metadata.annotations").filter(|entry| is_for_operator(&entry.key)) {
        let why = "this annotation controls CobaltCore's operator, which forgec replaces".to_owned();
        warn(Field::from("metadata.annotations").entry(&annotation.key), why, "remove it");
    }
    let admin = &spec.plane.spec.korc.admin_credential;
    if admin.application_credential.is_some() {
        let why = "K-ORC logs in with the password, since minting a credential needs a live controller".to_owned();
        warn("spec.korc.adminCredential.applicationCredential".into(), why, "remove it");
    }
    if admin.bootstrap_resources.is_some() {
        let why = "this list has no effect in forgec or in CobaltCore".to_owned();
        warn("spec.korc.adminCredential.bootstrapResources".into(), why, "remove it");
    }
    if spec.plane.spec.sizing.secret_store.is_some() {
        let why = "openbao-operator 0.4 takes no resources for its server".to_owned();
        warn("spec.sizing.secretStore".into(), why, "remove it, and use a LimitRange in that namespace");
    }
    if spec.folders.is_empty() && !document.is_refused(&"spec.services".into()) {
        for entry in entries("spec").filter(|entry| entry.key != "services") {
            let why = "the plane has no service that could use this".to_owned();
            warn(Field::from("spec").property(&entry.key), why, "declare services under `spec.services`");
        }
    }
}
