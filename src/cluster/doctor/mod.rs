//! Checks that a cluster has what a plane needs, and says how to fix what it lacks.

mod flux;
mod gateway;
mod objects;
mod openbao;
mod platform;
mod programs;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde_json::Value;

use super::Kubectl;
use crate::compiler::Compiled;
use crate::compiler::emit::Needs;
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::Object;

#[derive(Serialize)]
pub struct Finding {
    /// What was checked, such as `StorageClass fast`.
    pub subject: String,
    pub verdict: Verdict,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    /// It is not there yet, and the platform brings it.
    Pending,
    Warning,
    /// The check could not be made.
    Unknown,
    Failed,
}

/// What every check knows.
struct Doctor<'a> {
    kubectl: &'a Kubectl,
    plane: &'a Plane<'a>,
    /// The objects for the plane's own cluster.
    objects: &'a [Object],
    needs: Needs<'a>,
    /// Those of all namespaces. The user may lack the right to list them.
    deployments: Result<Vec<Value>>,
}

impl Doctor<'_> {
    fn deployments(&self) -> Result<&[Value]> {
        self.deployments.as_deref().map_err(|error| anyhow!("{error:#}"))
    }
}

/// `output` is the plane's folder in `out/`.
pub fn examine(kubectl: &Kubectl, compiled: &Compiled, output: &Path) -> Result<Vec<Finding>> {
    let version = kubectl.raw("/version")?.context("the server does not tell its version")?;
    let plane = &compiled.plane;
    let objects: Vec<_> = compiled.objects.iter().filter(|object| plane.is_in_own_cluster(object)).cloned().collect();
    let deployments = kubectl.list("deployments.apps", "", "");
    let doctor = Doctor { kubectl, plane, objects: &objects, needs: Needs::of(objects.iter()), deployments };

    let mut findings = vec![programs::kubernetes(&version)];
    findings.extend(flux::check(&doctor));
    findings.extend(programs::check(&doctor));
    findings.extend(objects::check(&doctor));
    findings.extend(openbao::check(&doctor, output));
    for cluster in plane.services.iter().filter_map(|service| service.cluster()).collect::<BTreeSet<_>>() {
        let outcome = Outcome::Unknown(
            "only the plane's own cluster is asked".to_owned(),
            "check it by the generated README".to_owned(),
        );
        findings.push(finding(format!("target cluster {cluster}"), Ok(outcome)));
    }
    Ok(findings)
}

/// A message, and what to do about it.
enum Outcome {
    Ok(String),
    Pending,
    Warning(String, String),
    Unknown(String, String),
    Failed(String, String),
}

impl Outcome {
    fn failed(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Failed(message.into(), fix.into())
    }
}

/// A question that `kubectl` refuses, for example for lack of rights, does not stop the other checks.
fn finding(subject: impl Into<String>, outcome: Result<Outcome>) -> Finding {
    let (verdict, message, fix) = match outcome {
        Ok(Outcome::Ok(message)) => (Verdict::Ok, message, None),
        Ok(Outcome::Pending) => (Verdict::Pending, "Flux installs it with the platform".to_owned(), None),
        Ok(Outcome::Warning(message, fix)) => (Verdict::Warning, message, Some(fix)),
        Ok(Outcome::Unknown(message, fix)) => (Verdict::Unknown, message, Some(fix)),
        Ok(Outcome::Failed(message, fix)) => (Verdict::Failed, message, Some(fix)),
        Err(error) => (Verdict::Unknown, format!("{error:#}"), Some("use a context that may read this".to_owned())),
    };
    Finding { subject: subject.into(), verdict, message, fix }
}

pub fn text(findings: &[Finding]) -> String {
    let lines = |finding: &Finding| {
        let verdict = match finding.verdict {
            Verdict::Ok => "ok",
            Verdict::Pending => "pending",
            Verdict::Warning => "warning",
            Verdict::Unknown => "unknown",
            Verdict::Failed => "FAILED",
        };
        let fix = finding.fix.as_ref().map(|fix| format!("         fix: {fix}\n")).unwrap_or_default();
        format!("{verdict:<8} {}: {}\n{fix}", finding.subject, finding.message)
    };
    findings.iter().map(lines).collect()
}
