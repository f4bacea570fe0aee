//! What Prometheus scrapes, and the alerts on it. Each alert has a section in `emit/RUNBOOKS.md`.

mod jobs;
pub mod servers;
mod workloads;

use super::builder::ObjectBuilder;
use super::plan::ServicePlan;
use crate::kubernetes::labels::{INSTANCE, StringMap, selector, string_map};
use crate::model::Monitoring;
use crate::platform::prometheus::{Alert, METRICS_PORT_NAME, PodEndpoint, PodMonitor, PrometheusRule};

/// A service's alerts, and a PodMonitor if one of its pods has a port named `metrics`.
pub fn of_service(plan: &ServicePlan) -> Vec<ObjectBuilder> {
    let ServicePlan { plane, service, .. } = plan;
    let Some(settings) = &plane.settings.monitoring else { return Vec::new() };
    let labels = string_map([("namespace", service.namespace.as_str()), ("service", service.key())]);
    let mut alerts = jobs::alerts(plane, service);
    alerts.extend(workloads::alerts(plane, service));
    for own in &service.descriptor.alerts {
        let mut alert = Alert::warning(&own.name, own.expr.clone(), own.summary.clone()).after(&own.delay);
        alert.labels.extend(own.labels.clone());
        alerts.push(alert);
    }
    let mut objects = Vec::new();
    if plan.pods().any(|pod| pod.metrics_port().is_some()) {
        let pods = selector(string_map([(INSTANCE, service.name.as_str())]));
        let monitor = PodMonitor { selector: pods, pod_metrics_endpoints: vec![PodEndpoint::on(METRICS_PORT_NAME)] };
        objects.push(ObjectBuilder::custom(&service.name, monitor).labels(&settings.labels));
        alerts.push(metrics_missing(&service.namespace, &service.name));
    }
    objects.extend(rule(settings, &service.name, &labels, alerts));
    objects
}

/// A PrometheusRule in which each alert also has `labels`.
pub fn rule(settings: &Monitoring, name: &str, labels: &StringMap, mut alerts: Vec<Alert>) -> Option<ObjectBuilder> {
    for alert in &mut alerts {
        alert.labels.extend(labels.clone());
        alert.annotations.runbook_url = format!("{}#{}", settings.runbook_url, alert.name.to_lowercase());
    }
    (!alerts.is_empty())
        .then(|| ObjectBuilder::custom(name, PrometheusRule::new(name, alerts)).labels(&settings.labels))
}

/// The label matcher for the series that the PodMonitor `name` yields.
fn scraped_by(namespace: &str, name: &str) -> String {
    format!("job=\"{namespace}/{name}\"")
}

/// Without this alert, a lost exporter would look like a healthy server.
fn metrics_missing(namespace: &str, monitor: &str) -> Alert {
    let expr = format!("absent(up{{{}}} == 1)", scraped_by(namespace, monitor));
    Alert::warning("OpenStackMetricsMissing", expr, format!("Prometheus gets no metrics from {monitor}.")).after("15m")
}
