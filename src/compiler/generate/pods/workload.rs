//! A workload's Deployment or DaemonSet, with its PodDisruptionBudget and its autoscalers.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{
    DaemonSet, DaemonSetSpec, DaemonSetUpdateStrategy, Deployment, DeploymentSpec, DeploymentStrategy,
    RollingUpdateDaemonSet, RollingUpdateDeployment,
};
use k8s_openapi::api::core::v1::{PodSpec, PodTemplateSpec, TopologySpreadConstraint};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::{self, Int};

use super::template::PodBuilder;
use super::{audit, autoscaler, endpoints, parts, program, proxy};
use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::generate::plan::{Controller, ServicePlan};
use crate::compiler::generate::{access, config};
use crate::compiler::resolve::{Plane, Scale, Service, Size};
use crate::kubernetes::labels::{COMPONENT, INSTANCE, NAME, StringMap, requirement, selector, string_map};
use crate::kubernetes::non_empty;
use crate::kubernetes::object::Stage;
use crate::model::descriptor::{API, UpdateStrategy, Workload};
use crate::model::{Resources, Spread, managed};
use crate::platform::traefik::{self, Proxy};
use crate::platform::vertical_autoscaler::VerticalPodAutoscaler;

struct WorkloadBuilder<'a> {
    service: &'a Service<'a>,
    key: &'a str,
    name: String,
    workload: &'a Workload,
    size: &'a Size,
    sidecars: &'a BTreeMap<String, Resources>,
    proxy: Proxy,
}

pub fn add_all(plan: &mut ServicePlan) {
    let (plane, service) = (plan.plane, plan.service);
    for (key, workload) in &service.descriptor.workloads {
        let (sized, name) = (&service.sizing.workloads[key], service.workload_name(key));
        let (size, sidecars, proxy) = (&sized.size, &sized.sidecars, proxy::of_workload(plane, service, key, workload));
        let builder = WorkloadBuilder { service, key, name, workload, size, sidecars, proxy };
        plan.controllers.push(match &workload.nodes {
            Some(nodes) => builder.daemon_set(plane, &nodes.update_strategy),
            None => builder.deployment(plane),
        });
        let endpoints = endpoints::objects(plane, service, key, builder.labels());
        plan.add(builder.related_objects().into_iter().chain(endpoints).map(|object| object.stage(Stage::Serve)));
        if !builder.proxy.is_empty() {
            plan.add(config::mounted_config_map(&proxy::config_map_name(&builder.name), proxy::files(&builder.proxy)));
        }
        if audit::is_used(plane, service, key, workload) {
            plan.add(audit::config_map(service));
        }
        if !workload.pod.access.is_empty() {
            plan.add(access::service_account(&builder.name, &workload.pod.access));
        }
    }
}

/// The name of the container that runs the workload's program.
pub fn container_name(service: &Service, workload: &str) -> String {
    let custom_name = service.descriptor.workloads.get(workload).and_then(|workload| workload.container.clone());
    custom_name.unwrap_or_else(|| format!("{}-{workload}", service.folder.name))
}

impl WorkloadBuilder<'_> {
    /// The objects that are applied along with the pods.
    fn related_objects(&self) -> Vec<ObjectBuilder> {
        let (name, size) = (&self.name, self.size);
        let mut objects = Vec::new();
        if self.key == API || (self.workload.nodes.is_none() && size.scale.min_replicas() > 1) {
            objects.push(self.disruption_budget());
        }
        objects.extend(autoscaler::horizontal(name, &size.scale));
        if let Some(settings) = &size.vertical {
            objects.push(ObjectBuilder::custom(name, VerticalPodAutoscaler::new(name, settings)));
        }
        objects
    }

    /// The runner reads the workload's release from an annotation.
    fn metadata(&self, plane: &Plane) -> ObjectMeta {
        let release = self.service.software.release.to_string();
        let annotations = plane.settings.runner.is_some().then(|| string_map([(managed::RELEASE, release.as_str())]));
        ObjectMeta { annotations, ..named(&self.name) }
    }

    fn labels(&self) -> StringMap {
        string_map([(NAME, self.service.folder.name.as_str()), (INSTANCE, &self.service.name), (COMPONENT, self.key)])
    }

    /// A Deployment's selector cannot change, so this matches CobaltCore's selector. That includes the component label
    /// only if the service has several workloads.
    fn selector(&self) -> LabelSelector {
        let mut labels = self.labels();
        if self.service.folder.has_one_workload() {
            labels.remove(COMPONENT);
        }
        selector(labels)
    }

    fn deployment(&self, plane: &Plane) -> Controller {
        let rolling = RollingUpdateDeployment { max_surge: Some(Int(1)), max_unavailable: Some(Int(0)) };
        let singleton = self.workload.singleton;
        let spec = DeploymentSpec {
            // With an autoscaler, `replicas` is left out. Otherwise Flux would reset it on every apply.
            replicas: if let Scale::Fixed(replicas) = self.size.scale { Some(replicas) } else { None },
            // Without a longer deadline, the time that the old pod takes to stop would count as a stalled rollout.
            progress_deadline_seconds: self.workload.grace.filter(|_| singleton).map(progress_deadline),
            selector: self.selector(),
            strategy: Some(DeploymentStrategy {
                type_: Some(if singleton { "Recreate" } else { "RollingUpdate" }.to_owned()),
                rolling_update: (!singleton).then_some(rolling),
            }),
            template: self.template(plane),
            ..Default::default()
        };
        Controller::Deployment(
            Stage::Serve,
            Deployment { metadata: self.metadata(plane), spec: Some(spec), status: None }.into(),
        )
    }

    fn daemon_set(&self, plane: &Plane, strategy: &UpdateStrategy) -> Controller {
        let rolling = |max_unavailable| RollingUpdateDaemonSet {
            max_unavailable: Some(count_or_percent(max_unavailable)),
            max_surge: None,
        };
        let spec = DaemonSetSpec {
            selector: self.selector(),
            update_strategy: Some(DaemonSetUpdateStrategy {
                type_: Some(strategy.kind.as_deref().unwrap_or("RollingUpdate").to_owned()),
                rolling_update: strategy.max_unavailable.as_deref().map(rolling),
            }),
            template: self.template(plane),
            ..Default::default()
        };
        Controller::DaemonSet(DaemonSet { metadata: self.metadata(plane), spec: Some(spec), status: None }.into())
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
            topology_spread_constraints: non_empty(size.spread.iter().map(spread).collect()),
            ..parts::placed(&size.footprint.placement)
        };
        let mut pod = PodBuilder::new(self.service, &workload.pod)
            .workload(self.key)
            .secret_options(|option| Some(self.service.key_for_workloads(&option.value.key)))
            .database_passwords()
            .access(plane, &self.name, &workload.pod.access);
        pod.grace_seconds = Some(workload.grace_seconds());
        if let Some(variable) = &workload.workers {
            pod.set(variable, &size.processes.to_string());
        }
        let is_audited = audit::is_used(plane, self.service, self.key, workload);
        if is_audited {
            audit::add_to(&mut pod, self.service, workload);
        }
        let serving = program::Serving {
            address: if self.proxy.has_metrics { traefik::BACKEND.to_owned() } else { workload.address() },
            wsgi_file: is_audited.then(audit::wsgi_file),
            logs_json: plane.settings.logs.json,
        };
        let container = program::container(container_name(self.service, self.key), workload, size, &serving);
        let mut template = pod.build(self.labels(), &size.footprint.resources, container, spec);
        if let Some(spec) = &mut template.spec {
            self.add_sidecars(spec);
            if !self.proxy.is_empty() {
                let probed_port = self.proxy.needs_certificate.then_some(traefik::TLS_PORT);
                proxy::add_to(spec, plane, &self.name, &self.proxy, probed_port);
            }
        }
        template
    }

    /// Ordinary init containers come first, and then the sidecars that keep running.
    fn add_sidecars(&self, spec: &mut PodSpec) {
        let mut sidecars: Vec<_> = self.workload.sidecars.iter().zip(self.sidecars.values()).collect();
        sidecars.sort_by_key(|((_, sidecar), _)| !sidecar.init);
        for ((name, sidecar), resources) in sidecars {
            let container = spec.containers.first().map(|main| program::sidecar(name, sidecar, resources, main));
            spec.init_containers.get_or_insert_default().extend(container);
        }
    }

    fn disruption_budget(&self) -> ObjectBuilder {
        let not_a_job = requirement("batch.kubernetes.io/job-name", "DoesNotExist");
        let spec = PodDisruptionBudgetSpec {
            selector: Some(LabelSelector { match_expressions: Some(vec![not_a_job]), ..self.selector() }),
            min_available: self.size.budget.min_available.as_deref().map(count_or_percent),
            max_unavailable: self.size.budget.max_unavailable.as_deref().map(count_or_percent),
            ..Default::default()
        };
        ObjectBuilder::new(PodDisruptionBudget { metadata: named(&self.name), spec: Some(spec), status: None })
    }
}

/// The grace period plus Kubernetes' default deadline of ten minutes.
fn progress_deadline(grace: u32) -> i32 {
    i32::try_from(grace).unwrap_or(i32::MAX).saturating_add(600)
}

/// A number of pods, or a percentage.
fn count_or_percent(text: &str) -> IntOrString {
    text.parse().map_or_else(|_| IntOrString::String(text.to_owned()), Int)
}
