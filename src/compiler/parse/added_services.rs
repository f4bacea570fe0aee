//! Declares the services that a setting of the Environment brings along.

use serde_json::json;

use crate::model::descriptor::{ADDING_SETTINGS, Catalog};
use crate::syntax::diagnostic::Report;
use crate::syntax::field::Field;
use crate::syntax::schema::Document;
use crate::syntax::yaml::{Merge, Node};

/// Adds an empty block for each such service to `plane`. A block that the user has written wins.
pub fn declare(plane: &mut Node, environment: &Document, catalog: &Catalog, report: &mut Report) {
    for setting in ADDING_SETTINGS {
        let field = Field::from("spec").property(setting);
        if !environment.has(field.clone()) || !has_accounts(plane, catalog) {
            continue;
        }
        let span = environment.at(field).span;
        for name in catalog.services_containing("addedBy") {
            if catalog.get(name, report).is_some_and(|folder| folder.header.added_by.as_deref() == Some(setting)) {
                plane.merge_over(Node::from_json(json!({"spec": {"services": {name: {}}}}), &span), Merge::Override);
            }
        }
    }
}

/// Whether the plane has an identity service with which services can run. With an external one, it runs none.
fn has_accounts(plane: &Node, catalog: &Catalog) -> bool {
    let mut services = plane.find(&"spec.services".into()).into_iter().flat_map(Node::entries);
    services.any(|service| {
        let is_identity = catalog.get(&service.key, &mut Report::default()).is_some_and(|folder| folder.is_identity());
        is_identity && !service.value.is_null() && service.value.get("mode").and_then(Node::text) != Some("External")
    })
}
