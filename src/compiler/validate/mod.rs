//! Whether a cluster can take what was built: its names, its fields and its images.

mod identity;
mod images;
mod limits;
mod name_lengths;
mod pods;
mod servers;

pub use images::images;
pub use limits::limits;

use std::collections::BTreeSet;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::Plane;
use crate::kubernetes;
use crate::kubernetes::object::{Object, Unit};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

/// Checks what was built, before patches can be blamed for it. Returns whether all is well.
pub fn objects(spec: &Spec, plane: &Plane, objects: &[Object], report: &mut Report) -> bool {
    let owner = |object: &Object| {
        plane.services.iter().find(|it| matches!(&object.unit, Unit::Service(key, _) if key == it.key()))
    };
    if !name_lengths::check(spec, objects, report) {
        return false;
    }
    servers::check(spec, plane, objects, report);
    if !report.has_errors() {
        identity::check(spec, objects, report);
    }
    for object in objects {
        let is_users = plane.manifests.iter().any(|manifest| manifest.object.identity() == object.identity());
        if let Some(service) = owner(object).filter(|_| !is_users) {
            pods::check(service, object, report);
        }
    }
    let (mut seen, before) = (BTreeSet::new(), report.errors());
    let fault = |object: &Object| {
        let service = owner(object)?;
        let mut manifests = service.descriptor.manifests.iter().map(|manifest| &manifest.object);
        let is_manifest = manifests.any(|it| it.kind == object.kind() && it.metadata.name == object.name());
        let verdict = if is_manifest { kubernetes::validate(object) } else { kubernetes::validate_typed(object) };
        Some((service.folder, verdict.err()?))
    };
    // A descriptor may count on a spec that has no errors.
    let faults: Vec<_> = objects.iter().map(|object| fault(object).filter(|_| before == 0)).collect();
    for (object, fault) in objects.iter().zip(faults) {
        let service = if let Unit::Service(service, _) = &object.unit { Some(service) } else { None };
        if !seen.insert(object.identity()) {
            let message = format!("{object} would be rendered twice");
            if let Some(manifest) =
                plane.manifests.iter().rfind(|manifest| manifest.object.identity() == object.identity())
            {
                report.add(
                    Code::Conflict,
                    manifest.place.clone(),
                    message,
                    "rename it, or change the other one with a patch",
                );
            } else {
                let field = service
                    .map_or_else(|| Field::from("spec"), |service| Field::from("spec.services").property(service));
                let help = "rename the Secret or server that the spec gives this name";
                report.add(Code::Conflict, spec.plane_document.at(field), message, help);
            }
        }
        if let Some((folder, why)) = fault {
            let message = format!("this descriptor yields an invalid {object}: {why}");
            report.add(Code::Descriptor, folder.at(&Field::default()), message, "correct the part that describes it");
        }
    }
    report.errors() == before
}
