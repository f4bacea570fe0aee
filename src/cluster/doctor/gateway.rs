//! Checks that a Gateway can take the plane's routes.

use anyhow::Result;
use serde_json::{Value, json};

use super::platform::is_from_platform;
use super::{Doctor, Outcome};
use crate::cluster::{condition, is_true, name, namespace};
use crate::kubernetes::labels;
use crate::kubernetes::object::{Object, items, text};

pub fn check(doctor: &Doctor, gateway: &Value, is_supplied: bool) -> Result<Outcome> {
    if is_supplied && !is_from_platform(gateway) {
        let fix = "add `gateway` to the Environment's `platform.leaveOut`";
        return Ok(Outcome::failed("it exists already, and the platform would replace it", fix));
    }
    if !is_true(gateway, "Programmed") {
        let message = format!("it is not programmed: {}", text(&condition(gateway, "Programmed")["message"]));
        let fix = "see that the controller of its class runs, and that its certificates exist";
        return Ok(Outcome::failed(message, fix));
    }
    for route in doctor.objects.iter().filter(|object| object.kind() == "HTTPRoute") {
        let is_this_gateway = |parent: &&Value| {
            parent["name"] == name(gateway)
                && parent["namespace"].as_str().unwrap_or(route.namespace()) == namespace(gateway)
        };
        for parent in items(&route.body["spec"]["parentRefs"]).iter().filter(is_this_gateway) {
            if let Some(failure) = check_route(doctor, gateway, route, parent)? {
                // The platform's Gateway gets its listeners from the same commit as the route.
                return Ok(if is_supplied { Outcome::Pending } else { failure });
            }
        }
    }
    Ok(match items(&gateway["status"]["addresses"]).first() {
        Some(address) => Outcome::Ok(format!("its address is {}", text(&address["value"]))),
        None => Outcome::Warning(
            "it has no address".to_owned(),
            "see that the cluster has a load balancer for its Service".to_owned(),
        ),
    })
}

/// Returns `None` if a listener takes the route.
fn check_route(doctor: &Doctor, gateway: &Value, route: &Object, parent: &Value) -> Result<Option<Outcome>> {
    let host = text(&route.body["spec"]["hostnames"][0]);
    let serves_host = |listener: &&Value| {
        let is_named = parent["sectionName"].is_null() || parent["sectionName"] == listener["name"];
        is_named && listener["protocol"] == "HTTPS" && covers(text(&listener["hostname"]), host)
    };
    let listeners: Vec<_> = items(&gateway["spec"]["listeners"]).iter().filter(serves_host).collect();
    if listeners.is_empty() {
        let fix = "add one, or correct the service's `gateway`";
        return Ok(Some(Outcome::failed(format!("it has no HTTPS listener for {host}"), fix)));
    }
    for listener in listeners {
        let allowed = &listener["allowedRoutes"]["namespaces"];
        let admits = match text(&allowed["from"]) {
            "All" => true,
            "Selector" => labels::matches(&allowed["selector"], &namespace_labels(doctor, route.namespace())?),
            _ => namespace(gateway) == route.namespace(),
        };
        if admits {
            return Ok(None);
        }
    }
    let fix = "allow that namespace in the listener's `allowedRoutes`";
    Ok(Some(Outcome::failed(format!("it takes no routes from the namespace {}", route.namespace()), fix)))
}

/// The labels that a namespace will have once the plane is applied.
fn namespace_labels(doctor: &Doctor, name: &str) -> Result<Value> {
    let existing = doctor.kubectl.object("namespaces", "", name)?;
    let rendered = doctor.objects.iter().find(|object| object.kind() == "Namespace" && object.name() == name);
    let mut labels = json!({"kubernetes.io/metadata.name": name});
    for namespace in existing.iter().chain(rendered.map(|object| &object.body)) {
        if let own @ Value::Object(_) = &namespace["metadata"]["labels"] {
            json_patch::merge(&mut labels, own);
        }
    }
    Ok(labels)
}

/// A listener without a host name takes every host.
fn covers(pattern: &str, host: &str) -> bool {
    pattern.is_empty() || pattern == host || pattern.strip_prefix('*').is_some_and(|domain| host.ends_with(domain))
}
