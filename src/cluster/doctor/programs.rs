//! Checks the versions of Kubernetes and of the operators, and that the cluster serves the kinds of the plane's objects.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value;

use super::{Doctor, Finding, Outcome, finding, platform};
use crate::cluster::{is_true, name, namespace};
use crate::kubernetes::kinds::is_built_in;
use crate::kubernetes::object::{Object, Unit, items, text};
use crate::model::Part;
use crate::platform::charts::Image;
use crate::platform::components::{COMPONENTS, Component, OLDEST_KUBERNETES};

pub fn kubernetes(version: &Value) -> Finding {
    let running = text(&version["gitVersion"]);
    let outcome = if is_older(running, OLDEST_KUBERNETES) {
        Outcome::failed(format!("{running} is too old"), format!("upgrade the cluster to {OLDEST_KUBERNETES} or later"))
    } else {
        Outcome::Ok(running.to_owned())
    };
    finding("Kubernetes", Ok(outcome))
}

pub fn check(doctor: &Doctor) -> Vec<Finding> {
    let is_needed = |component: &&Component| {
        let is_used = doctor.needs.components.iter().any(|needed| needed.part == component.part);
        // OpenBao is no operator, and may run anywhere.
        component.part != Part::Openbao && (is_used || doctor.needs.is_supplied(component.part))
    };
    let examine = |component: &Component| finding(component.part.name(), check_component(doctor, component));
    COMPONENTS.iter().filter(is_needed).map(examine).collect()
}

fn check_component(doctor: &Doctor, component: &Component) -> Result<Outcome> {
    let deployments = doctor.deployments()?;
    let (oldest, is_supplied) = (component.oldest, doctor.needs.is_supplied(component.part));
    let served = doctor.objects.iter().filter(|object| object.unit != Unit::Flux && (component.is_needed_for)(object));
    let mut missing = missing_kinds(doctor, served)?;
    if component.part == Part::GatewayApi && doctor.needs.is_supplied(Part::Traefik) {
        // Without this kind, Traefik serves no Gateway at all.
        missing.extend(unserved(doctor, "gateway.networking.k8s.io/v1", BTreeSet::from(["TLSRoute"]))?);
    }
    let found =
        component.images.first().and_then(|image| find_program(deployments, image, component.identifying_flag()));
    if let Some(failure) = platform::conflict(doctor, component, found.map(|(deployment, _)| deployment))? {
        return Ok(failure);
    }
    if is_supplied && found.is_none() && (!missing.is_empty() || !component.images.is_empty()) {
        return Ok(Outcome::Pending);
    }
    let install = format!("install {}, {oldest} or later", component.title);
    if !missing.is_empty() {
        return Ok(Outcome::failed(format!("the cluster does not serve {}", missing.join(", ")), install));
    }
    Ok(match found {
        Some((_, tag)) if is_older(tag, oldest) => Outcome::failed(format!("{tag} is too old"), install),
        Some((deployment, tag)) => check_running(deployment, tag),
        None if component.images.is_empty() => Outcome::Ok("the cluster serves its kinds".to_owned()),
        None => Outcome::Unknown(
            "the cluster serves its kinds, but no Deployment runs its image".to_owned(),
            format!("see that it runs, and is {oldest} or later"),
        ),
    })
}

pub fn check_running(deployment: &Value, tag: &str) -> Outcome {
    if is_true(deployment, "Available") && deployment["status"]["readyReplicas"].as_u64() > Some(0) {
        return Outcome::Ok(tag.to_owned());
    }
    let fix = format!("see `kubectl -n {} describe deployment {}`", namespace(deployment), name(deployment));
    Outcome::failed("it has no ready pod", fix)
}

/// The kinds of these objects that the cluster does not serve, each with its API version.
pub fn missing_kinds<'a>(doctor: &Doctor, objects: impl Iterator<Item = &'a Object>) -> Result<Vec<String>> {
    let mut wanted = BTreeMap::<_, BTreeSet<_>>::new();
    for object in objects.filter(|object| !is_built_in(object.api_version())) {
        wanted.entry(object.api_version()).or_default().insert(object.kind());
    }
    let mut missing = Vec::new();
    for (api_version, kinds) in wanted {
        missing.extend(unserved(doctor, api_version, kinds)?);
    }
    Ok(missing)
}

fn unserved(doctor: &Doctor, api_version: &str, kinds: BTreeSet<&str>) -> Result<Vec<String>> {
    let served = doctor.kubectl.raw(&format!("/apis/{api_version}"))?.unwrap_or_default();
    let is_missing = |kind: &&str| items(&served["resources"]).iter().all(|resource| resource["kind"] != *kind);
    Ok(kinds.into_iter().filter(is_missing).map(|kind| format!("{kind} in {api_version}")).collect())
}

/// The Deployment that runs this image from any registry, with `flag` if there is one. Also the tag that it runs.
pub fn find_program<'a>(deployments: &'a [Value], image: &str, flag: Option<&str>) -> Option<(&'a Value, &'a str)> {
    let program = |image: Image<'_>| image.name.rsplit('/').next().map(str::to_owned);
    let wanted = program(Image::parse(image));
    let has_flag = |deployment: &&Value| {
        flag.is_none_or(|flag| arguments(deployment).any(|word| word.to_lowercase().starts_with(flag)))
    };
    deployments.iter().filter(has_flag).find_map(|deployment| {
        let mut images = containers(deployment).map(|container| Image::parse(text(&container["image"])));
        Some((deployment, images.find(|image| program(*image) == wanted)?.tag))
    })
}

/// The arguments of all of a Deployment's containers.
pub fn arguments(deployment: &Value) -> impl Iterator<Item = &str> {
    containers(deployment).flat_map(|container| items(&container["args"])).map(text)
}

fn containers(deployment: &Value) -> impl Iterator<Item = &Value> {
    items(&deployment["spec"]["template"]["spec"]["containers"]).iter()
}

/// A tag that is no version, such as that of a commit, is not older than any.
pub fn is_older(tag: &str, oldest: &str) -> bool {
    let numbers = |version: &str| -> Vec<u64> {
        version.trim_start_matches('v').split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
    };
    let found = numbers(tag);
    found.len() > 1 && found < numbers(oldest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_traefik_counts_only_if_it_serves_gateways() {
        let traefik = |tag: &str, flag: &str| {
            let container = json!({"image": format!("mirror.test/traefik:{tag}"), "args": [flag]});
            json!({"spec": {"template": {"spec": {"containers": [container]}}}})
        };
        let all = [traefik("sidecar", "--configFile=/etc/proxy"), traefik("gateway", "--providers.kubernetesGateway")];
        let component = Component::of(Part::Traefik).unwrap();
        let found = find_program(&all, component.images[0], component.identifying_flag());
        assert_eq!(found.map(|(_, tag)| tag), Some("gateway"));
    }

    #[test]
    fn versions_are_compared_by_their_numbers() {
        assert!(is_older("v1.9.0", "1.21") && is_older("0.38.1", "26.6") && is_older("v2.6.0", "3.0-pre1"));
        assert!(!is_older("v1.33.0-gke.1", "1.33") && !is_older("v2.9.0", "0.16.2"));
        assert!(!is_older("commit-c22784c", "3.0-pre1") && !is_older("latest", "1.21"));
    }
}
