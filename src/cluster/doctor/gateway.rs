//! Checks that a Gateway can take the plane's routes.

use serde_json::Value;

use super::programs::is_from_platform;
use super::{Doctor, Outcome};
use crate::cluster::{condition, is_true, name, namespace};
use crate::kubernetes::object::{Object, items, text};

pub fn check(doctor: &Doctor, gateway: &Value, is_supplied: bool) -> Outcome {
    if is_supplied && !is_from_platform(gateway) {
        let fix = "add `gateway` to the Environment's `platform.leaveOut`";
        return Outcome::failed("it exists already, and the platform would replace it", fix);
    }
    if !is_true(gateway, "Programmed") {
        let message = format!("it is not programmed: {}", text(&condition(gateway, "Programmed")["message"]));
        return Outcome::failed(message, "see that the controller of its class runs, and that its certificates exist");
    }
    for route in doctor.objects.iter().filter(|object| object.kind() == "HTTPRoute") {
        let is_this_gateway = |parent: &&Value| {
            parent["name"] == name(gateway)
                && parent["namespace"].as_str().unwrap_or(route.namespace()) == namespace(gateway)
        };
        for parent in items(&route.body["spec"]["parentRefs"]).iter().filter(is_this_gateway) {
            if let Some(failure) = check_route(gateway, route, parent) {
                return failure;
            }
        }
    }
    match items(&gateway["status"]["addresses"]).first() {
        Some(address) => Outcome::Ok(format!("its address is {}", text(&address["value"]))),
        None => Outcome::Warning(
            "it has no address".to_owned(),
            "see that the cluster has a load balancer for its Service".to_owned(),
        ),
    }
}

fn check_route(gateway: &Value, route: &Object, parent: &Value) -> Option<Outcome> {
    let host = text(&route.body["spec"]["hostnames"][0]);
    let serves_host = |listener: &&Value| {
        let is_named = parent["sectionName"].is_null() || parent["sectionName"] == listener["name"];
        is_named && listener["protocol"] == "HTTPS" && covers(text(&listener["hostname"]), host)
    };
    let listeners: Vec<_> = items(&gateway["spec"]["listeners"]).iter().filter(serves_host).collect();
    if listeners.is_empty() {
        return Some(Outcome::failed(
            format!("it has no HTTPS listener for {host}"),
            "add one, or correct the service's `gateway`",
        ));
    }
    let fix = "allow that namespace in the listener's `allowedRoutes`";
    let refusal = || Outcome::failed(format!("it takes no routes from the namespace {}", route.namespace()), fix);
    // The Gateway tells itself whether a selector matches, once the route exists.
    let admits = |listener: &&Value| match text(&listener["allowedRoutes"]["namespaces"]["from"]) {
        "All" | "Selector" => true,
        _ => namespace(gateway) == route.namespace(),
    };
    (!listeners.iter().any(admits)).then(refusal)
}

/// A listener without a host name takes every host.
fn covers(pattern: &str, host: &str) -> bool {
    pattern.is_empty() || pattern == host || pattern.strip_prefix('*').is_some_and(|domain| host.ends_with(domain))
}
