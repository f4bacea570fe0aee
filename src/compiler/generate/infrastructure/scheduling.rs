//! Keeps the members of a managed server on different nodes, and running while nodes are drained.

use k8s_openapi::api::core::v1::{Affinity, PodAffinityTerm, PodAntiAffinity, WeightedPodAffinityTerm};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;

use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::resolve::Server;
use crate::kubernetes::labels::{StringMap, selector, string_map};
use crate::model::{AntiAffinity, Resources, Toleration};

/// The disruption budget of the server's pods, which have these labels.
pub fn disruption_budget(name: &str, server: &Server, labels: StringMap) -> Option<ObjectBuilder> {
    let spec = PodDisruptionBudgetSpec {
        selector: Some(selector(labels)),
        max_unavailable: Some(Int(server.max_unavailable?)),
        ..Default::default()
    };
    Some(ObjectBuilder::new(PodDisruptionBudget { metadata: named(name), spec: Some(spec), status: None }))
}

/// The server's pods have its name in `label`.
pub fn anti_affinity(server: &Server, label: &str) -> Option<Affinity> {
    let term = PodAffinityTerm {
        topology_key: "kubernetes.io/hostname".to_owned(),
        label_selector: Some(selector(string_map([(label, server.name.as_str())]))),
        ..Default::default()
    };
    let mut rule = PodAntiAffinity::default();
    match server.anti_affinity {
        AntiAffinity::Required => rule.required_during_scheduling_ignored_during_execution = Some(vec![term]),
        AntiAffinity::Preferred => {
            let weighted = WeightedPodAffinityTerm { weight: 100, pod_affinity_term: term };
            rule.preferred_during_scheduling_ignored_during_execution = Some(vec![weighted]);
        }
        AntiAffinity::Off => return None,
    }
    Some(Affinity { pod_anti_affinity: Some(rule), ..Default::default() })
}

pub fn resources(server: &Server) -> Option<&Resources> {
    let resources = &server.footprint.resources;
    (!resources.requests.is_empty() || !resources.limits.is_empty()).then_some(resources)
}

pub fn tolerations(server: &Server) -> Option<&[Toleration]> {
    let tolerations = &server.footprint.placement.tolerations;
    (!tolerations.is_empty()).then_some(tolerations)
}
