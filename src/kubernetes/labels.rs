//! Kubernetes' recommended labels, and selectors over labels.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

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
