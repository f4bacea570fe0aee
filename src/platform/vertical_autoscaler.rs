//! The Vertical Pod Autoscaler.

use serde::Serialize;

use super::{Operator, custom_spec};
use crate::kubernetes::labels::StringMap;
use crate::kubernetes::non_empty;
use crate::kubernetes::references::ObjectRef;
use crate::model::VerticalAutoscaling;

pub const OPERATOR: Operator = Operator::new("autoscaling.k8s.io");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VerticalPodAutoscaler<'a> {
    target_ref: ObjectRef,
    update_policy: UpdatePolicy<'a>,
    resource_policy: ResourcePolicy,
}
custom_spec!(VerticalPodAutoscaler<'_>, "autoscaling.k8s.io/v1", "VerticalPodAutoscaler");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct UpdatePolicy<'a> {
    update_mode: &'a str,
    min_replicas: Option<i32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourcePolicy {
    container_policies: [ContainerPolicy; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ContainerPolicy {
    container_name: &'static str,
    min_allowed: Option<StringMap>,
    max_allowed: Option<StringMap>,
}

impl<'a> VerticalPodAutoscaler<'a> {
    pub fn new(deployment: &str, settings: &'a VerticalAutoscaling) -> Self {
        let bounds = ContainerPolicy {
            container_name: "*",
            min_allowed: non_empty(settings.min_allowed.clone()),
            max_allowed: non_empty(settings.max_allowed.clone()),
        };
        Self {
            target_ref: ObjectRef { api_version: "apps/v1", kind: "Deployment", name: deployment.to_owned() },
            update_policy: UpdatePolicy { update_mode: &settings.update_mode, min_replicas: settings.min_replicas },
            resource_policy: ResourcePolicy { container_policies: [bounds] },
        }
    }
}
