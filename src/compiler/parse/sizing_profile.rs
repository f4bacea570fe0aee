//! Lays a plane's `sizing` over the `SizingProfile` that it names.

use serde_json::{Value, json};

use super::plane_schema;
use crate::model::descriptor::{API, Catalog};
use crate::syntax::diagnostic::{self, Code, Report};
use crate::syntax::schema::Document;
use crate::syntax::yaml::Node;

/// These make sense only as a whole, so the plane's replaces the profile's.
const WHOLE: [&str; 3] = ["nodeSelector", "autoscaling", "verticalAutoscaling"];
/// So does an API's budget, whose two fields exclude each other. A server's has fields that add up.
const API_BUDGET: &str = "podDisruptionBudget";

pub fn apply(plane: &mut Value, plane_document: &Document, roots: Vec<Node>, catalog: &Catalog, report: &mut Report) {
    let wanted = plane.pointer("/spec/sizing/profileRef/name").and_then(Value::as_str).map(str::to_owned);
    let (mut names, mut found) = (Vec::new(), None);
    for root in roots {
        let Some(schema) = plane_schema::for_sizing_profile(&root, catalog, report) else { continue };
        let (document, mut value) = schema.read(root, report);
        let name = value["metadata"]["name"].as_str().unwrap_or_default().to_owned();
        if names.contains(&name) {
            report.add(
                Code::Document,
                document.at("metadata.name"),
                "another SizingProfile has this name",
                "remove one of them",
            );
        } else if wanted.as_ref() == Some(&name) {
            found = Some(value["spec"].take());
        } else {
            let help = "name it in `spec.sizing.profileRef`, or remove it";
            report.add(Code::NoEffect, document.at("metadata.name"), "the plane does not use this profile", help);
        }
        names.push(name);
    }
    let (Some(wanted), Some(sizing)) = (wanted, plane.pointer_mut("/spec/sizing")) else { return };
    if sizing.get("profile").is_some() {
        let help = "keep one; a SizingProfile has a `base` of its own";
        report.add(Code::Conflict, plane_document.at("spec.sizing"), "both `profile` and `profileRef` are set", help);
    }
    let Some(profile) = found else {
        let near = diagnostic::nearest(&wanted, names.iter().map(String::as_str));
        let help = near.map_or_else(
            || "add that document to the environment".to_owned(),
            |name| format!("did you mean `{name}`?"),
        );
        let message = format!("there is no SizingProfile `{wanted}`");
        return report.add(Code::Document, plane_document.at("spec.sizing.profileRef.name"), message, help);
    };
    let mut merged = json!({"profile": profile["base"]});
    overlay(&mut merged, profile, "");
    overlay(&mut merged, sizing.take(), "");
    merged.as_object_mut().map(|fields| fields.remove("base"));
    *sizing = merged;
}

fn overlay(base: &mut Value, over: Value, block: &str) {
    let Value::Object(fields) = over else { return };
    // An empty list or block inherits, so nothing can be cleared.
    for (key, value) in fields.into_iter().filter(|(_, value)| *value != json!({}) && *value != json!([])) {
        let is_whole = WHOLE.contains(&key.as_str()) || (block, key.as_str()) == (API, API_BUDGET);
        if value.is_object() && base[&key].is_object() && !is_whole {
            overlay(&mut base[&key], value, &key);
        } else {
            base[key] = value;
        }
    }
}
