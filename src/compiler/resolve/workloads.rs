//! The sizes of all of a service's pods.

use std::collections::BTreeMap;

use super::outline::Outline;
use super::rules::utilization;
use super::{Footprint, Size, sizing};
use crate::compiler::parse::Spec;
use crate::model::Resources;
use crate::model::descriptor::Descriptor;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

pub struct Sizing {
    /// This has an entry for each of the descriptor's workloads.
    pub workloads: BTreeMap<String, SizedWorkload>,
    pub jobs: Footprint,
}

pub struct SizedWorkload {
    pub size: Size,
    /// This has an entry for each of the workload's sidecars.
    pub sidecars: BTreeMap<String, Resources>,
}

impl Sizing {
    pub fn new(spec: &Spec, outline: &Outline, descriptor: &Descriptor, report: &mut Report) -> Self {
        let key = &outline.key;
        let mut workloads = BTreeMap::new();
        for (name, workload) in &descriptor.workloads {
            let size = sizing::workload(spec, outline, name, workload, report);
            let sidecars = sizing::sidecars(spec, key, workload, report);
            utilization::check(spec, key, workload, &size, &sidecars, report);
            workloads.insert(name.clone(), SizedWorkload { size, sidecars });
        }
        warn_of_unused_sizes(spec, key, descriptor, report);
        Self { workloads, jobs: sizing::jobs(spec, key, report) }
    }
}

/// Warns if the spec sets a size for a workload or a sidecar that the spec also turns off.
fn warn_of_unused_sizes(spec: &Spec, key: &str, descriptor: &Descriptor, report: &mut Report) {
    let mut used = vec!["jobs"];
    for (name, workload) in &descriptor.workloads {
        used.push(workload.sizing.as_ref().unwrap_or(name));
        used.extend(workload.sidecars.values().filter_map(|sidecar| sidecar.sizing.as_deref()));
    }
    let sized = spec.plane.spec.sizing.services.get(key).into_iter().flat_map(BTreeMap::keys);
    for name in sized.filter(|name| !used.contains(&name.as_str())) {
        let field = Field::from("spec.sizing").property(key).property(name);
        // A size that comes from a profile gets no warning, because planes with different workloads share profiles.
        if spec.plane_document.has(field.clone()) {
            let message = format!("with this spec, {key} does not run `{name}`");
            report.add(Code::NoEffect, spec.plane_document.at(field), message, "remove it");
        }
    }
}
