//! Whether the API server would accept an object of one of its own kinds.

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

/// Checks the metadata of any object, and all of an object whose kind is built into Kubernetes.
pub fn validate(object: &Object) -> Result<(), String> {
    deserialize_strictly::<ObjectMeta>(&object.body["metadata"]).map_err(|why| format!("in its metadata, {why}"))?;
    check(object, true)
}

/// The same for an object that was built from Kubernetes' types, and so has only fields that exist.
pub fn validate_typed(object: &Object) -> Result<(), String> {
    check(object, false)
}

fn check(object: &Object, with_fields: bool) -> Result<(), String> {
    let (name, of_kind) = (object.name(), (object.api_version(), object.kind()));
    let is_name = name::is_word(name, ".:-") && name == name.to_lowercase();
    require(is_name, "its name may hold only a-z, 0-9 and inner dashes or dots")?;
    labels(&object.body["metadata"])?;
    // This comes first, since a complaint about a value's type would quote the value.
    let has_values = object.body.get("data").is_some() || object.body.get("stringData").is_some();
    require(object.kind() != "Secret" || !has_values, "a Secret's values must stay out of git")?;
    macro_rules! any_of {
        ($($kind:ty),+) => {$(
            if of_kind == (<$kind>::API_VERSION, <$kind>::KIND) {
                if with_fields {
                    deserialize_strictly::<$kind>(&object.body)?;
                    choices::check("spec", &object.body["spec"])?;
                }
                return check_rules(object);
            }
        )+};
    }
    any_of!(apps::v1::DaemonSet, apps::v1::Deployment, apps::v1::StatefulSet, batch::v1::CronJob, batch::v1::Job);
    any_of!(core::v1::ConfigMap, core::v1::Namespace, core::v1::Secret, core::v1::Service, core::v1::ServiceAccount);
    any_of!(core::v1::PersistentVolumeClaim, networking::v1::NetworkPolicy, policy::v1::PodDisruptionBudget);
    any_of!(
        rbac::v1::ClusterRoleBinding,
        rbac::v1::Role,
        rbac::v1::RoleBinding,
        autoscaling::v2::HorizontalPodAutoscaler
    );
    Ok(())
}

/// Kubernetes takes `cpu: 2` for `cpu: "2"`, but its Rust types do not.
pub fn quote_quantities(body: &mut Value) {
    let quote = |value: &mut Value| {
        if value.is_number() {
            *value = value.to_string().into();
        }
    };
    object::walk_mut(body, &mut |key, value| match (key, value) {
        ("requests" | "limits", Value::Object(amounts)) => amounts.values_mut().for_each(quote),
        ("sizeLimit", value) => quote(value),
        _ => {}
    });
}

/// The API server's rules that a patch breaks most easily.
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
            let both = spec.get("minAvailable").is_some() && spec.get("maxUnavailable").is_some();
            require(!both, "it has both `minAvailable` and `maxUnavailable`")?;
        }
        "Deployment" => {
            let strategy = &spec["strategy"];
            let is_rolling = strategy["type"] != "Recreate";
            require(is_rolling || strategy["rollingUpdate"].is_null(), "`Recreate` takes no `rollingUpdate`")?;
            let is_none = |field| matches!(&strategy["rollingUpdate"][field], it if *it == 0 || *it == "0%");
            let can_roll = !(is_none("maxSurge") && is_none("maxUnavailable"));
            require(can_roll, "`maxSurge` and `maxUnavailable` cannot both be 0")?;
        }
        "HorizontalPodAutoscaler" => {
            let fewest = spec["minReplicas"].as_i64().unwrap_or(1);
            let is_range = (1..=spec["maxReplicas"].as_i64().unwrap_or(0)).contains(&fewest);
            require(is_range, "`minReplicas` is not between 1 and `maxReplicas`")?;
        }
        "Service" => service::check(spec)?,
        _ => {}
    }
    if matches!(kind, "CronJob" | "DaemonSet" | "Deployment" | "Job" | "StatefulSet") {
        pod::check(object, object.pod_template().ok_or("it has no containers")?)?;
    }
    Ok(())
}

fn labels(metadata: &Value) -> Result<(), String> {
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

/// A port's number, if it is given as one.
fn port(value: &Value) -> Result<(), String> {
    let is_port = value.as_i64().is_none_or(|port| (1..=65535).contains(&port));
    require(is_port, format_args!("the port {value} is not between 1 and 65535"))
}

fn require(holds: bool, otherwise: impl Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_string()) }
}
