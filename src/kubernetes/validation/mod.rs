//! Checks whether the API server would accept an object of a built-in kind.

mod choices;
mod pod;
mod service;

use std::fmt::Display;

use k8s_openapi::Resource;
use k8s_openapi::api::{apps, autoscaling, batch, core, networking, policy, rbac};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use crate::kubernetes::deserialize_strictly;
use crate::kubernetes::object::{self, Object, text};
use crate::syntax::scalar::{cron, name};

/// Checks the object's metadata. If its kind is built into Kubernetes, the rest of the object is checked too.
pub fn validate(object: &Object) -> Result<(), String> {
    deserialize_strictly::<ObjectMeta>(&object.body["metadata"]).map_err(|why| format!("in its metadata, {why}"))?;
    check(object, true)
}

/// Like [`validate`], for an object that was built from Kubernetes' Rust types. Its fields are known to exist, so they
/// are not checked.
pub fn validate_typed(object: &Object) -> Result<(), String> {
    check(object, false)
}

fn check(object: &Object, check_fields: bool) -> Result<(), String> {
    let (name, version_and_kind) = (object.name(), (object.api_version(), object.kind()));
    let inner_characters = if object.group_version().0 == rbac::v1::Role::GROUP { ".:-" } else { ".-" };
    let is_valid_name = name::is_word(name, inner_characters) && name == name.to_lowercase();
    require(is_valid_name, "its name may hold only a-z, 0-9 and inner dashes or dots")?;
    check_labels_and_annotations(&object.body["metadata"])?;
    // This check comes before the type checks, because a type error would quote the secret value.
    let has_values = object.body.get("data").is_some() || object.body.get("stringData").is_some();
    require(object.kind() != "Secret" || !has_values, "a Secret's values must stay out of git")?;
    macro_rules! check_kinds {
        ($($kind:ty),+) => {$(
            if version_and_kind == (<$kind>::API_VERSION, <$kind>::KIND) {
                if check_fields {
                    deserialize_strictly::<$kind>(&object.body)?;
                    choices::check("spec", &object.body["spec"])?;
                }
                return check_rules(object);
            }
        )+};
    }
    check_kinds!(apps::v1::DaemonSet, apps::v1::Deployment, apps::v1::StatefulSet, batch::v1::CronJob, batch::v1::Job);
    check_kinds!(
        core::v1::ConfigMap,
        core::v1::Namespace,
        core::v1::Secret,
        core::v1::Service,
        core::v1::ServiceAccount
    );
    check_kinds!(core::v1::PersistentVolumeClaim, networking::v1::NetworkPolicy, policy::v1::PodDisruptionBudget);
    check_kinds!(
        networking::v1::Ingress,
        rbac::v1::ClusterRole,
        rbac::v1::ClusterRoleBinding,
        rbac::v1::Role,
        rbac::v1::RoleBinding,
        autoscaling::v2::HorizontalPodAutoscaler
    );
    Ok(())
}

/// Turns numeric quantities into strings. Kubernetes accepts `cpu: 2` for `cpu: "2"`, but its Rust types do not.
pub fn quote_quantities(body: &mut Value) {
    let quote = |value: &mut Value| {
        if value.is_number() {
            *value = value.to_string().into();
        }
    };
    object::walk_mut(body, &mut |key, value| match (key, value) {
        ("requests" | "limits", Value::Object(amounts)) => {
            for amount in amounts.values_mut() {
                quote(amount);
            }
        }
        ("sizeLimit", value) => quote(value),
        _ => {}
    });
}

/// Checks the API server's rules that a patch is most likely to break.
fn check_rules(object: &Object) -> Result<(), String> {
    let (kind, spec) = (object.kind(), &object.body["spec"]);
    let needs_spec = !matches!(kind, "ConfigMap" | "Namespace" | "Secret" | "ServiceAccount") && !kind.contains("Role");
    require(!needs_spec || spec.is_object(), "`spec` is required")?;
    require(spec["replicas"].as_i64().is_none_or(|replicas| replicas >= 0), "`spec.replicas` is negative")?;
    match kind {
        "Job" => {
            let has_ttl = !spec["ttlSecondsAfterFinished"].is_null();
            require(!has_ttl, "with `ttlSecondsAfterFinished`, Flux would run it again each time that it is deleted")?;
        }
        "CronJob" => cron::parse(text(&spec["schedule"])).map(drop).map_err(|invalid| invalid.message)?,
        "PodDisruptionBudget" => {
            let has_both = spec.get("minAvailable").is_some() && spec.get("maxUnavailable").is_some();
            require(!has_both, "it has both `minAvailable` and `maxUnavailable`")?;
        }
        "Deployment" => {
            let strategy = &spec["strategy"];
            let is_rolling = strategy["type"] != "Recreate";
            require(is_rolling || strategy["rollingUpdate"].is_null(), "`Recreate` takes no `rollingUpdate`")?;
            let rolling = &strategy["rollingUpdate"];
            let is_zero = |amount: &Value| *amount == 0 || *amount == "0%";
            let can_roll = !(is_zero(&rolling["maxSurge"]) && is_zero(&rolling["maxUnavailable"]));
            require(can_roll, "`maxSurge` and `maxUnavailable` cannot both be 0")?;
        }
        "HorizontalPodAutoscaler" => {
            let min_replicas = spec["minReplicas"].as_i64().unwrap_or(1);
            let is_in_range = (1..=spec["maxReplicas"].as_i64().unwrap_or(0)).contains(&min_replicas);
            require(is_in_range, "`minReplicas` is not between 1 and `maxReplicas`")?;
        }
        "Service" => service::check(spec)?,
        _ => {}
    }
    if matches!(kind, "CronJob" | "DaemonSet" | "Deployment" | "Job" | "StatefulSet") {
        pod::check(object, object.pod_template().ok_or("it has no containers")?)?;
    }
    Ok(())
}

fn check_labels_and_annotations(metadata: &Value) -> Result<(), String> {
    let entries = |which| metadata[which].as_object().into_iter().flatten();
    for (key, _) in entries("labels").chain(entries("annotations")) {
        require(name::is_qualified(key), format_args!("{key:?} cannot be the key of a label or annotation"))?;
        require(
            !name::breaks_kustomize(key),
            format_args!("kustomize cannot build a label or annotation named {key:?}"),
        )?;
    }
    entries("labels").try_for_each(|(_, value)| {
        require(name::is_label_value(text(value)), format_args!("{value} cannot be a label's value"))
    })
}

/// Checks the range of a port number. A named port always passes.
fn check_port(value: &Value) -> Result<(), String> {
    let is_in_range = value.as_i64().is_none_or(|port| (1..=65535).contains(&port));
    require(is_in_range, format_args!("the port {value} is not between 1 and 65535"))
}

fn require(condition: bool, message: impl Display) -> Result<(), String> {
    if condition { Ok(()) } else { Err(message.to_string()) }
}
