//! Finds out how far a cluster has come with a plane, and why a stage is stuck.

mod cause;
mod pods;
mod print;
mod service;
mod stage;

pub use print::text;
pub use stage::{Stage, State};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::{Kubectl, flux_source, label, name};
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::text as text_of;
use crate::platform::flux::{KUSTOMIZATIONS, OWNER_NAME, OWNER_NAMESPACE, PLANE_LABEL};
use service::ServiceStatus;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub environment: String,
    /// The Kustomization that applies the stages. This is `None` until Flux has created a stage.
    pub entry: Option<Stage>,
    pub services: Vec<ServiceStatus>,
    pub stages: Vec<Stage>,
}

pub fn read(kubectl: &Kubectl, plane: &Plane) -> Result<Status> {
    let flux_namespace = &plane.settings.flux.namespace;
    let all = kubectl.list(KUSTOMIZATIONS, flux_namespace, "")?;
    let own: Vec<_> = all.iter().filter(|stage| label(stage, PLANE_LABEL) == plane.namespace).collect();
    // Another plane may render the platform that this one waits for.
    let is_awaited =
        |stage: &&Value| own.iter().any(|own| stage::dependencies(own).any(|awaited| awaited == name(stage)));
    let others = all.iter().filter(|stage| label(stage, PLANE_LABEL) != plane.namespace).filter(is_awaited);
    let found: Vec<_> = own.iter().copied().chain(others).collect();
    let source = flux_source(kubectl, plane)?.unwrap_or_default();
    let read_stage = |stage: &Value| Stage::read(kubectl, plane, stage, &all, &source);
    let stages = found.into_par_iter().map(read_stage).collect::<Result<Vec<_>>>()?;

    let entry = match own.first() {
        Some(stage) if !label(stage, OWNER_NAME).is_empty() => {
            kubectl.object(KUSTOMIZATIONS, label(stage, OWNER_NAMESPACE), label(stage, OWNER_NAME))?
        }
        _ => {
            let folder = format!("out/{}/flux", plane.environment);
            all.iter().find(|other| text_of(&other["spec"]["path"]).trim_end_matches('/').ends_with(&folder)).cloned()
        }
    };
    Ok(Status {
        environment: plane.environment.to_owned(),
        entry: entry.as_ref().map(read_stage).transpose()?,
        services: service::read_all(kubectl, plane, &stages)?,
        stages,
    })
}

impl Status {
    pub fn all_stages(&self) -> impl Iterator<Item = &Stage> {
        self.entry.iter().chain(&self.stages)
    }
}
