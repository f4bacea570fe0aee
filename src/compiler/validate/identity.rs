//! Checks that no two services manage the same Keystone user or catalog service.
//!
//! K-ORC adopts the Keystone row that has its object's name, so two objects with one name would overwrite each other.

use std::collections::BTreeMap;

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{Object, Unit, text};
use crate::platform::korc;
use crate::syntax::diagnostic::{Code, Report};

pub fn check(spec: &Spec, objects: &[Object], report: &mut Report) {
    let of_kind = |kind| objects.iter().filter(move |object| korc::OPERATOR.owns(object) && object.kind() == kind);
    let domains: BTreeMap<_, _> = of_kind("Domain").map(|domain| (domain.name(), row_name(domain))).collect();
    let mut owners = BTreeMap::new();
    for object in of_kind("User").chain(of_kind("Service")) {
        let (resource, Unit::Service(owner, _)) = (&object.body["spec"]["resource"], &object.unit) else { continue };
        let row = match domains.get(text(&resource["domainRef"])) {
            _ if resource.is_null() => continue,
            Some(domain) => format!("the user `{}` of the domain `{domain}`", row_name(object)),
            None => format!("the {} service `{}`", text(&resource["type"]), row_name(object)),
        };
        // Keystone's database ignores case.
        let first = *owners.entry(row.to_lowercase()).or_insert(owner);
        if first != owner {
            let both = spec.declarations().filter(|declared| [first, owner].contains(&&declared.key));
            let place = both.last().map_or_else(|| spec.plane_document.at("spec"), |declared| declared.at(""));
            report.add(
                Code::Conflict,
                place,
                format!("{first} and {owner} both manage {row}"),
                "give each a name of its own",
            );
        }
    }
}

fn row_name(object: &Object) -> &str {
    korc::row_name(&object.body["spec"]).unwrap_or(object.name())
}
