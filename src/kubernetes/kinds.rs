//! What is known of a kind from its name.

use crate::object::Object;

/// The kinds that users add most, by the API version that a cluster for forgec serves.
const API_VERSIONS: [(&str, &[&str]); 12] = [
    ("v1", &["ConfigMap", "LimitRange", "Namespace", "PersistentVolume", "PersistentVolumeClaim", "Pod"]),
    ("v1", &["ResourceQuota", "Secret", "Service", "ServiceAccount"]),
    ("apps/v1", &["DaemonSet", "Deployment", "StatefulSet"]),
    ("autoscaling/v2", &["HorizontalPodAutoscaler"]),
    ("batch/v1", &["CronJob", "Job"]),
    ("cert-manager.io/v1", &["Certificate", "ClusterIssuer", "Issuer"]),
    ("external-secrets.io/v1", &["ClusterSecretStore", "ExternalSecret", "SecretStore"]),
    ("gateway.networking.k8s.io/v1", &["Gateway", "HTTPRoute"]),
    ("monitoring.coreos.com/v1", &["PodMonitor", "PrometheusRule", "ServiceMonitor"]),
    ("networking.k8s.io/v1", &["Ingress", "NetworkPolicy"]),
    ("policy/v1", &["PodDisruptionBudget"]),
    ("rbac.authorization.k8s.io/v1", &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]),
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

/// The API version that is meant, if `kind` is known and cannot be in this group. An operator's group may have any kind.
pub fn corrected_api_version(api_version: &str, kind: &str) -> Option<&'static str> {
    let (right, _) = API_VERSIONS.iter().find(|(_, kinds)| kinds.contains(&kind))?;
    let (group, right_group) = (group_of(api_version), group_of(right));
    let is_misspelt = strsim::osa_distance(group, right_group) <= 2;
    let is_kubernetes_own = !group.contains('.') || group.ends_with(".k8s.io");
    let is_withdrawn = group == right_group && is_built_in(right) && api_version.contains("beta");
    (is_withdrawn || group != right_group && (is_kubernetes_own || is_misspelt)).then_some(right)
}

/// The kind that is meant, if this API version has one that is spelled almost like `kind`.
pub fn corrected_kind(api_version: &str, kind: &str) -> Option<&'static str> {
    let kinds = API_VERSIONS.iter().filter(|(known, _)| *known == api_version).flat_map(|(_, kinds)| *kinds);
    kinds
        .copied()
        .find(|known| *known != kind && strsim::osa_distance(&known.to_lowercase(), &kind.to_lowercase()) <= 1)
}

pub fn is_known_to_be_namespaced(api_version: &str, kind: &str) -> bool {
    !is_cluster_scoped(kind) && API_VERSIONS.iter().any(|(known, kinds)| *known == api_version && kinds.contains(&kind))
}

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

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
