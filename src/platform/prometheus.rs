//! The Prometheus operator, which loads the alerts and scrapes the upgrade-runner.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Serialize;

use super::{Operator, custom_spec};
use crate::kubernetes::labels::StringMap;

const API_VERSION: &str = "monitoring.coreos.com/v1";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["PodMonitor", "PrometheusRule", "ServiceMonitor"])),
    ..Operator::new("monitoring.coreos.com", "Prometheus operator, with kube-state-metrics", "0.81")
};

#[derive(Serialize)]
pub struct PrometheusRule<'a> {
    groups: [Group<'a>; 1],
}
custom_spec!(PrometheusRule<'_>, API_VERSION, "PrometheusRule");

#[derive(Serialize)]
struct Group<'a> {
    name: &'a str,
    rules: Vec<Alert>,
}

#[derive(Serialize)]
pub struct Alert {
    #[serde(rename = "alert")]
    pub name: String,
    pub expr: String,
    /// How long `expr` must hold before the alert fires.
    #[serde(rename = "for")]
    pub delay: Option<&'static str>,
    pub labels: StringMap,
    pub annotations: Annotations,
}

#[derive(Serialize)]
pub struct Annotations {
    pub summary: String,
}

#[derive(Serialize)]
pub struct ServiceMonitor<'a> {
    pub selector: LabelSelector,
    pub endpoints: [Endpoint<'a>; 1],
}
custom_spec!(ServiceMonitor<'_>, API_VERSION, "ServiceMonitor");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint<'a> {
    pub port: &'a str,
    pub honor_labels: bool,
}

impl<'a> PrometheusRule<'a> {
    pub fn new(group: &'a str, rules: Vec<Alert>) -> Self {
        Self { groups: [Group { name: group, rules }] }
    }
}

impl Alert {
    pub fn new(name: &str, expr: String, labels: StringMap, summary: String) -> Self {
        Self { name: name.to_owned(), expr, delay: None, labels, annotations: Annotations { summary } }
    }
}
