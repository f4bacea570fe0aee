//! Checks that no two services manage the same Keystone user, catalog service or endpoint.
//!
//! K-ORC adopts the Keystone row that has its object's name or URL, so two such objects would overwrite each other.

use std::collections::BTreeMap;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::{Object, Unit, text};
use crate::platform::korc;
use crate::syntax::diagnostic::{Code, Report};

const RENAME: &str = "give each a name of its own";
const ADD_SUFFIX: &str = "give each a name of its own; in a descriptor, end the name with `{{ accountSuffix }}`";
const RENAME_PLANE: &str = "give each region its own host names, and its ControlPlane a `metadata.name` of its own";

pub fn check(spec: &Spec, plane: &Plane, objects: &[Object], report: &mut Report) {
    let of_kind = |kind| objects.iter().filter(move |object| korc::OPERATOR.owns(object) && object.kind() == kind);
    let domains: BTreeMap<_, _> =
        of_kind("Domain").map(|domain| ((domain.namespace(), domain.name()), row_name(domain))).collect();
    let mut owners = BTreeMap::new();
    for object in of_kind("User").chain(of_kind("Service")).chain(of_kind("Endpoint")) {
        let (spec_of_row, Unit::Service(owner, _)) = (&object.body["spec"], &object.unit) else { continue };
        let (resource, is_for_region) = (&spec_of_row["resource"], plane.region_in(object.namespace()).is_some());
        let (row, help) = match object.kind() {
            _ if resource.is_null() => continue,
            "User" => {
                let Some(domain) = domains.get(&(object.namespace(), text(&resource["domainRef"]))) else { continue };
                let row = format!("the user `{}` of the domain `{domain}`", row_name(object));
                (row, if is_for_region { ADD_SUFFIX } else { RENAME })
            }
            // The regions share each catalog service.
            "Service" if is_for_region && korc::outlives_its_object(spec_of_row) => continue,
            "Service" => (format!("the {} service `{}`", text(&resource["type"]), row_name(object)), RENAME),
            _ if plane.regions.is_empty() => continue,
            _ => (format!("the {} endpoint {}", text(&resource["interface"]), text(&resource["url"])), RENAME_PLANE),
        };
        // Keystone's database ignores case.
        let first = *owners.entry(row.to_lowercase()).or_insert(owner);
        if first != owner {
            let both = spec.declarations().filter(|declared| [first, owner].contains(&&declared.key));
            let place = both.last().map_or_else(|| spec.plane_document.at("spec"), |declared| declared.at(""));
            report.add(Code::Conflict, place, format!("{first} and {owner} both manage {row}"), help);
        }
    }
}

fn row_name(object: &Object) -> &str {
    korc::row_name(&object.body["spec"]).unwrap_or(object.name())
}
