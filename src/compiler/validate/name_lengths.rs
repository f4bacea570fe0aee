//! Checks that the names in the spec leave room for the suffixes that the services' objects add to them.

use std::cmp::Reverse;

use crate::compiler::parse::Spec;
use crate::kubernetes::name_limit;
use crate::kubernetes::object::Object;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

/// Returns whether every name fits.
pub fn check(spec: &Spec, objects: &[Object], report: &mut Report) -> bool {
    let excess = |object: &Object| object.name().len().saturating_sub(name_limit(object));
    let owner = |object: &Object| spec.declarations().find(|service| object.unit.service() == Some(&service.key));
    let too_long = objects.iter().filter(|object| excess(object) > 0);
    let mut too_long: Vec<_> = too_long.filter_map(|object| Some((object, owner(object)?))).collect();
    // For each name in the spec, only the object that is furthest over its limit is reported.
    too_long.sort_by_key(|(object, service)| (service.document_name, Reverse(excess(object))));
    too_long.dedup_by_key(|(_, service)| service.document_name);
    for (worst, service) in &too_long {
        if spec.plane_document.is_unsupported(&Field::from("spec.services").property(&service.key)) {
            continue;
        }
        let length = service.document_name.len();
        let allowed = length.saturating_sub(excess(worst));
        let message =
            format!("the name has {length} characters, but with these services it can have at most {allowed}");
        let help = format!("shorten it: the {worst} is over Kubernetes' limit of {}", name_limit(worst));
        report.add(Code::NameTooLong, service.document.at("metadata.name"), message, help);
    }
    too_long.is_empty()
}
