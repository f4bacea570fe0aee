//! What the runner tells Prometheus and the kubelet.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::model::managed::{Run, Status};

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    has_listed: BTreeMap<String, AtomicBool>,
    failing: Family<Labels, Gauge>,
    upgrading: Family<Labels, Gauge>,
    events: Family<Labels, Counter>,
    runs: Family<Labels, Counter>,
    durations: Family<Labels, Histogram, fn() -> Histogram>,
    errors: Counter,
}

impl Metrics {
    pub fn new(namespaces: &[String]) -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(1.0, 4.0, 7));
        let mut metrics = Self {
            registry: Registry::with_prefix("forgec"),
            has_listed: namespaces.iter().map(|namespace| (namespace.clone(), AtomicBool::new(false))).collect(),
            failing: Family::default(),
            upgrading: Family::default(),
            events: Family::default(),
            runs: Family::default(),
            durations: Family::new_with_constructor(histogram),
            errors: Counter::default(),
        };
        metrics.registry.register(
            "service_failing",
            "Whether the service's last schema Job failed",
            metrics.failing.clone(),
        );
        metrics.registry.register("service_upgrading", "Whether an upgrade is open", metrics.upgrading.clone());
        metrics.registry.register(
            "events",
            "Upgrades, rotations, restarts and failures, by reason",
            metrics.events.clone(),
        );
        metrics.registry.register("task_runs", "Finished runs of maintenance tasks", metrics.runs.clone());
        metrics.registry.register("task_duration_seconds", "How long those took", metrics.durations.clone());
        metrics.registry.register("errors", "Passes that had to be tried again", metrics.errors.clone());
        metrics
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }

    /// The runner is ready once it has listed the services of each namespace.
    pub fn is_ready(&self) -> bool {
        self.has_listed.values().all(|has_listed| has_listed.load(Ordering::Relaxed))
    }

    pub fn mark_listed(&self, namespace: &str) {
        if let Some(has_listed) = self.has_listed.get(namespace) {
            has_listed.store(true, Ordering::Relaxed);
        }
    }

    /// Removes the gauges of a service that was deleted.
    pub fn forget(&self, namespace: &str, service: &str) {
        let labels = labels(namespace, service, &[]);
        self.failing.remove(&labels);
        self.upgrading.remove(&labels);
    }

    pub fn show(&self, namespace: &str, service: &str, status: &Status) {
        let labels = labels(namespace, service, &[]);
        self.failing.get_or_create(&labels).set(status.progress.failure.is_some().into());
        self.upgrading.get_or_create(&labels).set(status.target_release.is_some().into());
    }

    pub fn count_event(&self, namespace: &str, service: &str, reason: &str) {
        self.events.get_or_create(&labels(namespace, service, &[("reason", reason)])).inc();
    }

    pub fn count_run(&self, namespace: &str, service: &str, task: &str, run: &Run) {
        let outcome = format!("{:?}", run.outcome).to_lowercase();
        self.runs.get_or_create(&labels(namespace, service, &[("task", task), ("outcome", &outcome)])).inc();
        self.durations.get_or_create(&labels(namespace, service, &[("task", task)])).observe(run.seconds as f64);
    }

    pub fn count_error(&self) {
        self.errors.inc();
    }
}

fn labels(namespace: &str, service: &str, more: &[(&'static str, &str)]) -> Labels {
    let all = [("namespace", namespace), ("service", service)].into_iter().chain(more.iter().copied());
    all.map(|(name, value)| (name, value.to_owned())).collect()
}
