//! Kubernetes' recommended labels, and selectors over labels.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde_json::Value;

use super::object::{items, text};

pub const NAME: &str = "app.kubernetes.io/name";
pub const INSTANCE: &str = "app.kubernetes.io/instance";
pub const COMPONENT: &str = "app.kubernetes.io/component";
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// Labels, annotations, or any other map from text to text.
pub type StringMap = BTreeMap<String, String>;

pub fn string_map<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> StringMap {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

pub fn selector(labels: StringMap) -> LabelSelector {
    LabelSelector { match_labels: Some(labels), match_expressions: None }
}

/// `operator` is `Exists` or `DoesNotExist`.
pub fn requirement(key: &str, operator: &str) -> LabelSelectorRequirement {
    LabelSelectorRequirement { key: key.to_owned(), operator: operator.to_owned(), values: None }
}

/// A map of labels as `key=value,…`, which `kubectl` takes as a selector.
pub fn selector_text(labels: &Value) -> String {
    let pairs = labels.as_object().into_iter().flatten().map(|(key, value)| format!("{key}={}", text(value)));
    pairs.collect::<Vec<_>>().join(",")
}

/// Whether a LabelSelector selects an object with this map of labels. An absent selector selects nothing.
pub fn matches(selector: &Value, labels: &Value) -> bool {
    let has_label = |(key, value): (&String, &Value)| labels[key] == *value;
    let meets = |requirement: &Value| {
        let (value, listed) = (&labels[text(&requirement["key"])], items(&requirement["values"]));
        match text(&requirement["operator"]) {
            "In" => listed.contains(value),
            "NotIn" => !listed.contains(value),
            "Exists" => !value.is_null(),
            "DoesNotExist" => value.is_null(),
            _ => false,
        }
    };
    selector.is_object()
        && selector["matchLabels"].as_object().into_iter().flatten().all(has_label)
        && items(&selector["matchExpressions"]).iter().all(meets)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_selector_needs_all_of_its_labels_and_requirements() {
        let labels = json!({"team": "cloud"});
        let selects = |key: &str, operator: &str, values: &[&str]| {
            matches(&json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]}), &labels)
        };
        assert!(selects("team", "In", &["web", "cloud"]) && !selects("team", "In", &["web"]));
        assert!(selects("zone", "NotIn", &["a"]) && !selects("team", "NotIn", &["cloud"]));
        assert!(selects("team", "Exists", &[]) && !selects("zone", "Exists", &[]));
        assert!(selects("zone", "DoesNotExist", &[]) && !selects("team", "DoesNotExist", &[]));
        assert!(matches(&json!({}), &labels) && !matches(&Value::Null, &labels));
        assert!(!matches(&json!({"matchLabels": {"team": "cloud", "zone": "a"}}), &labels));
    }
}
