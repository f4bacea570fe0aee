//! Checks the rendered platform: its Gateways' listeners, and the settings for parts that are not rendered.

use std::collections::BTreeMap;

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{Object, Unit, items, text};
use crate::model::Part;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

pub fn check(spec: &Spec, objects: &[Object], report: &mut Report) {
    if spec.environment.spec.platform.as_ref().is_none_or(|platform| platform.shared_from.is_some()) {
        return;
    }
    for (name, part) in [("gatewayIssuer", Part::Gateway), ("openBaoReplicas", Part::Openbao)] {
        let (field, unit) = (Field::from("spec.platform").property(name), Unit::Platform(part.name().to_owned()));
        if spec.environment_document.has(field.clone()) && objects.iter().all(|object| object.unit != unit) {
            let message = format!("the platform has no `{}`", part.name());
            report.add(Code::NoEffect, spec.environment_document.at(field), message, "remove it");
        }
    }
    let is_own_gateway = |object: &&Object| object.kind() == "Gateway" && matches!(object.unit, Unit::Platform(_));
    for gateway in objects.iter().filter(is_own_gateway) {
        check_listeners(spec, gateway, report);
    }
}

/// The listeners share one port, so the API server requires that their host names differ.
fn check_listeners(spec: &Spec, gateway: &Object, report: &mut Report) {
    let mut by_hostname = BTreeMap::new();
    for listener in items(&gateway.body["spec"]["listeners"]) {
        let name = text(&listener["name"]);
        if let Some(other) = by_hostname.insert(text(&listener["hostname"]), name) {
            report.add(
                Code::Platform,
                spec.environment_document.at(Field::from("spec.platform")),
                format!("the listeners `{other}` and `{name}` of the {gateway} would take the same requests"),
                "give all services the same `parentRef.sectionName`, or each host name its own, or remove that field",
            );
        }
    }
}
