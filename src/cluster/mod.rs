//! Asks a cluster about a plane. This is the work behind `forgec doctor` and `forgec status`.
//!
//! This module only reads, and only through the user's `kubectl`. It may not know the command line, and it prints
//! nothing.

pub mod doctor;
mod kubectl;
pub mod status;

use serde_json::Value;

use crate::kubernetes::object::{items, text};
pub use kubectl::Kubectl;

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][key])
}

/// The condition of this type, or `null`.
fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    items(&object["status"]["conditions"]).iter().find(|found| found["type"] == kind).unwrap_or(&Value::Null)
}

fn is_true(object: &Value, kind: &str) -> bool {
    condition(object, kind)["status"] == "True"
}

/// Whether the object has each of the labels in the map `selector`.
fn has_labels(object: &Value, selector: &Value) -> bool {
    selector.as_object().into_iter().flatten().all(|(key, value)| object["metadata"]["labels"][key] == *value)
}
