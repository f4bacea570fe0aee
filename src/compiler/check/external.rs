//! Rules for a plane with an external identity service, which forgec does not deploy.

use crate::compiler::parse::Spec;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

pub fn check(spec: &Spec, report: &mut Report) {
    let document = &spec.plane_document;
    let identity = spec.identity();
    let is_external = identity.is_some_and(|(_, service)| service.is_external());
    if spec.plane.spec.korc.admin_credential.domain_name != "Default" && !is_external {
        let message = "a domain other than `Default` is not supported";
        let help = "Keystone's bootstrap always uses `Default`; only `mode: External` can name another";
        report.add(Code::Unsupported, document.at("spec.korc.adminCredential.domainName"), message, help);
    }
    let Some((key, identity)) = identity else { return };
    let field = Field::from("spec.services").property(key);
    let external = field.join("external");
    if !is_external {
        if document.has(external.clone()) && !document.is_refused(&field.join("mode")) {
            let help = "set `mode: External`, or remove this";
            report.add(Code::Conflict, document.at(external), format!("{key} is managed by forgec"), help);
        }
        return;
    }
    match &identity.external {
        None => {
            let message = "`mode: External` needs to know where the service is";
            report.add(Code::MissingField, document.at(external), message, "add `external: {authURL: ...}`");
        }
        Some(settings) if settings.ca_bundle_secret_ref.is_some() && settings.auth_url.starts_with("http:") => {
            let help = "start the URL with `https://`, or remove `caBundleSecretRef`";
            let place = document.at(external.join("authURL"));
            report.add(Code::Conflict, place, "a CA is given for a URL without TLS", help);
        }
        Some(_) => {}
    }
    unusable_fields(spec, key, report);
}

/// A plane whose identity service `key` is external runs no workloads. This reports the fields that configure them.
fn unusable_fields(spec: &Spec, key: &str, report: &mut Report) {
    let document = &spec.plane_document;
    let field = Field::from("spec.services").property(key);
    let written = |block: Field, except: Vec<&str>| {
        let entries = document.root().find(&block).into_iter().flat_map(Node::entries);
        let others = entries.filter(|entry| !entry.value.is_null() && !except.contains(&entry.key.as_str()));
        others.map(|entry| block.property(&entry.key)).collect::<Vec<_>>()
    };
    let in_spec = |names: &'static [&str]| {
        names.iter().map(|name| Field::from("spec").property(name)).filter(|field| document.has(field.clone()))
    };
    let why = format!("with an external {key}, the plane runs nothing that could use this");
    let refused =
        written(field, vec!["mode", "external"]).into_iter().chain(written("spec.services".into(), vec![key]));
    for field in refused.chain(in_spec(&["infrastructure", "sizing", "regionDescription"])) {
        report.add(Code::Conflict, document.at(field), &why, "remove it, or remove `mode: External`");
    }
    for field in in_spec(&["globalExtraConfig", "globalPolicyOverrides", "imagePullPolicy", "region"]) {
        report.add(Code::NoEffect, document.at(field), &why, "remove it");
    }
}
