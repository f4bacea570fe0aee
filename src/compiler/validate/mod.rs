//! Checks that a cluster would accept the generated objects: their names, their fields and their images.

mod identity;
mod images;
mod limits;
mod name_lengths;
mod platform;
mod pods;
mod servers;

pub use images::images;
pub use limits::limits;

use std::collections::BTreeSet;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes;
use crate::kubernetes::object::Object;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

/// Checks the objects before the patches are applied, so that no patch is blamed for an existing problem. Returns
/// whether the objects can be used.
pub fn objects(spec: &Spec, plane: &Plane, objects: &[Object], report: &mut Report) -> bool {
    let owner = |object: &Object| plane.service(object.unit.service()?);
    if !name_lengths::check(spec, objects, report) {
        return false;
    }
    servers::check(spec, plane, objects, report);
    if !report.has_errors() {
        identity::check(spec, plane, objects, report);
        platform::check(spec, objects, report);
    }
    for object in objects {
        let is_user_manifest = plane.manifests.iter().any(|manifest| manifest.object.identity() == object.identity());
        if let Some(service) = owner(object).filter(|_| !is_user_manifest) {
            pods::check(service, object, report);
        }
    }
    let errors_before = report.error_count();
    let mut seen = BTreeSet::new();
    for object in objects {
        if !seen.insert(object.identity()) {
            report_duplicate(spec, plane, object, report);
        }
    }
    // A descriptor may assume a valid spec, so its objects are checked only if there was no earlier error.
    if errors_before == 0 {
        report.in_parallel(objects, |object, report| {
            if let Some(service) = owner(object) {
                check_fields(service, object, report);
            }
        });
    }
    report.error_count() == errors_before
}

fn report_duplicate(spec: &Spec, plane: &Plane, object: &Object, report: &mut Report) {
    let message = format!("{object} would be rendered twice");
    if let Some(manifest) = plane.manifests.iter().rfind(|manifest| manifest.object.identity() == object.identity()) {
        report.add(Code::Conflict, manifest.place.clone(), message, "rename it, or change the other one with a patch");
        return;
    }
    let field = match object.unit.service() {
        Some(key) => Field::from("spec.services").property(key),
        None => Field::from("spec"),
    };
    let help = "rename the Secret or server that has this name in the spec";
    report.add(Code::Conflict, spec.plane_document.at(field), message, help);
}

fn check_fields(service: &Service, object: &Object, report: &mut Report) {
    let mut manifests = service.descriptor.manifests.iter().map(|manifest| &manifest.object);
    let is_manifest = manifests.any(|written| written.kind == object.kind() && written.metadata.name == object.name());
    let result = if is_manifest { kubernetes::validate(object) } else { kubernetes::validate_typed(object) };
    if let Err(why) = result {
        let message = format!("this descriptor yields an invalid {object}: {why}");
        let place = service.folder.at(&Field::default());
        report.add(Code::Descriptor, place, message, "correct the part that describes it");
    }
}
