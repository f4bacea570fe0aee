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
    /// The commit with which its last attempt failed. This is `None` while a new attempt is under way.
    #[serde(skip)]
    pub failed_commit: Option<String>,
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
    /// `all` are the Kustomizations of its namespace, and `source` is the Flux source that it reads.
    pub fn read(kubectl: &Kubectl, plane: &Plane, stage: &Value, all: &[Value], source: &Value) -> Result<Self> {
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
            failed_commit: attempted_commit(status, source).filter(|_| ready["status"] == "False"),
            message: text(&ready["message"]).to_owned(),
            cause,
        })
    }
}

pub fn dependencies(stage: &Value) -> impl Iterator<Item = &str> {
    items(&stage["spec"]["dependsOn"]).iter().map(|dependency| text(&dependency["name"]))
}

/// The revision of an OCI source is a digest. Only the source tells which commit that was built from.
fn attempted_commit(status: &Value, source: &Value) -> Option<String> {
    let (attempted, artifact) = (&status["lastAttemptedRevision"], &source["status"]["artifact"]);
    let origin = &artifact["metadata"]["org.opencontainers.image.revision"];
    commit_in(if artifact["revision"] == *attempted && origin.is_string() { origin } else { attempted })
}

/// Flux writes a commit as `main@sha1:HASH`. A revision with `sha256` is the digest of an artifact.
fn commit_in(revision: &Value) -> Option<String> {
    let (_, hash) = text(revision).rsplit_once("sha1:")?;
    hash.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| hash.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_oci_source_tells_the_commit_of_its_present_artifact_only() {
        let origin = json!({"org.opencontainers.image.revision": "main@sha1:c0ffee"});
        let source = json!({"status": {"artifact": {"revision": "latest@sha256:0123", "metadata": origin}}});
        let attempted = |revision: &str| attempted_commit(&json!({"lastAttemptedRevision": revision}), &source);
        assert_eq!(attempted("latest@sha256:0123").as_deref(), Some("c0ffee"));
        assert_eq!(attempted("latest@sha256:4567"), None);
        assert_eq!(attempted("main@sha1:beef").as_deref(), Some("beef"));
    }
}
