//! Checks enum fields. Kubernetes' Rust types store them as strings, and so accept any value.

use serde_json::Value;

use crate::kubernetes::object::items;
use crate::syntax::diagnostic;

/// The keys of these maps are chosen by the user. They are skipped, because a key may have the name of an enum field.
const USER_DEFINED_MAPS: [&str; 6] =
    ["metadata", "matchLabels", "nodeSelector", "selector", "options", "volumeAttributes"];

/// Checks all fields inside `value`, which is the value of the field `parent`.
pub fn check(parent: &str, value: &Value) -> Result<(), String> {
    let fields = value.as_object().into_iter().flatten();
    for (key, child) in fields.filter(|(key, _)| !USER_DEFINED_MAPS.contains(&key.as_str())) {
        let choices = allowed_values(parent, key);
        match child.as_str() {
            // Kubernetes treats an empty string as unset.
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

fn allowed_values(parent: &str, key: &str) -> &'static [&'static str] {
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
