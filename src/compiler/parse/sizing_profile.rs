//! Merges a plane's `sizing` with the `SizingProfile` that it refers to. The plane's values take precedence.

use serde_json::{Value, json};

use super::plane_schema;
use crate::model::descriptor::{API, Catalog};
use crate::syntax::diagnostic::{self, Code, Report};
use crate::syntax::schema::Document;
use crate::syntax::yaml::Node;

/// These blocks make sense only as a whole, so the plane's block replaces the profile's and is not merged with it.
const REPLACED_BLOCKS: [&str; 3] = ["nodeSelector", "autoscaling", "verticalAutoscaling"];
/// An API's disruption budget is also replaced, because its two fields exclude each other.
/// A server's budget is merged, because its fields can be combined.
const API_BUDGET: &str = "podDisruptionBudget";

pub fn apply(plane: &mut Value, plane_document: &Document, roots: Vec<Node>, catalog: &Catalog, report: &mut Report) {
    let wanted = plane.pointer("/spec/sizing/profileRef/name").and_then(Value::as_str).map(str::to_owned);
    let (mut names, mut found) = (Vec::new(), None);
    for root in roots {
        let Some(schema) = plane_schema::for_sizing_profile(&root, catalog, report) else { continue };
        let (document, mut value) = schema.read(root, report);
        let name = value["metadata"]["name"].as_str().unwrap_or_default().to_owned();
        if names.contains(&name) {
            let message = "another SizingProfile has this name";
            report.add(Code::Document, document.at("metadata.name"), message, "remove one of them");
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
        let nearest = diagnostic::nearest(&wanted, names.iter().map(String::as_str));
        let help = nearest.map_or_else(
            || "add that document to the environment".to_owned(),
            |name| format!("did you mean `{name}`?"),
        );
        let message = format!("there is no SizingProfile `{wanted}`");
        return report.add(Code::Document, plane_document.at("spec.sizing.profileRef.name"), message, help);
    };
    let mut merged = json!({"profile": profile["base"]});
    overlay(&mut merged, profile, "");
    overlay(&mut merged, sizing.take(), "");
    if let Some(fields) = merged.as_object_mut() {
        fields.remove("base");
    }
    *sizing = merged;
}

/// Merges `overrides` into `base`. `block` is the key of the block that is being merged.
fn overlay(base: &mut Value, overrides: Value, block: &str) {
    let Value::Object(fields) = overrides else { return };
    // An empty list or block keeps the value in `base`, so an inherited value cannot be cleared.
    for (key, value) in fields.into_iter().filter(|(_, value)| *value != json!({}) && *value != json!([])) {
        let is_replaced = REPLACED_BLOCKS.contains(&key.as_str()) || (block, key.as_str()) == (API, API_BUDGET);
        if value.is_object() && base[&key].is_object() && !is_replaced {
            overlay(&mut base[&key], value, &key);
        } else {
            base[key] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(mut base: Value, overrides: Value) -> Value {
        overlay(&mut base, overrides, "");
        base
    }

    #[test]
    fn a_block_is_merged_but_a_node_selector_is_replaced() {
        let base = json!({"cache": {"replicas": 3, "nodeSelector": {"zone": "a"}}});
        let overrides = json!({"cache": {"nodeSelector": {"rack": "1"}}});
        assert_eq!(merged(base, overrides), json!({"cache": {"replicas": 3, "nodeSelector": {"rack": "1"}}}));
    }

    #[test]
    fn the_budget_of_an_api_is_replaced() {
        let base = json!({"api": {"podDisruptionBudget": {"minAvailable": 1}}});
        let overrides = json!({"api": {"podDisruptionBudget": {"maxUnavailable": 2}}});
        assert_eq!(merged(base, overrides), json!({"api": {"podDisruptionBudget": {"maxUnavailable": 2}}}));
    }

    #[test]
    fn an_empty_list_keeps_the_inherited_value() {
        let base = json!({"tolerations": [{"key": "a"}]});
        assert_eq!(merged(base, json!({"tolerations": []})), json!({"tolerations": [{"key": "a"}]}));
    }
}
