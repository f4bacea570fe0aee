//! The fields that take one of a few words, which Kubernetes' Rust types hold as any text.

use serde_json::Value;

use crate::kubernetes::object::items;
use crate::syntax::diagnostic;

/// Maps whose keys are the user's, and so may be named like a field.
const FREE: [&str; 6] = ["metadata", "matchLabels", "nodeSelector", "selector", "options", "volumeAttributes"];

/// Checks everything below `value`, which the field `parent` holds.
pub fn check(parent: &str, value: &Value) -> Result<(), String> {
    for (key, child) in value.as_object().into_iter().flatten().filter(|(key, _)| !FREE.contains(&key.as_str())) {
        let choices = of(parent, key);
        match child.as_str() {
            // Kubernetes takes an empty text for no value.
            Some(word) if !choices.is_empty() && !word.is_empty() && !choices.contains(&word) => {
                return Err(format!(
                    "`{key}` cannot be {child}; {}",
                    diagnostic::suggest(word, choices.iter().copied())
                ));
            }
            _ => check(key, child)?,
        }
    }
    items(value).iter().try_for_each(|item| check(parent, item))
}

fn of(parent: &str, key: &str) -> &'static [&'static str] {
    match (parent, key) {
        ("spec", "type") => &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
        ("strategy", "type") => &["RollingUpdate", "Recreate"],
        ("updateStrategy", "type") => &["RollingUpdate", "OnDelete"],
        ("seccompProfile" | "appArmorProfile", "type") => &["RuntimeDefault", "Localhost", "Unconfined"],
        ("tolerations", "effect") => &["NoSchedule", "PreferNoSchedule", "NoExecute"],
        ("tolerations", "operator") => &["Equal", "Exists", "Lt", "Gt"],
        ("matchExpressions", "operator") => &["In", "NotIn", "Exists", "DoesNotExist", "Lt", "Gt"],
        ("ports", "protocol") => &["TCP", "UDP", "SCTP"],
        ("httpGet", "scheme") => &["HTTP", "HTTPS"],
        (_, "concurrencyPolicy") => &["Allow", "Forbid", "Replace"],
        (_, "dnsPolicy") => &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"],
        (_, "externalTrafficPolicy" | "internalTrafficPolicy") => &["Cluster", "Local"],
        (_, "fsGroupChangePolicy") => &["Always", "OnRootMismatch"],
        (_, "imagePullPolicy") => &["Always", "IfNotPresent", "Never"],
        (_, "mountPropagation") => &["None", "HostToContainer", "Bidirectional"],
        (_, "podManagementPolicy") => &["OrderedReady", "Parallel"],
        (_, "restartPolicy") => &["Always", "OnFailure", "Never"],
        (_, "sessionAffinity") => &["None", "ClientIP"],
        (_, "terminationMessagePolicy") => &["File", "FallbackToLogsOnError"],
        (_, "unhealthyPodEvictionPolicy") => &["IfHealthyBudget", "AlwaysAllow"],
        (_, "whenUnsatisfiable") => &["DoNotSchedule", "ScheduleAnyway"],
        _ => &[],
    }
}
