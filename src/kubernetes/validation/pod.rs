//! The API server's rules for a pod template.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{check_labels_and_annotations, check_port, require};
use crate::kubernetes::object::{self, Object, items, text};
use crate::syntax::scalar::{name, quantity};

pub fn check(object: &Object, template: &Value) -> Result<(), String> {
    let spec = &template["spec"];
    check_labels_and_annotations(&template["metadata"])?;
    let mut selector = object.body["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten();
    let matches = selector.all(|(key, value)| template["metadata"]["labels"][key] == *value);
    require(matches, "`spec.selector` does not match the pod template's labels")?;
    require(!items(&spec["containers"]).is_empty(), "it has no containers")?;
    let always_restarts = spec["restartPolicy"].as_str().is_none_or(|policy| policy == "Always");
    match object.kind() {
        "Job" | "CronJob" => require(!always_restarts, "its `restartPolicy` must be `Never` or `OnFailure`")?,
        _ => require(always_restarts, "its `restartPolicy` must be `Always`")?,
    }

    let volumes = check_volumes(object, spec)?;
    let mut names = BTreeSet::new();
    for container in object.containers() {
        let name = text(&container["name"]);
        require(
            name::is_label(name) && names.insert(name),
            format_args!("the container name `{name}` is invalid or used twice"),
        )?;
        check_container(container, &volumes).map_err(|why| format!("the container `{name}` {why}"))?;
        check_resources(&container["resources"])?;
    }
    check_file_modes(&spec["volumes"])
}

/// Returns the names of the volumes that the containers can mount.
fn check_volumes<'a>(object: &'a Object, pod_spec: &'a Value) -> Result<BTreeSet<&'a str>, String> {
    let claims = items(&object.body["spec"]["volumeClaimTemplates"]);
    let mut names: BTreeSet<_> = claims.iter().map(|claim| text(&claim["metadata"]["name"])).collect();
    for volume in items(&pod_spec["volumes"]) {
        let name = text(&volume["name"]);
        require(
            name::is_label(name) && names.insert(name),
            format_args!("the volume name `{name}` is invalid or used twice"),
        )?;
        let sources = volume.as_object().map_or(0, |fields| fields.len() - 1);
        require(sources <= 1, format_args!("the volume `{name}` has more than one source"))?;
    }
    Ok(names)
}

fn check_file_modes(volumes: &Value) -> Result<(), String> {
    let mut modes = Vec::new();
    object::walk(volumes, &mut |key, value| {
        if let ("mode" | "defaultMode", Some(mode)) = (key, value.as_i64()) {
            modes.push(mode);
        }
    });
    require(modes.iter().all(|mode| (0..=0o777).contains(mode)), "a file mode is above 0777; octal needs its leading 0")
}

/// The caller puts "the container NAME" in front of the error message.
fn check_container(container: &Value, volumes: &BTreeSet<&str>) -> Result<(), String> {
    require(!text(&container["image"]).is_empty(), "has no image")?;
    let mut paths = BTreeSet::new();
    for mount in items(&container["volumeMounts"]) {
        let (volume, path) = (text(&mount["name"]), text(&mount["mountPath"]));
        require(volumes.contains(volume), format_args!("mounts `{volume}`, which is no volume"))?;
        require(paths.insert(path), format_args!("mounts two volumes at `{path}`"))?;
    }
    for variable in items(&container["env"]) {
        let has_both = !text(&variable["value"]).is_empty() && variable["valueFrom"].is_object();
        require(!has_both, format_args!("gives {} both `value` and `valueFrom`", variable["name"]))?;
    }
    for port in items(&container["ports"]) {
        check_port(&port["containerPort"]).map_err(|why| format!("is invalid: {why}"))?;
        let name = text(&port["name"]);
        let is_valid_name = name.is_empty() || name::is_label(name) && name.len() <= 15;
        require(is_valid_name, format_args!("names a port `{name}`, which must be a label of at most 15 characters"))?;
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.get(name) else { continue };
        let handlers =
            ["exec", "grpc", "httpGet", "tcpSocket"].iter().filter(|handler| probe[handler].is_object()).count();
        require(handlers == 1, format_args!("needs one handler in `{name}`; set the others to null"))?;
    }
    Ok(())
}

fn check_resources(resources: &Value) -> Result<(), String> {
    let amount = |value: &Value| quantity::parse(text(value)).map_err(|invalid| invalid.message);
    let entries = |which| resources[which].as_object().into_iter().flatten();
    for (_, value) in entries("requests").chain(entries("limits")) {
        amount(value)?;
    }
    for (name, request) in entries("requests") {
        if let Some(limit) = resources["limits"].get(name) {
            require(amount(request)? <= amount(limit)?, format_args!("the request for {name} is above its limit"))?;
        }
    }
    Ok(())
}
