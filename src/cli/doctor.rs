//! `forgec doctor` checks that a cluster has what a plane needs.

use anyhow::Result;
use serde_json::json;

use super::asking::{Arguments, Format};
use super::{Outcome, count, note, print};
use crate::cluster::doctor::{self, Verdict};
use crate::project::Project;

pub fn run(project: &Project, arguments: &Arguments) -> Result<Outcome> {
    arguments.with_plane(project, |kubectl, compiled| {
        let findings = doctor::examine(kubectl, compiled, &project.output_folder(compiled.plane.environment))?;
        print(&match arguments.format {
            Format::Text => doctor::text(&findings),
            Format::Json => format!("{:#}\n", json!({"version": 1, "checks": findings})),
        })?;
        let with = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
        let (failed, unknown) = (with(Verdict::Failed), with(Verdict::Unknown));
        note(&format!("Of {}, {failed} failed, and {unknown} could not be made.", count(findings.len(), "check")));
        Ok(if failed == 0 { Outcome::Success } else { Outcome::Refused })
    })
}
