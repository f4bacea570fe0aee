//! The HorizontalPodAutoscaler of a Deployment.

use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HPAScalingPolicy, HPAScalingRules, HorizontalPodAutoscaler,
    HorizontalPodAutoscalerBehavior, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget, ResourceMetricSource,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::resolve::Scale;
use crate::model::{ScalingPolicy, ScalingRules};

pub fn horizontal(deployment: &str, scale: &Scale) -> Option<ObjectBuilder> {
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
            scale_up: behavior.scale_up.as_ref().map(scaling_rules),
            scale_down: behavior.scale_down.as_ref().map(scaling_rules),
        }),
    };
    Some(ObjectBuilder::new(HorizontalPodAutoscaler { metadata: named(deployment), spec: Some(spec), status: None }))
}

fn metric(resource: &str, percent: i32) -> MetricSpec {
    let target =
        MetricTarget { type_: "Utilization".to_owned(), average_utilization: Some(percent), ..Default::default() };
    let source = ResourceMetricSource { name: resource.to_owned(), target };
    MetricSpec { type_: "Resource".to_owned(), resource: Some(source), ..Default::default() }
}

fn scaling_rules(rules: &ScalingRules) -> HPAScalingRules {
    let policy = |policy: &ScalingPolicy| HPAScalingPolicy {
        type_: policy.unit.clone(),
        value: policy.value,
        period_seconds: policy.period_seconds,
    };
    HPAScalingRules {
        stabilization_window_seconds: rules.stabilization_window_seconds,
        select_policy: rules.select_policy.clone(),
        policies: rules.policies.as_ref().map(|policies| policies.iter().map(policy).collect()),
        tolerance: rules.tolerance.clone().map(Quantity),
    }
}
