//! A workload's Deployment or DaemonSet, and what surrounds it: Service, disruption budget, autoscaler and route.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{
    DaemonSet, DaemonSetSpec, DaemonSetUpdateStrategy, Deployment, DeploymentSpec, DeploymentStrategy,
    RollingUpdateDaemonSet, RollingUpdateDeployment,
};
use k8s_openapi::api::core::v1::{
    self as core, PodSpec, PodTemplateSpec, ServicePort, ServiceSpec, TopologySpreadConstraint,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::{self, Int};
use serde_json::json;

use super::draft::{Draft, named, texts, unless_empty};
use super::pod::{COMPONENT, INSTANCE, NAME, PodBuilder, placed};
use super::{access, autoscaler, program};
use crate::descriptor::{API, UpdateStrategy, Workload};
use crate::managed;
use crate::object::Stage;
use crate::resolve::{Plane, Scale, Service, Size};
use crate::spec::{Gateway, Resources, Spread};

struct Parts<'a> {
    service: &'a Service<'a>,
    key: &'a str,
    name: String,
    workload: &'a Workload,
    size: &'a Size,
    sidecars: &'a BTreeMap<String, Resources>,
}

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for ((key, workload), resolved) in service.descriptor.workloads.iter().zip(service.workloads.values()) {
        let (size, sidecars) = (&resolved.size, &resolved.sidecars);
        let parts = Parts { service, key, name: service.workload_name(key), workload, size, sidecars };
        let gateway = if key == API { service.gateway } else { workload.gateway.as_ref() };
        let mut pods = match &workload.nodes {
            Some(nodes) => parts.daemon_set(plane, &nodes.update_strategy),
            None => parts.deployment(plane),
        };
        if plane.settings.runner.is_some() {
            pods.body["metadata"]["annotations"][managed::RELEASE] = json!(service.release);
        }
        let served = [
            Some(pods),
            workload.port.map(|port| parts.service(port)),
            (key == API || (workload.nodes.is_none() && size.scale.fewest() > 1)).then(|| parts.disruption_budget()),
            autoscaler::horizontal(&parts.name, &size.scale),
            size.vertical.as_ref().map(|rules| autoscaler::vertical(&parts.name, rules)),
            gateway.map(|gateway| parts.route(gateway)),
        ];
        drafts.extend(served.into_iter().flatten().map(|draft| draft.stage(Stage::Serve)));
        if !workload.pod.access.is_empty() {
            drafts.extend(access::drafts(&parts.name, &workload.pod.access));
        }
    }
    drafts
}

/// The name of the container that runs the workload's program.
pub fn container_name(service: &Service, workload: &str) -> String {
    let given = service.descriptor.workloads.get(workload).and_then(|workload| workload.container.clone());
    given.unwrap_or_else(|| format!("{}-{workload}", service.folder.name))
}

impl Parts<'_> {
    fn labels(&self) -> BTreeMap<String, String> {
        texts([(NAME, self.service.folder.name.as_str()), (INSTANCE, &self.service.name), (COMPONENT, self.key)])
    }

    /// A Deployment's selector cannot change, so it is CobaltCore's, which names a component only among several.
    fn selector(&self) -> LabelSelector {
        let mut labels = self.labels();
        if self.service.folder.has_one_workload() {
            labels.remove(COMPONENT);
        }
        LabelSelector { match_labels: Some(labels), match_expressions: None }
    }

    fn deployment(&self, plane: &Plane) -> Draft {
        let rolling = RollingUpdateDeployment { max_surge: Some(Int(1)), max_unavailable: Some(Int(0)) };
        let singleton = self.workload.singleton;
        let spec = DeploymentSpec {
            // Flux would reset the autoscaler's number on every apply.
            replicas: if let Scale::Fixed(replicas) = self.size.scale { Some(replicas) } else { None },
            // The old pod's time to stop would otherwise count as a stalled rollout.
            progress_deadline_seconds: self.workload.grace.filter(|_| singleton).map(progress_deadline),
            selector: self.selector(),
            strategy: Some(DeploymentStrategy {
                type_: Some(if singleton { "Recreate" } else { "RollingUpdate" }.to_owned()),
                rolling_update: (!singleton).then_some(rolling),
            }),
            template: self.template(plane),
            ..Default::default()
        };
        Draft::new(Deployment { metadata: named(&self.name), spec: Some(spec), status: None })
    }

    fn daemon_set(&self, plane: &Plane, strategy: &UpdateStrategy) -> Draft {
        let rolling = |most| RollingUpdateDaemonSet { max_unavailable: Some(count(most)), max_surge: None };
        let spec = DaemonSetSpec {
            selector: self.selector(),
            update_strategy: Some(DaemonSetUpdateStrategy {
                type_: Some(strategy.kind.as_deref().unwrap_or("RollingUpdate").to_owned()),
                rolling_update: strategy.max_unavailable.as_deref().map(rolling),
            }),
            template: self.template(plane),
            ..Default::default()
        };
        Draft::new(DaemonSet { metadata: named(&self.name), spec: Some(spec), status: None })
    }

    fn template(&self, plane: &Plane) -> PodTemplateSpec {
        let (workload, size) = (self.workload, self.size);
        let spread = |spread: &Spread| TopologySpreadConstraint {
            topology_key: spread.topology_key.clone(),
            max_skew: spread.max_skew,
            when_unsatisfiable: spread.when_unsatisfiable.clone(),
            label_selector: Some(self.selector()),
            ..Default::default()
        };
        let spec = PodSpec {
            topology_spread_constraints: unless_empty(size.spread.iter().map(spread).collect()),
            termination_grace_period_seconds: Some(workload.grace_seconds().into()),
            ..placed(&size.footprint.placement)
        };
        let mut pod = PodBuilder::new(self.service, &workload.pod)
            .workload(self.key)
            .secret_options(|option| Some(self.service.for_workloads(&option.value.key)))
            .database_passwords()
            .access(plane, &self.name, &workload.pod.access);
        if let Some(variable) = &workload.workers {
            pod.set(variable, &size.processes.to_string());
        }
        let container = program::container(container_name(self.service, self.key), workload, size);
        let mut template = pod.finish(self.labels(), &size.footprint.resources, container, spec);
        let mut sidecars: Vec<_> = workload.sidecars.iter().zip(self.sidecars.values()).collect();
        sidecars.sort_by_key(|((_, sidecar), _)| !sidecar.init);
        for ((name, sidecar), resources) in sidecars {
            let Some(spec) = &mut template.spec else { break };
            let container = spec.containers.first().map(|main| program::sidecar(name, sidecar, resources, main));
            spec.init_containers.get_or_insert_default().extend(container);
        }
        template
    }

    fn service(&self, port: u16) -> Draft {
        let port = i32::from(port);
        let port =
            ServicePort { port, target_port: Some(Int(port)), protocol: Some("TCP".to_owned()), ..Default::default() };
        let spec = ServiceSpec { selector: Some(self.labels()), ports: Some(vec![port]), ..Default::default() };
        Draft::new(core::Service { metadata: named(&self.name), spec: Some(spec), status: None })
    }

    fn disruption_budget(&self) -> Draft {
        let not_a_job = LabelSelectorRequirement {
            key: "batch.kubernetes.io/job-name".to_owned(),
            operator: "DoesNotExist".to_owned(),
            values: None,
        };
        let spec = PodDisruptionBudgetSpec {
            selector: Some(LabelSelector { match_expressions: Some(vec![not_a_job]), ..self.selector() }),
            min_available: self.size.budget.min_available.as_deref().map(count),
            max_unavailable: self.size.budget.max_unavailable.as_deref().map(count),
            ..Default::default()
        };
        Draft::new(PodDisruptionBudget { metadata: named(&self.name), spec: Some(spec), status: None })
    }

    fn route(&self, gateway: &Gateway) -> Draft {
        let spec = json!({
            "parentRefs": [gateway.parent_ref],
            "hostnames": [gateway.hostname],
            "rules": [{
                "matches": [{"path": {"type": "PathPrefix", "value": gateway.path.as_deref().unwrap_or("/")}}],
                "backendRefs": [{"name": self.name, "port": self.workload.port}],
                "timeouts": {"request": self.workload.request_timeout()},
            }],
        });
        let mut draft = Draft::custom("gateway.networking.k8s.io/v1", "HTTPRoute", &self.name, spec);
        draft.body["metadata"]["annotations"] = json!(gateway.annotations);
        draft
    }
}

/// Kubernetes' default of ten minutes, after the grace period.
fn progress_deadline(grace: u32) -> i32 {
    i32::try_from(grace).unwrap_or(i32::MAX).saturating_add(600)
}

/// A number of pods, or a percentage.
fn count(text: &str) -> IntOrString {
    text.parse().map_or_else(|_| IntOrString::String(text.to_owned()), Int)
}
