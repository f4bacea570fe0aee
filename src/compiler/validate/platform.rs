//! Warns about settings for parts of the platform that are not rendered.

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{Object, Unit};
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
}
