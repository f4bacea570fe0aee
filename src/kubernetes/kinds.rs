//! Facts about Kubernetes kinds that can be looked up by the kind's name.

use crate::kubernetes::object::Object;

/// The kinds that users add most often, listed under the API version that a supported cluster serves them at.
pub const COMMON_KINDS: [(&str, &[&str]); 8] = [
    ("v1", &["ConfigMap", "LimitRange", "Namespace", "PersistentVolume", "PersistentVolumeClaim", "Pod"]),
    ("v1", &["ResourceQuota", "Secret", "Service", "ServiceAccount"]),
    ("apps/v1", &["DaemonSet", "Deployment", "StatefulSet"]),
    ("autoscaling/v2", &["HorizontalPodAutoscaler"]),
    ("batch/v1", &["CronJob", "Job"]),
    ("networking.k8s.io/v1", &["Ingress", "NetworkPolicy"]),
    ("policy/v1", &["PodDisruptionBudget"]),
    ("rbac.authorization.k8s.io/v1", &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]),
];

/// The fields that the API server does not allow to change, by group and kind.
pub const IMMUTABLE_FIELDS: [(&str, &str, &[&str]); 9] = [
    ("", "PersistentVolumeClaim", &["spec.storageClassName", "spec.accessModes", "spec.volumeMode", "spec.selector"]),
    ("", "Secret", &["type"]),
    ("", "Service", &["spec.clusterIP"]),
    ("apps", "DaemonSet", &["spec.selector"]),
    ("apps", "Deployment", &["spec.selector"]),
    (
        "apps",
        "StatefulSet",
        &["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"],
    ),
    ("batch", "Job", &["spec.selector", "spec.template", "spec.podFailurePolicy"]),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding", &["roleRef"]),
    ("rbac.authorization.k8s.io", "RoleBinding", &["roleRef"]),
];

const CLUSTER_SCOPED: [&str; 11] = [
    "APIService",
    "CSIDriver",
    "CustomResourceDefinition",
    "GatewayClass",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "PersistentVolume",
    "PriorityClass",
    "StorageClass",
    "ValidatingWebhookConfiguration",
];

/// Whether kustomize has the schema of this API group, and therefore knows the merge keys of its lists.
pub fn is_built_in(api_version: &str) -> bool {
    let group = group_of(api_version);
    !group.contains('.')
        || group.ends_with(".k8s.io") && !["autoscaling.k8s.io", "gateway.networking.k8s.io"].contains(&group)
}

pub fn is_cluster_scoped(kind: &str) -> bool {
    CLUSTER_SCOPED.contains(&kind) || kind.strip_prefix("Cluster").is_some_and(|rest| !rest.is_empty())
}

/// The maximum length of the object's name.
pub fn name_limit(object: &Object) -> usize {
    match (object.api_version(), object.kind()) {
        // The names of a CronJob's Jobs are eleven characters longer than its own.
        ("batch/v1", "CronJob") => 52,
        // A StatefulSet's pods get a label that contains its name and a hash.
        ("apps/v1", "StatefulSet") => 52,
        ("v1", "Service") => 63,
        _ => 253,
    }
}

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
