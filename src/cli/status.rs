//! `forgec status` shows how far a cluster has come with a plane. With `--wait`, it follows a commit.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::asking::{self, Format};
use super::{Outcome, note, print};
use crate::cluster::Kubectl;
use crate::cluster::status::{self, Stage, State, Status};
use crate::compiler::resolve::Plane;
use crate::project::{Descendants, Project};
use crate::syntax::scalar::duration;

const PAUSE: Duration = Duration::from_secs(3);
/// How many questions in a row may fail, so that a pipeline outlasts a restart of the API server.
const TOLERATED_ERRORS: u32 = 10;

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec status production                   Each service, and the cause of each stuck stage
  forgec status eu-1 --wait --timeout 1h     In a pipeline: follow HEAD, and fail unless it lands")]
pub struct Arguments {
    #[command(flatten)]
    asking: asking::Arguments,
    /// Wait until every stage has applied the commit. Exit with 1 if one fails for good, or at the timeout
    #[arg(long)]
    wait: bool,
    /// The commit to wait for. A later commit counts too
    #[arg(long, value_name = "REF", default_value = "HEAD", requires = "wait")]
    commit: String,
    /// How long to wait
    #[arg(long, default_value = "30m", value_parser = timeout, requires = "wait")]
    timeout: Duration,
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    duration::parse(text).ok().and_then(|span| span.try_into().ok()).ok_or("write a duration such as 90s, 30m or 2h")
}

pub fn run(project: &Project, arguments: &Arguments) -> Result<Outcome> {
    arguments.asking.with_plane(project, |kubectl, compiled| {
        let (status, outcome) = if arguments.wait {
            follow(kubectl, &compiled.plane, &mut project.descendants(&arguments.commit)?, arguments.timeout)?
        } else {
            (status::read(kubectl, &compiled.plane)?, Outcome::Success)
        };
        print(&match arguments.asking.format {
            Format::Text => status::text(&status),
            Format::Json => {
                let mut document = json!(status);
                document["version"] = 1.into();
                format!("{document:#}\n")
            }
        })?;
        Ok(outcome)
    })
}

fn follow(kubectl: &Kubectl, plane: &Plane, wanted: &mut Descendants, timeout: Duration) -> Result<(Status, Outcome)> {
    let (start, mut shown, mut errors) = (Instant::now(), BTreeMap::new(), 0);
    loop {
        match status::read(kubectl, plane) {
            Ok(status) => {
                errors = 0;
                if let Some((outcome, summary)) = judge(&status, wanted, &mut shown, start)? {
                    note(&summary);
                    return Ok((status, outcome));
                }
                if start.elapsed() >= timeout {
                    note(&format!("{} has not landed within the timeout.", wanted.short_name()));
                    return Ok((status, Outcome::Refused));
                }
            }
            Err(error) if !shown.is_empty() && errors < TOLERATED_ERRORS => {
                errors += 1;
                note(&format!("Asking again: {error:#}"));
            }
            Err(error) => return Err(error),
        }
        thread::sleep(PAUSE);
    }
}

/// Prints what has changed since `shown`. Returns `None` while the commit is still on its way.
fn judge(
    status: &Status,
    wanted: &mut Descendants,
    shown: &mut BTreeMap<String, String>,
    start: Instant,
) -> Result<Option<(Outcome, String)>> {
    let (mut pending, mut failed) = (0, None);
    for stage in status.all_stages() {
        let line = if has_landed(stage, wanted)? {
            "has applied it".to_owned()
        } else {
            pending += 1;
            // A failure counts only once Flux has reported it for this commit. Until then, it may be of the one before.
            if stage.state == State::Failed && includes(wanted, stage.failed_commit.as_ref())? {
                failed = Some(stage);
            }
            match &stage.cause {
                Some(cause) => format!("{}: {}", stage.state.in_words(), cause.reason),
                None if stage.state == State::Progressing => stage.state.in_words().to_owned(),
                None => State::Waiting.in_words().to_owned(),
            }
        };
        if shown.insert(stage.name.clone(), line.clone()).as_ref() != Some(&line) {
            note(&format!("{:>4} s  {} {line}", start.elapsed().as_secs(), stage.folder));
        }
    }
    Ok(match failed {
        Some(stage) => {
            Some((Outcome::Refused, format!("{} cannot land: {} has failed.", wanted.short_name(), stage.folder)))
        }
        None if pending == 0 && !status.stages.is_empty() => {
            Some((Outcome::Success, format!("{} has landed.", wanted.short_name())))
        }
        None => None,
    })
}

/// A stage that is already busy with a later commit has landed this one.
fn has_landed(stage: &Stage, wanted: &mut Descendants) -> Result<bool> {
    Ok(stage.cause.is_none() && includes(wanted, stage.commit.as_ref())?)
}

fn includes(wanted: &mut Descendants, commit: Option<&String>) -> Result<bool> {
    commit.map_or(Ok(false), |commit| wanted.contains(commit))
}
