//! Checks that an autoscaler's targets can be reached. It measures usage as a percentage of the containers' requests.

use std::collections::BTreeMap;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{Scale, Size};
use crate::model::Resources;
use crate::model::descriptor::{API, Workload};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::quantity;

pub fn check(
    spec: &Spec,
    service: &str,
    workload: &Workload,
    size: &Size,
    sidecars: &BTreeMap<String, Resources>,
    report: &mut Report,
) {
    let Scale::Auto { rules, .. } = &size.scale else { return };
    let at = |component: &str, path: &str| {
        spec.plane_document.at(Field::from("spec.sizing").property(service).property(component).join(path))
    };
    let running = workload.sidecars.values().zip(sidecars.values()).filter(|(sidecar, _)| !sidecar.init);
    let running = running.map(|(sidecar, resources)| (sidecar.sizing.as_deref().unwrap_or(API), resources));
    let containers: Vec<_> = running.chain([(API, &size.footprint.resources)]).collect();
    let targets = [
        ("cpu", "targetCPUUtilization", rules.target_cpu_utilization),
        ("memory", "targetMemoryUtilization", rules.target_memory_utilization),
    ];
    for (resource, field, target) in targets {
        let Some(target) = target else { continue };
        let amount = |amounts: &BTreeMap<String, String>| quantity::parse(amounts.get(resource)?).ok();
        let mut max_percent: f64 = 100.0;
        for (component, resources) in &containers {
            let (request, limit) = (amount(&resources.requests), amount(&resources.limits));
            // If a container has a limit but no request, Kubernetes uses the limit as the request.
            match request.or(limit) {
                Some(base) if base > 0.0 => {
                    max_percent = max_percent.max(limit.map_or(f64::INFINITY, |limit| 100.0 * limit / base))
                }
                _ => {
                    let path =
                        format!("resources.{}.{resource}", if request.is_some() { "requests" } else { "limits" });
                    let message = format!("the autoscaler measures {resource} against this, so it cannot be zero");
                    report.add(Code::Conflict, at(component, &path), message, "raise it, or drop that target");
                }
            }
        }
        if f64::from(target) > max_percent + 1e-6 {
            let message =
                format!("the limit on {resource} keeps the pods at or below {}% of their request", max_percent.floor());
            let help = "lower the target, or raise the limit";
            report.add(Code::Conflict, at(API, &format!("autoscaling.{field}")), message, help);
        }
    }
}
