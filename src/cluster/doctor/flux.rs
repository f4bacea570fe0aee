//! Checks Flux: its version, its flags, and the source of the repository.

use anyhow::Result;
use serde_json::Value;

use super::programs::{arguments, check_running, find_program, is_older, missing_kinds};
use super::{Doctor, Finding, Outcome, finding};
use crate::cluster::{condition, flux_source, is_true, name, namespace};
use crate::kubernetes::object::text;
use crate::platform::components::{FLUX_FLAGS, OLDEST_FLUX, OLDEST_KUSTOMIZE_CONTROLLER};

pub fn check(doctor: &Doctor) -> Vec<Finding> {
    let source = &doctor.plane.settings.flux.source_ref;
    let mut findings = match doctor.deployments() {
        Ok(deployments) => {
            let controller = find_program(deployments, "kustomize-controller", None);
            let mut findings = vec![finding("Flux", version(doctor, controller))];
            findings.extend(controller.map(|(deployment, _)| finding("Flux's flags", Ok(flags(deployment)))));
            findings
        }
        Err(error) => vec![finding("Flux", Err(error))],
    };
    findings.push(finding(format!("{} {}", source.kind, source.name), check_source(doctor)));
    findings
}

fn version(doctor: &Doctor, controller: Option<(&Value, &str)>) -> Result<Outcome> {
    let install = format!("install Flux {OLDEST_FLUX} or later, for example with `flux bootstrap`");
    let own_objects = doctor.objects.iter().filter(|object| object.group_version().0.ends_with(".toolkit.fluxcd.io"));
    let missing = missing_kinds(doctor, own_objects)?;
    if !missing.is_empty() {
        return Ok(Outcome::failed(format!("the cluster does not serve {}", missing.join(", ")), install));
    }
    Ok(match controller {
        Some((_, tag)) if is_older(tag, OLDEST_KUSTOMIZE_CONTROLLER) => {
            Outcome::failed(format!("kustomize-controller {tag} is too old"), install)
        }
        Some((deployment, tag)) => check_running(deployment, &format!("kustomize-controller {tag}")),
        None => Outcome::Unknown(
            "no Deployment runs kustomize-controller, so its version and its flags are not known".to_owned(),
            format!("see that Flux is {OLDEST_FLUX} or later"),
        ),
    })
}

fn flags(deployment: &Value) -> Outcome {
    let arguments: Vec<_> = arguments(deployment).collect();
    let has_gate = |gate: &str| arguments.iter().any(|argument| argument.contains(gate));
    let place = format!("the Deployment {}/{}", namespace(deployment), name(deployment));
    if has_gate("AdditiveCELDependencyCheck=true") {
        let message = "with AdditiveCELDependencyCheck, one unhealthy stage blocks every change to the stages after it";
        return Outcome::Warning(message.to_owned(), format!("remove that feature gate from {place}"));
    }
    // Any value of a flag is a choice of the user's.
    let is_set = |flag: &str| match flag.split_once('=').unwrap_or((flag, "")) {
        ("--feature-gates", gate) => has_gate(gate),
        (option, _) => arguments.iter().any(|argument| argument.split('=').next() == Some(option)),
    };
    let missing: Vec<_> = FLUX_FLAGS.into_iter().filter(|flag| !is_set(flag)).collect();
    if missing.is_empty() {
        return Outcome::Ok("as recommended".to_owned());
    }
    Outcome::Warning(
        "an install or an upgrade is slower than it need be".to_owned(),
        format!("add {} to {place}", missing.join(" ")),
    )
}

fn check_source(doctor: &Doctor) -> Result<Outcome> {
    Ok(match flux_source(doctor.kubectl, doctor.plane)? {
        None => Outcome::failed("it does not exist", "create it, or correct the Environment's `flux.sourceRef`"),
        Some(found) if is_true(&found, "Ready") => {
            Outcome::Ok(text(&found["status"]["artifact"]["revision"]).to_owned())
        }
        Some(found) => Outcome::failed(
            format!("it is not ready: {}", text(&condition(&found, "Ready")["message"])),
            "correct its URL, its branch or its credentials",
        ),
    })
}
