//! Finds what a cluster has already that the rendered platform would replace, or cannot work with.

use anyhow::Result;
use serde_json::Value;

use super::programs::arguments;
use super::{Doctor, Outcome};
use crate::cluster::{full_name, label, namespace};
use crate::model::Part;
use crate::platform::components::{CERT_MANAGER_NAMESPACE, Component};

/// `running` is the Deployment that runs the component, if there is one.
pub fn conflict(doctor: &Doctor, component: &Component, running: Option<&Value>) -> Result<Option<Outcome>> {
    if doctor.needs.is_supplied(component.part) {
        return installed_by_others(doctor, component, running);
    }
    if component.part == Part::CertManager && doctor.needs.is_supplied(Part::Issuers) {
        return Ok(running.and_then(cannot_read_issuers));
    }
    Ok(None)
}

/// Flux labels what it installs with the name of the HelmRelease or the Kustomization.
pub fn is_from_platform(object: &Value) -> bool {
    let owner = |tool| label(object, &format!("{tool}.toolkit.fluxcd.io/name"));
    ["helm", "kustomize"].into_iter().any(|tool| owner(tool).starts_with(Part::STAGE_PREFIX))
}

fn installed_by_others(doctor: &Doctor, component: &Component, running: Option<&Value>) -> Result<Option<Outcome>> {
    let also_replaced = match component.part {
        // Helm would take over a release of the same name, also one that serves only Ingresses.
        Part::Traefik => doctor.kubectl.object("deployments.apps", component.namespace, "traefik")?,
        Part::GatewayApi => doctor.kubectl.object("crds", "", "gateways.gateway.networking.k8s.io")?,
        _ => None,
    };
    let Some(existing) = running.into_iter().chain(&also_replaced).find(|object| !is_from_platform(object)) else {
        return Ok(None);
    };
    // The platform's Gateway fits only the platform's Traefik.
    let part = if component.part == Part::Traefik { Part::Gateway } else { component.part };
    Ok(Some(Outcome::failed(
        format!("it is there already, as {}, and the platform would install it again", full_name(existing)),
        format!("add `{}` to the Environment's `platform.leaveOut`", part.name()),
    )))
}

/// cert-manager reads the Secrets of all ClusterIssuers from one namespace, which a flag names.
fn cannot_read_issuers(deployment: &Value) -> Option<Outcome> {
    let reads_from = match arguments(deployment).find_map(|word| word.strip_prefix("--cluster-resource-namespace=")) {
        Some("$(POD_NAMESPACE)") => namespace(deployment),
        Some(named) => named,
        None => "kube-system",
    };
    let message = format!("it reads the CAs of ClusterIssuers from {reads_from}, and not {CERT_MANAGER_NAMESPACE}");
    let fix = "add `issuers` to the Environment's `platform.leaveOut`, and create the issuers yourself";
    (reads_from != CERT_MANAGER_NAMESPACE).then(|| Outcome::failed(message, fix))
}
