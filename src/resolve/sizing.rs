//! How many pods each workload has, and how large they are.

use std::collections::BTreeMap;

use crate::descriptor::{API, Workload};
use crate::diagnostic::{Code, Report};
use crate::field::Field;
use crate::parse::Spec;
use crate::scalar::quantity;
use crate::spec::{Autoscaling, Component, Profile, Resources};

/// What a Python process of OpenStack takes, in MiB, unless its descriptor says otherwise.
const PROCESS_MEMORY: u32 = 352;
const THREAD_MEMORY: u64 = 32;
const MASTER_MEMORY: u64 = 16;

#[derive(Debug)]
pub struct Size {
    pub scale: Scale,
    pub processes: u32,
    pub threads: u32,
    pub resources: Resources,
}

#[derive(Debug)]
pub enum Scale {
    Fixed(i32),
    Auto { min: i32, rules: Autoscaling },
}

impl Scale {
    pub fn fewest(&self) -> i32 {
        match self {
            Self::Fixed(replicas) | Self::Auto { min: replicas, .. } => *replicas,
        }
    }

    pub fn most(&self) -> i32 {
        match self {
            Self::Fixed(replicas) => *replicas,
            Self::Auto { rules, .. } => rules.max_replicas,
        }
    }
}

pub fn workload(spec: &Spec, service: &str, name: &str, workload: &Workload, report: &mut Report) -> Size {
    let (given, field) = component(spec, service, name);
    let minimal = spec.plane.spec.sizing.profile == Some(Profile::Minimal);
    let older = spec.plane.spec.services.get(service).and_then(|it| it.replicas).filter(|_| name == API);
    let replicas = given.replicas.or(older).unwrap_or(if minimal || name != API { 1 } else { 3 });
    let processes = given.processes.or(workload.processes).unwrap_or(if minimal { 1 } else { 2 });
    let threads = given.threads.unwrap_or(1);
    let per_process =
        u64::from(workload.memory_per_process.unwrap_or(PROCESS_MEMORY)) + u64::from(threads - 1) * THREAD_MEMORY;
    let resources = container(spec, &given, &field, u64::from(processes) * per_process, report);
    let scale = match given.autoscaling {
        Some(rules) => autoscale(rules, replicas, spec, &field, report),
        None => Scale::Fixed(replicas),
    };
    Size { scale, processes, threads, resources }
}

pub fn jobs(spec: &Spec, service: &str, report: &mut Report) -> Resources {
    let (given, field) = component(spec, service, "jobs");
    container(spec, &given, &field, PROCESS_MEMORY.into(), report)
}

/// A CPU request, and one figure for memory.
pub fn fixed(cpu: &str, memory: &str) -> Resources {
    let memory = ("memory".to_owned(), memory.to_owned());
    Resources {
        requests: BTreeMap::from([("cpu".to_owned(), cpu.to_owned()), memory.clone()]),
        limits: [memory].into(),
    }
}

/// Lays what the component at `field` gives over a profile's resources.
pub fn merge(mut merged: Resources, given: &Resources, spec: &Spec, field: &Field, report: &mut Report) -> Resources {
    merged.requests.extend(given.requests.clone());
    merged.limits.extend(given.limits.clone());
    for (name, request) in &merged.requests {
        let Some(limit) = merged.limits.get(name) else { continue };
        if quantity::parse(request).ok() > quantity::parse(limit).ok() {
            let place = spec.plane_document.at(field.join("resources.requests").property(name));
            let message = format!("the request of {request} is above the limit of {limit}");
            report.add(Code::Conflict, place, message, "set both, with the limit no lower than the request");
        }
    }
    merged
}

fn component(spec: &Spec, service: &str, name: &str) -> (Component, Field) {
    let given = spec.plane.spec.sizing.services.get(service).and_then(|components| components.get(name));
    (given.cloned().unwrap_or_default(), Field::from("spec.sizing").property(service).property(name))
}

fn container(spec: &Spec, given: &Component, field: &Field, memory: u64, report: &mut Report) -> Resources {
    let mut profile = Resources::default();
    if spec.plane.spec.sizing.profile == Some(Profile::Minimal) {
        profile.requests.insert("cpu".to_owned(), "15m".to_owned());
    }
    let mut resources = merge(profile, &given.resources, spec, field, report);
    // A resource that is named at all is left as it is, so that a default never contradicts it.
    let defaults = fixed("70m", &format!("{}Mi", MASTER_MEMORY + memory));
    for (name, amount) in defaults.requests {
        if !resources.requests.contains_key(&name) && !resources.limits.contains_key(&name) {
            resources.limits.extend(defaults.limits.get(&name).map(|limit| (name.clone(), limit.clone())));
            resources.requests.insert(name, amount);
        }
    }
    resources
}

fn autoscale(rules: Autoscaling, replicas: i32, spec: &Spec, field: &Field, report: &mut Report) -> Scale {
    let at = |path: &str| spec.plane_document.at(field.join(path));
    if rules.target_cpu_utilization.is_none() && rules.target_memory_utilization.is_none() {
        let help = "set `targetCPUUtilization` or `targetMemoryUtilization`";
        report.add(Code::MissingField, at("autoscaling"), "autoscaling has no target", help);
    }
    let (min, max) = (rules.min_replicas.unwrap_or(replicas), rules.max_replicas);
    if min > max {
        let place = at(if rules.min_replicas.is_some() { "autoscaling" } else { "autoscaling.maxReplicas" });
        let help = "raise `maxReplicas`, or set a lower `minReplicas`, which defaults to `replicas`";
        report.add(Code::Conflict, place, format!("the minimum of {min} pods is above the maximum of {max}"), help);
    }
    if rules.min_replicas.is_some() && spec.plane_document.has(field.join("replicas")) {
        report.add(Code::NoEffect, at("replicas"), "the autoscaler sets the number of pods", "remove it");
    }
    Scale::Auto { min, rules }
}
