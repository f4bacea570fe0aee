//! The autoscalers of a Deployment.

use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HPAScalingPolicy, HPAScalingRules, HorizontalPodAutoscaler,
    HorizontalPodAutoscalerBehavior, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget, ResourceMetricSource,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde_json::json;

use super::draft::{Draft, named, unless_empty};
use crate::resolve::Scale;
use crate::spec::{ScalingPolicy, ScalingRules, VerticalAutoscaling};

pub fn vertical(deployment: &str, rules: &VerticalAutoscaling) -> Draft {
    let bounds = json!({
        "containerName": "*",
        "minAllowed": unless_empty(rules.min_allowed.clone()),
        "maxAllowed": unless_empty(rules.max_allowed.clone()),
    });
    let spec = json!({
        "targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": deployment},
        "updatePolicy": {"updateMode": rules.update_mode, "minReplicas": rules.min_replicas},
        "resourcePolicy": {"containerPolicies": [bounds]},
    });
    Draft::custom("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", deployment, spec)
}

pub fn horizontal(deployment: &str, scale: &Scale) -> Option<Draft> {
    let Scale::Auto { min, rules } = scale else { return None };
    let targets = [("cpu", rules.target_cpu_utilization), ("memory", rules.target_memory_utilization)];
    let spec = HorizontalPodAutoscalerSpec {
        scale_target_ref: CrossVersionObjectReference {
            api_version: Some("apps/v1".to_owned()),
            kind: "Deployment".to_owned(),
            name: deployment.to_owned(),
        },
        min_replicas: Some(*min),
        max_replicas: rules.max_replicas,
        metrics: Some(targets.into_iter().filter_map(|(resource, percent)| Some(metric(resource, percent?))).collect()),
        behavior: rules.behavior.as_ref().map(|behavior| HorizontalPodAutoscalerBehavior {
            scale_up: behavior.scale_up.as_ref().map(direction),
            scale_down: behavior.scale_down.as_ref().map(direction),
        }),
    };
    Some(Draft::new(HorizontalPodAutoscaler { metadata: named(deployment), spec: Some(spec), status: None }))
}

fn metric(resource: &str, percent: i32) -> MetricSpec {
    let target =
        MetricTarget { type_: "Utilization".to_owned(), average_utilization: Some(percent), ..Default::default() };
    let source = ResourceMetricSource { name: resource.to_owned(), target };
    MetricSpec { type_: "Resource".to_owned(), resource: Some(source), ..Default::default() }
}

fn direction(rules: &ScalingRules) -> HPAScalingRules {
    let policy = |it: &ScalingPolicy| HPAScalingPolicy {
        type_: it.unit.clone(),
        value: it.value,
        period_seconds: it.period_seconds,
    };
    HPAScalingRules {
        stabilization_window_seconds: rules.stabilization_window_seconds,
        select_policy: rules.select_policy.clone(),
        policies: rules.policies.as_ref().map(|policies| policies.iter().map(policy).collect()),
        tolerance: rules.tolerance.clone().map(Quantity),
    }
}
