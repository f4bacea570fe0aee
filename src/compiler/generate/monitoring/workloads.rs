//! Alerts on what a service's users notice: it has no pod, it answers with errors, or it is slow.

use super::scraped_by;
use crate::compiler::generate::pods::proxy;
use crate::compiler::resolve::{Plane, Service};
use crate::platform::prometheus::Alert;

pub fn alerts(plane: &Plane, service: &Service) -> Vec<Alert> {
    let (namespace, name, workloads) = (&service.namespace, &service.name, &service.descriptor.workloads);
    let deployments = workloads.iter().filter(|(_, workload)| workload.nodes.is_none());
    let deployments: Vec<_> = deployments.map(|(key, _)| service.workload_name(key)).collect();
    let mut alerts = Vec::new();
    if !deployments.is_empty() {
        let own = format!("namespace=\"{namespace}\", deployment=~\"{}\"", deployments.join("|"));
        let expr = format!("max by (deployment) (kube_deployment_status_replicas_available{{{own}}}) == 0");
        let summary = "The Deployment {{ $labels.deployment }} has no pod that is ready.".to_owned();
        alerts.push(Alert::critical("OpenStackWorkloadDown", expr, summary).after("3m"));
    }
    if workloads.iter().any(|(key, workload)| proxy::counts_requests(plane, key, workload)) {
        let job = scraped_by(namespace, name);
        let rate = |more: &str| format!("sum(rate(traefik_service_requests_total{{{job}{more}}}[10m]))");
        let expr = format!("{} / {} > 0.05", rate(", code=~\"5..\""), rate(""));
        let summary = format!("More than 5% of the requests to {name} fail.");
        alerts.push(Alert::critical("OpenStackApiErrors", expr, summary).after("10m"));

        // This is the median, because a few requests, such as the download of an image, are long by nature.
        let buckets = format!("traefik_service_request_duration_seconds_bucket{{{job}, method=\"GET\"}}");
        let expr = format!("histogram_quantile(0.5, sum by (le) (rate({buckets}[10m]))) > 2.5");
        let summary = format!("Half of the reads from {name} take more than 2.5 s.");
        alerts.push(Alert::warning("OpenStackApiSlow", expr, summary).after("15m"));
    }
    alerts
}
