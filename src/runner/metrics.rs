//! What the runner tells Prometheus and the kubelet.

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
    has_listed: AtomicBool,
    failing: Family<Labels, Gauge>,
    upgrading: Family<Labels, Gauge>,
    events: Family<Labels, Counter>,
    runs: Family<Labels, Counter>,
    durations: Family<Labels, Histogram, fn() -> Histogram>,
    errors: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(1.0, 4.0, 7));
        let mut it = Self {
            registry: Registry::with_prefix("forgec"),
            has_listed: AtomicBool::new(false),
            failing: Family::default(),
            upgrading: Family::default(),
            events: Family::default(),
            runs: Family::default(),
            durations: Family::new_with_constructor(histogram),
            errors: Counter::default(),
        };
        it.registry.register("service_failing", "Whether the service's last schema Job failed", it.failing.clone());
        it.registry.register("service_upgrading", "Whether an upgrade is open", it.upgrading.clone());
        it.registry.register("events", "Upgrades, rotations, restarts and failures, by reason", it.events.clone());
        it.registry.register("task_runs", "Finished runs of maintenance tasks", it.runs.clone());
        it.registry.register("task_duration_seconds", "How long those took", it.durations.clone());
        it.registry.register("errors", "Passes that had to be tried again", it.errors.clone());
        it
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }

    pub fn is_ready(&self) -> bool {
        self.has_listed.load(Ordering::Relaxed)
    }

    pub fn set_ready(&self, has_listed: bool) {
        self.has_listed.store(has_listed, Ordering::Relaxed);
    }

    /// A service without a status is gone.
    pub fn show(&self, namespace: &str, service: &str, status: Option<&Status>) {
        let labels = labels(namespace, service, &[]);
        let Some(status) = status else {
            return [&self.failing, &self.upgrading].into_iter().for_each(|gauge| _ = gauge.remove(&labels));
        };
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
