//! Refuses the removal of a service, unless an annotation on the ControlPlane allows it.

use super::Lock;
use crate::compiler::parse::Spec;
use crate::model::service_allowed_to_be_deleted;
use crate::syntax::diagnostic::{Code, Diagnostic, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

pub fn check(spec: &Spec, old: Option<&Lock>, report: &mut Report) {
    let (document, annotations) = (&spec.plane_document, Field::from("metadata.annotations"));
    let declared: Vec<_> = spec.declarations().map(|service| service.key).collect();
    let previous_services = old.into_iter().flat_map(|old| old.services.keys());
    let dropped: Vec<_> = previous_services.filter(|key| !declared.contains(key)).map(String::as_str).collect();
    let is_intact = !report.sorted().into_iter().any(may_hide_a_service);

    let mut allowed = Vec::new();
    for entry in document.root().find(&annotations).into_iter().flat_map(Node::entries) {
        let Some(key) = service_allowed_to_be_deleted(&entry.key) else { continue };
        let place = document.at(annotations.entry(&entry.key));
        if entry.value.text() != Some("true") {
            report.add(Code::NoEffect, place, "only the value \"true\" allows a removal", "write that, or remove it");
        } else if dropped.contains(&key) {
            allowed.push(key);
        } else {
            let help = "remove it once the removal has landed, or it will let a later mistake through";
            report.add(Code::NoEffect, place, format!("this change drops no service `{key}`"), help);
        }
    }
    for key in dropped.into_iter().filter(|key| is_intact && !allowed.contains(key)) {
        let message = format!("this change drops {key}, so Flux would delete its pods");
        let help = format!(
            "bring it back, or add `c5c3.io/allow-{key}-deletion: \"true\"` to the plane's `metadata.annotations`; \
             its data is kept either way"
        );
        report.add(Code::Dropped, document.at(Field::from("spec.services").property(key)), message, help);
    }
}

/// A misspelt name or an unreadable document also makes a service disappear from the spec. The error about that cause
/// is more useful, so the removal is then not reported.
fn may_hide_a_service(diagnostic: &Diagnostic) -> bool {
    match diagnostic.code {
        Code::Syntax | Code::Encoding | Code::Document | Code::UnknownField | Code::MissingField => true,
        Code::InvalidValue => diagnostic.place.field.names().count() <= 3,
        _ => false,
    }
}
