//! What is known of a kind from its name.

use crate::kubernetes::object::Object;

/// The kinds that users add most, by the API version that a cluster for forgec serves.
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

/// By group and kind, the fields that the API server lets nobody change.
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

/// Whether kustomize knows the group's schema, and so how the items of its lists are told apart.
pub fn is_built_in(api_version: &str) -> bool {
    let group = group_of(api_version);
    !group.contains('.')
        || group.ends_with(".k8s.io") && !["autoscaling.k8s.io", "gateway.networking.k8s.io"].contains(&group)
}

pub fn is_cluster_scoped(kind: &str) -> bool {
    CLUSTER_SCOPED.contains(&kind) || kind.strip_prefix("Cluster").is_some_and(|rest| !rest.is_empty())
}

/// The most characters that the object's name may have.
pub fn name_limit(object: &Object) -> usize {
    match (object.api_version(), object.kind()) {
        // Its Jobs' names have eleven more characters.
        ("batch/v1", "CronJob") => 52,
        // Its pods get a label with its name and a hash.
        ("apps/v1", "StatefulSet") => 52,
        ("v1", "Service") => 63,
        _ => 253,
    }
}

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
