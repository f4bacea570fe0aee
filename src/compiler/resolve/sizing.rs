//! How many pods each workload has, and how large they are.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use crate::compiler::parse::Spec;
use crate::model::descriptor::{API, Sidecar, Workload};
use crate::model::{Autoscaling, Budget, Component, Placement, Profile, Resources, Spread, VerticalAutoscaling};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::quantity;

/// The memory of one OpenStack Python process, in MiB, unless the descriptor sets another value.
const PROCESS_MEMORY: u32 = 352;
const THREAD_MEMORY: u64 = 32;
const MASTER_MEMORY: u64 = 16;

#[derive(Debug)]
pub struct Size {
    pub scale: Scale,
    pub processes: u32,
    pub threads: u32,
    pub footprint: Footprint,
    pub spread: Vec<Spread>,
    pub budget: Budget,
    pub vertical: Option<VerticalAutoscaling>,
}

/// The resources that a pod needs, and the nodes that it can run on.
#[derive(Clone, Debug)]
pub struct Footprint {
    pub resources: Resources,
    pub placement: Placement,
}

#[derive(Debug)]
pub enum Scale {
    Fixed(i32),
    Auto { min: i32, rules: Autoscaling },
}

impl Scale {
    pub fn min_replicas(&self) -> i32 {
        match self {
            Self::Fixed(replicas) | Self::Auto { min: replicas, .. } => *replicas,
        }
    }

    pub fn max_replicas(&self) -> i32 {
        match self {
            Self::Fixed(replicas) => *replicas,
            Self::Auto { rules, .. } => rules.max_replicas,
        }
    }
}

pub fn workload(spec: &Spec, outline: &Outline, name: &str, workload: &Workload, report: &mut Report) -> Size {
    let service = &outline.key;
    let (written, field) = component(spec, service, workload.sizing.as_deref().unwrap_or(name));
    // The plane's profile does not apply to the pod count of a service that has its own document.
    let minimal = is_minimal(spec) && outline.is_in_plane();
    let service_replicas =
        spec.plane.spec.services.get(service).and_then(|service_spec| service_spec.replicas).filter(|_| name == API);
    let default_replicas = workload.replicas.unwrap_or(if name == API { 3 } else { 1 });
    let replicas = written.replicas.or(service_replicas).unwrap_or(if minimal { 1 } else { default_replicas });
    refuse_inapplicable_fields(spec, name, workload, &field, report);
    let replicas = if workload.singleton { 1 } else { replicas };
    let forks = workload.wsgi.is_some() || workload.workers.is_some();
    let processes =
        written.processes.or(written.workers).or(workload.processes).unwrap_or(if forks && !minimal { 2 } else { 1 });
    let threads = written.threads.or(workload.threads).unwrap_or(1);

    let per_process =
        u64::from(workload.memory_per_process.unwrap_or(PROCESS_MEMORY)) + u64::from(threads - 1) * THREAD_MEMORY;
    // Workers are forked from a parent process, which uses as much memory as a worker.
    let processes_in_memory = u64::from(processes) + u64::from(workload.workers.is_some() && processes > 1);
    let mut footprint =
        footprint(spec, &written, &workload.resources, &field, processes_in_memory * per_process, report);
    if let Some(nodes) = &workload.nodes {
        footprint.placement = nodes.placement.clone();
    }
    if written.autoscaling.is_some() && written.vertical_autoscaling.is_some() {
        let message = "the two autoscalers would react to each other";
        report.add(
            Code::Conflict,
            spec.plane_document.at(field.clone()),
            message,
            "keep `autoscaling` or `verticalAutoscaling`",
        );
    }
    let scale = match written.autoscaling {
        Some(rules) => autoscale(rules, replicas, spec, &field, report),
        None => Scale::Fixed(replicas),
    };
    refuse_duplicate_constraints(spec, &written.spread_constraints, &field, report);
    let spread = match written.spread_constraints {
        _ if workload.singleton || workload.nodes.is_some() => Vec::new(),
        empty if empty.is_empty() => ["topology.kubernetes.io/zone", "kubernetes.io/hostname"].map(soft_spread).into(),
        constraints => constraints,
    };
    let budget = budget(written.pod_disruption_budget, scale.min_replicas(), spec, &field, report);
    Size { scale, processes, threads, footprint, spread, budget, vertical: written.vertical_autoscaling }
}

/// The schema has already refused these fields, unless an expression in the descriptor decides the workload's type.
fn refuse_inapplicable_fields(spec: &Spec, name: &str, workload: &Workload, field: &Field, report: &mut Report) {
    let cases = [
        (workload.singleton, &["replicas", "spreadConstraints", "autoscaling"][..], "runs exactly one pod"),
        (workload.wsgi.is_none(), &["processes", "threads"], "is not served by uWSGI"),
        (workload.workers.is_none(), &["workers"], "has no workers"),
    ];
    for (_, settings, reason) in cases.into_iter().filter(|(applies, ..)| *applies) {
        for setting in settings.iter().map(|setting| field.join(setting)) {
            if spec.plane_document.has(setting.clone()) {
                let message = format!("with this spec, `{name}` {reason}");
                report.add(Code::Conflict, spec.plane_document.at(setting), message, "remove it");
            }
        }
    }
}

fn refuse_duplicate_constraints(spec: &Spec, constraints: &[Spread], field: &Field, report: &mut Report) {
    let mut seen = BTreeSet::new();
    for (index, constraint) in constraints.iter().enumerate() {
        if !seen.insert((&constraint.topology_key, &constraint.when_unsatisfiable)) {
            let place = spec.plane_document.at(field.join("spreadConstraints").entry(index));
            let message = "an earlier constraint has the same `topologyKey` and `whenUnsatisfiable`";
            report.add(Code::Conflict, place, message, "keep one of the two");
        }
    }
}

pub fn sidecars(spec: &Spec, service: &str, workload: &Workload, report: &mut Report) -> BTreeMap<String, Resources> {
    let sized = |(name, sidecar): (&String, &Sidecar)| {
        let (written, field) = component(spec, service, sidecar.sizing.as_deref().unwrap_or_default());
        (name.clone(), override_resources(sidecar.resources.clone(), &written.resources, spec, &field, report))
    };
    workload.sidecars.iter().map(sized).collect()
}

/// By default, Jobs run on the same nodes as the API.
pub fn jobs(spec: &Spec, service: &str, report: &mut Report) -> Footprint {
    let (mut written, field) = component(spec, service, "jobs");
    written.placement = written.placement.or(&component(spec, service, API).0.placement);
    footprint(spec, &written, &Resources::default(), &field, PROCESS_MEMORY.into(), report)
}

pub fn is_minimal(spec: &Spec) -> bool {
    spec.plane.spec.sizing.profile == Some(Profile::Minimal)
}

/// Resources with a CPU request, and with a memory request that equals the memory limit.
pub fn fixed(cpu: &str, memory: &str) -> Resources {
    let memory = ("memory".to_owned(), memory.to_owned());
    Resources {
        requests: BTreeMap::from([("cpu".to_owned(), cpu.to_owned()), memory.clone()]),
        limits: [memory].into(),
    }
}

/// Overrides a profile's resources with those that the user has written at `field`.
pub fn override_resources(
    mut merged: Resources,
    written: &Resources,
    spec: &Spec,
    field: &Field,
    report: &mut Report,
) -> Resources {
    merged.requests.extend(written.requests.clone());
    merged.limits.extend(written.limits.clone());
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
    let written = spec.plane.spec.sizing.services.get(service).and_then(|components| components.get(name));
    (written.cloned().unwrap_or_default(), Field::from("spec.sizing").property(service).property(name))
}

fn footprint(
    spec: &Spec,
    written: &Component,
    base: &Resources,
    field: &Field,
    memory: u64,
    report: &mut Report,
) -> Footprint {
    let mut profile = base.clone();
    if is_minimal(spec) {
        profile.requests.entry("cpu".to_owned()).or_insert_with(|| "15m".to_owned());
    }
    let mut resources = override_resources(profile, &written.resources, spec, field, report);
    // A resource that has a request or a limit gets no default, so that a default never contradicts that value.
    let defaults = fixed("70m", &format!("{}Mi", MASTER_MEMORY + memory));
    for (name, amount) in defaults.requests {
        if !resources.requests.contains_key(&name) && !resources.limits.contains_key(&name) {
            resources.limits.extend(defaults.limits.get(&name).map(|limit| (name.clone(), limit.clone())));
            resources.requests.insert(name, amount);
        }
    }
    Footprint { resources, placement: written.placement.or(&spec.plane.spec.sizing.placement) }
}

fn soft_spread(key: &str) -> Spread {
    Spread { max_skew: 1, topology_key: key.to_owned(), when_unsatisfiable: "ScheduleAnyway".to_owned() }
}

fn budget(written: Option<Budget>, pods: i32, spec: &Spec, field: &Field, report: &mut Report) -> Budget {
    // A single pod must be evictable. Otherwise it would block every drain of its node.
    let one_if = |applies: bool| applies.then(|| "1".to_owned());
    let Some(budget) = written else {
        return Budget { min_available: one_if(pods > 1), max_unavailable: one_if(pods == 1) };
    };
    let at = |path: &str| spec.plane_document.at(field.join("podDisruptionBudget").join(path));
    // Kubernetes rounds percentages up.
    let count = |text: &str| match text.strip_suffix('%') {
        Some(percent) => (percent.parse::<i32>().unwrap_or(0) * pods + 99) / 100,
        None => text.parse().unwrap_or(0),
    };
    let blocking_field = match (&budget.min_available, &budget.max_unavailable) {
        (Some(available), None) => (count(available) >= pods).then_some("minAvailable"),
        (None, Some(unavailable)) => (count(unavailable) == 0).then_some("maxUnavailable"),
        _ => {
            report.add(
                Code::Conflict,
                at(""),
                "a budget needs exactly one of its two fields",
                "give `minAvailable` or `maxUnavailable`",
            );
            None
        }
    };
    if let Some(name) = blocking_field {
        let message = format!("with a minimum replica count of {pods}, this budget would never allow an eviction");
        report.add(Code::Conflict, at(name), message, "loosen the budget or add replicas, or nodes cannot be drained");
    }
    budget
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
