//! A service leaves the plane only if the spec says that it is meant to.

use super::Lock;
use crate::compiler::parse::Spec;
use crate::model::consent_to_drop;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

pub fn judge(spec: &Spec, old: Option<&Lock>, report: &mut Report) {
    let (document, annotations) = (&spec.plane_document, Field::from("metadata.annotations"));
    let declared: Vec<_> = spec.declarations().map(|service| service.key).collect();
    let was_there = old.into_iter().flat_map(|old| old.services.keys());
    let dropped: Vec<_> = was_there.filter(|key| !declared.contains(key)).map(String::as_str).collect();
    // A misspelt name, or a document that cannot be read, drops a service too. Its own error says more.
    let is_intact = !report.sorted().iter().any(|it| {
        matches!(it.code, Code::Syntax | Code::Encoding | Code::Document | Code::UnknownField | Code::MissingField)
            || (it.code == Code::InvalidValue && it.place.field.names().count() <= 3)
    });

    let mut allowed = Vec::new();
    for entry in document.root().find(&annotations).into_iter().flat_map(Node::entries) {
        let Some(key) = consent_to_drop(&entry.key) else { continue };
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
