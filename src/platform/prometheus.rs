//! The Prometheus operator, which loads the alerts and tells Prometheus what to scrape.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Serialize;

use super::{Operator, custom_spec};
use crate::kubernetes::labels::{StringMap, string_map};

const API_VERSION: &str = "monitoring.coreos.com/v1";

/// The name of the container ports that are scraped.
pub const METRICS_PORT_NAME: &str = "metrics";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["PodMonitor", "PrometheusRule", "ServiceMonitor"])),
    ..Operator::new("monitoring.coreos.com")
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
    pub delay: Option<String>,
    pub labels: StringMap,
    pub annotations: Annotations,
}

#[derive(Serialize)]
pub struct Annotations {
    pub summary: String,
    pub runbook_url: String,
}

/// Its series get the label `job="<namespace>/<name>"`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodMonitor {
    pub selector: LabelSelector,
    pub pod_metrics_endpoints: Vec<PodEndpoint>,
}
custom_spec!(PodMonitor, API_VERSION, "PodMonitor");

#[derive(Serialize)]
pub struct PodEndpoint {
    port: &'static str,
    path: Option<&'static str>,
    params: Option<ProbeParameters>,
    relabelings: Option<[Relabeling; 1]>,
}

#[derive(Serialize)]
struct ProbeParameters {
    target: [String; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Relabeling {
    action: &'static str,
    target_label: &'static str,
    replacement: String,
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

impl PodEndpoint {
    pub fn on(port: &'static str) -> Self {
        Self { port, path: None, params: None, relabelings: None }
    }

    /// Makes an exporter for several servers report the one at `address`, with `member` as a label.
    pub fn probing(self, address: String, member: String) -> Self {
        let label = Relabeling { action: "replace", target_label: "member", replacement: member };
        Self {
            path: Some("/probe"),
            params: Some(ProbeParameters { target: [address] }),
            relabelings: Some([label]),
            ..self
        }
    }
}

impl Alert {
    /// An alert that someone should look at during working hours.
    pub fn warning(name: &str, expr: String, summary: String) -> Self {
        let annotations = Annotations { summary, runbook_url: String::new() };
        Self { name: name.to_owned(), expr, delay: None, labels: string_map([("severity", "warning")]), annotations }
    }

    /// An alert that users are affected by now.
    pub fn critical(name: &str, expr: String, summary: String) -> Self {
        Self::warning(name, expr, summary).label("severity", "critical")
    }

    pub fn after(self, delay: &str) -> Self {
        Self { delay: Some(delay.to_owned()), ..self }
    }

    pub fn label(mut self, key: &str, value: &str) -> Self {
        self.labels.insert(key.to_owned(), value.to_owned());
        self
    }
}
