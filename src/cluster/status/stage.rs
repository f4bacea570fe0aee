//! The state of one Flux Kustomization.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::cause::{self, Cause};
use crate::cluster::{Kubectl, condition, is_true, name};
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::{items, text};
use crate::platform::flux;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    pub name: String,
    /// Its folder below `out/<env>/`, such as `nova/serve`.
    pub folder: String,
    pub state: State,
    /// The last commit that it has applied, and with which it became healthy.
    pub commit: Option<String>,
    /// The last commit that it has begun to apply. Flux records none for an OCI source.
    #[serde(skip)]
    pub attempted: Option<String>,
    /// Whether Flux's last word on it is a failure, and no new attempt is under way.
    #[serde(skip)]
    pub is_reported: bool,
    /// What Flux says of it.
    pub message: String,
    pub cause: Option<Cause>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Ready,
    Progressing,
    /// It waits for an earlier stage.
    Waiting,
    /// Something is wrong that may still pass, such as a pod that cannot start.
    Stuck,
    /// It stays like this until someone acts.
    Failed,
    Suspended,
}

impl Stage {
    /// `all` are the Kustomizations of its namespace.
    pub fn read(kubectl: &Kubectl, plane: &Plane, stage: &Value, all: &[Value]) -> Result<Self> {
        let (ready, status) = (condition(stage, "Ready"), &stage["status"]);
        let is_current = status["observedGeneration"] == stage["metadata"]["generation"];
        let (state, cause) = if stage["spec"]["suspend"] == true {
            (State::Suspended, Some(cause::suspended(stage)))
        } else if is_true(stage, "Ready") && is_current {
            (State::Ready, None)
        } else if ready["reason"] == "DependencyNotReady" {
            match dependencies(stage).find(|awaited| all.iter().all(|other| name(other) != *awaited)) {
                Some(missing) => (State::Stuck, Some(cause::missing_dependency(stage, missing))),
                None => (State::Waiting, None),
            }
        } else {
            match cause::find(kubectl, plane, stage)? {
                Some(cause) if cause.is_final => (State::Failed, Some(cause)),
                Some(cause) => (State::Stuck, Some(cause)),
                None => (State::Progressing, None),
            }
        };
        let path = flux::without_fingerprint(text(&stage["spec"]["path"]));
        let folder = path.rsplit_once(&format!("out/{}/", plane.environment)).map_or(path, |(_, folder)| folder);
        Ok(Self {
            name: name(stage).to_owned(),
            folder: folder.to_owned(),
            state,
            commit: commit_in(&status["lastAppliedOriginRevision"])
                .or_else(|| commit_in(&status["lastAppliedRevision"])),
            attempted: commit_in(&status["lastAttemptedRevision"]),
            is_reported: ready["status"] == "False",
            message: text(&ready["message"]).to_owned(),
            cause,
        })
    }
}

pub fn dependencies(stage: &Value) -> impl Iterator<Item = &str> {
    items(&stage["spec"]["dependsOn"]).iter().map(|dependency| text(&dependency["name"]))
}

/// Flux writes a commit as `main@sha1:HASH`.
fn commit_in(revision: &Value) -> Option<String> {
    let (_, hash) = text(revision).rsplit_once("sha1:")?;
    hash.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| hash.to_owned())
}
