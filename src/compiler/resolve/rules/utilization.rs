//! Whether an autoscaler's targets can ever be met. It measures use in percent of what the containers request.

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
        let mut reach: f64 = 100.0;
        for (component, resources) in &containers {
            let (request, limit) = (amount(&resources.requests), amount(&resources.limits));
            // Kubernetes takes a lone limit for the request too.
            match request.or(limit) {
                Some(base) if base > 0.0 => reach = reach.max(limit.map_or(f64::INFINITY, |it| 100.0 * it / base)),
                _ => {
                    let path =
                        format!("resources.{}.{resource}", if request.is_some() { "requests" } else { "limits" });
                    let message = format!("the autoscaler measures {resource} against this, so it cannot be zero");
                    report.add(Code::Conflict, at(component, &path), message, "raise it, or drop that target");
                }
            }
        }
        if f64::from(target) > reach + 1e-6 {
            let message =
                format!("the limit on {resource} keeps the pods at or below {}% of their request", reach.floor());
            let help = "lower the target, or raise the limit";
            report.add(Code::Conflict, at(API, &format!("autoscaling.{field}")), message, help);
        }
    }
}
