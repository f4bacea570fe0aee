//! How many pods each workload has, and how large they are.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use crate::compiler::parse::Spec;
use crate::model::descriptor::{API, Sidecar, Workload};
use crate::model::{Autoscaling, Budget, Component, Placement, Profile, Resources, Spread, VerticalAutoscaling};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::quantity;

/// What a Python process of OpenStack takes, in MiB, unless its descriptor says otherwise.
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

/// What a pod takes from a node, and which nodes it can run on.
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

pub fn workload(spec: &Spec, outline: &Outline, name: &str, workload: &Workload, report: &mut Report) -> Size {
    let service = &outline.key;
    let (given, field) = component(spec, service, workload.sizing.as_deref().unwrap_or(name));
    // A document of its own says how many pods it wants, whatever the plane's profile.
    let minimal = is_minimal(spec) && outline.is_in_plane();
    let older = spec.plane.spec.services.get(service).and_then(|it| it.replicas).filter(|_| name == API);
    let standard = workload.replicas.unwrap_or(if name == API { 3 } else { 1 });
    let replicas = given.replicas.or(older).unwrap_or(if minimal { 1 } else { standard });
    // The schema has refused these already, unless an expression decides what the workload is.
    let unused = [
        (workload.singleton, &["replicas", "spreadConstraints", "autoscaling"][..], "runs exactly one pod"),
        (workload.wsgi.is_none(), &["processes", "threads"], "is not served by uWSGI"),
        (workload.workers.is_none(), &["workers"], "has no workers"),
    ];
    for (_, fields, why) in unused.into_iter().filter(|(applies, ..)| *applies) {
        for given in fields.iter().map(|name| field.join(name)).filter(|given| spec.plane_document.has(given.clone())) {
            report.add(
                Code::Conflict,
                spec.plane_document.at(given),
                format!("with this spec, `{name}` {why}"),
                "remove it",
            );
        }
    }
    let replicas = if workload.singleton { 1 } else { replicas };
    let forks = workload.wsgi.is_some() || workload.workers.is_some();
    let processes =
        given.processes.or(given.workers).or(workload.processes).unwrap_or(if forks && !minimal { 2 } else { 1 });
    let threads = given.threads.or(workload.threads).unwrap_or(1);

    let per_process =
        u64::from(workload.memory_per_process.unwrap_or(PROCESS_MEMORY)) + u64::from(threads - 1) * THREAD_MEMORY;
    // Workers are forked from a parent that has loaded as much as they have.
    let loaded = u64::from(processes) + u64::from(workload.workers.is_some() && processes > 1);
    let mut footprint = footprint(spec, &given, &workload.resources, &field, loaded * per_process, report);
    if let Some(nodes) = &workload.nodes {
        footprint.placement = nodes.placement.clone();
    }
    if given.autoscaling.is_some() && given.vertical_autoscaling.is_some() {
        let message = "the two autoscalers would react to each other";
        report.add(
            Code::Conflict,
            spec.plane_document.at(field.clone()),
            message,
            "keep `autoscaling` or `verticalAutoscaling`",
        );
    }
    let scale = match given.autoscaling {
        Some(rules) => autoscale(rules, replicas, spec, &field, report),
        None => Scale::Fixed(replicas),
    };
    let mut constraints = BTreeSet::new();
    for (index, it) in given.spread_constraints.iter().enumerate() {
        if !constraints.insert((&it.topology_key, &it.when_unsatisfiable)) {
            let place = spec.plane_document.at(field.join("spreadConstraints").entry(index));
            let message = "an earlier constraint has the same `topologyKey` and `whenUnsatisfiable`";
            report.add(Code::Conflict, place, message, "keep one of the two");
        }
    }
    let spread = match given.spread_constraints {
        _ if workload.singleton || workload.nodes.is_some() => Vec::new(),
        none if none.is_empty() => ["topology.kubernetes.io/zone", "kubernetes.io/hostname"].map(soft_spread).into(),
        given => given,
    };
    let budget = budget(given.pod_disruption_budget, scale.fewest(), spec, &field, report);
    Size { scale, processes, threads, footprint, spread, budget, vertical: given.vertical_autoscaling }
}

pub fn sidecars(spec: &Spec, service: &str, workload: &Workload, report: &mut Report) -> BTreeMap<String, Resources> {
    let sized = |(name, sidecar): (&String, &Sidecar)| {
        let (given, field) = component(spec, service, sidecar.sizing.as_deref().unwrap_or_default());
        (name.clone(), override_resources(sidecar.resources.clone(), &given.resources, spec, &field, report))
    };
    workload.sidecars.iter().map(sized).collect()
}

/// Jobs run on the nodes that the API does.
pub fn jobs(spec: &Spec, service: &str, report: &mut Report) -> Footprint {
    let (mut given, field) = component(spec, service, "jobs");
    given.placement = given.placement.or(&component(spec, service, API).0.placement);
    footprint(spec, &given, &Resources::default(), &field, PROCESS_MEMORY.into(), report)
}

pub fn is_minimal(spec: &Spec) -> bool {
    spec.plane.spec.sizing.profile == Some(Profile::Minimal)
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
pub fn override_resources(
    mut merged: Resources,
    given: &Resources,
    spec: &Spec,
    field: &Field,
    report: &mut Report,
) -> Resources {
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

fn footprint(
    spec: &Spec,
    given: &Component,
    base: &Resources,
    field: &Field,
    memory: u64,
    report: &mut Report,
) -> Footprint {
    let mut profile = base.clone();
    if is_minimal(spec) {
        profile.requests.entry("cpu".to_owned()).or_insert_with(|| "15m".to_owned());
    }
    let mut resources = override_resources(profile, &given.resources, spec, field, report);
    // A resource that is named at all is left as it is, so that a default never contradicts it.
    let defaults = fixed("70m", &format!("{}Mi", MASTER_MEMORY + memory));
    for (name, amount) in defaults.requests {
        if !resources.requests.contains_key(&name) && !resources.limits.contains_key(&name) {
            resources.limits.extend(defaults.limits.get(&name).map(|limit| (name.clone(), limit.clone())));
            resources.requests.insert(name, amount);
        }
    }
    Footprint { resources, placement: given.placement.or(&spec.plane.spec.sizing.placement) }
}

fn soft_spread(key: &str) -> Spread {
    Spread { max_skew: 1, topology_key: key.to_owned(), when_unsatisfiable: "ScheduleAnyway".to_owned() }
}

fn budget(given: Option<Budget>, pods: i32, spec: &Spec, field: &Field, report: &mut Report) -> Budget {
    // A lone pod must be evictable, or it would block every drain of its node.
    let one = |applies: bool| applies.then(|| "1".to_owned());
    let Some(budget) = given else { return Budget { min_available: one(pods > 1), max_unavailable: one(pods == 1) } };
    let at = |path: &str| spec.plane_document.at(field.join("podDisruptionBudget").join(path));
    // Kubernetes rounds percentages up.
    let count = |text: &str| match text.strip_suffix('%') {
        Some(percent) => (percent.parse::<i32>().unwrap_or(0) * pods + 99) / 100,
        None => text.parse().unwrap_or(0),
    };
    let blocking = match (&budget.min_available, &budget.max_unavailable) {
        (Some(least), None) => (count(least) >= pods).then_some("minAvailable"),
        (None, Some(most)) => (count(most) == 0).then_some("maxUnavailable"),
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
    if let Some(name) = blocking {
        let message = format!("with {pods} as the fewest pods, none could ever be evicted");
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
