//! The API server's rules for a pod template.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{labels, port, require};
use crate::kubernetes::object::{self, Object, items, text};
use crate::syntax::scalar::{name, quantity};

pub fn check(object: &Object, template: &Value) -> Result<(), String> {
    let spec = &template["spec"];
    labels(&template["metadata"])?;
    let mut selector = object.body["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten();
    let matches = selector.all(|(key, value)| template["metadata"]["labels"][key] == *value);
    require(matches, "`spec.selector` does not match the pod template's labels")?;
    require(!items(&spec["containers"]).is_empty(), "it has no containers")?;
    let restarts = spec["restartPolicy"].as_str().is_none_or(|policy| policy == "Always");
    match object.kind() {
        "Job" | "CronJob" => require(!restarts, "its `restartPolicy` must be `Never` or `OnFailure`")?,
        _ => require(restarts, "its `restartPolicy` must be `Always`")?,
    }

    let claims = items(&object.body["spec"]["volumeClaimTemplates"]).iter().map(|claim| &claim["metadata"]);
    let mut volumes: BTreeSet<_> = claims.map(|claim| text(&claim["name"])).collect();
    for volume in items(&spec["volumes"]) {
        let name = text(&volume["name"]);
        require(name::is_label(name) && volumes.insert(name), format_args!("the volume `{name}` is invalid or taken"))?;
        let sources = volume.as_object().map_or(0, |fields| fields.len() - 1);
        require(sources <= 1, format_args!("the volume `{name}` has more than one source"))?;
    }
    let mut names = BTreeSet::new();
    for each in object.containers() {
        let name = text(&each["name"]);
        require(
            name::is_label(name) && names.insert(name),
            format_args!("the container name `{name}` is invalid or taken"),
        )?;
        container(each, &volumes).map_err(|why| format!("the container `{name}` {why}"))?;
        resources(&each["resources"])?;
    }
    let mut modes = Vec::new();
    object::walk(&spec["volumes"], &mut |key, value| {
        modes.extend(value.as_i64().filter(|_| matches!(key, "mode" | "defaultMode")))
    });
    require(modes.iter().all(|mode| (0..=0o777).contains(mode)), "a file mode is above 0777; octal needs its leading 0")
}

/// The error goes on from "the container NAME".
fn container(container: &Value, volumes: &BTreeSet<&str>) -> Result<(), String> {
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
    for each in items(&container["ports"]) {
        port(&each["containerPort"]).map_err(|why| format!("is wrong: {why}"))?;
        let name = text(&each["name"]);
        let is_name = name.is_empty() || name::is_label(name) && name.len() <= 15;
        require(is_name, format_args!("names a port `{name}`, which must be a label of at most 15 characters"))?;
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.get(name) else { continue };
        let handlers = ["exec", "grpc", "httpGet", "tcpSocket"].iter().filter(|it| probe[it].is_object()).count();
        require(handlers == 1, format_args!("needs one handler in `{name}`; set the others to null"))?;
    }
    Ok(())
}

fn resources(resources: &Value) -> Result<(), String> {
    let amount = |value: &Value| quantity::parse(text(value)).map_err(|invalid| invalid.message);
    let entries = |which| resources[which].as_object().into_iter().flatten();
    entries("requests").chain(entries("limits")).try_for_each(|(_, value)| amount(value).map(drop))?;
    for (name, request) in entries("requests") {
        if let Some(limit) = resources["limits"].get(name) {
            require(amount(request)? <= amount(limit)?, format_args!("the request for {name} is above its limit"))?;
        }
    }
    Ok(())
}
