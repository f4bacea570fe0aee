//! `forgec config` prints the options that a workload reads, and where each comes from.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use clap::Args;

use super::selection::Selection;
use super::{Outcome, note, print, session};
use crate::compiler::Compiled;
use crate::compiler::effective::{Entry, Origin};
use crate::model::descriptor::API;
use crate::project::Project;
use crate::syntax::diagnostic;

/// A comment starts in this column, unless its line is longer.
const COMMENT_COLUMN: usize = 72;

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec config production keystone                Keystone's API
  forgec config production nova scheduler          One of several workloads
  forgec config production nova-compute-general    A service that has a document of its own")]
pub struct Arguments {
    /// The environment
    #[arg(value_name = "ENV")]
    environment: String,
    /// The service, by the name of its folder in out/<ENV>/
    service: String,
    /// One of its workloads [default: api, or else the first]
    workload: Option<String>,
}

pub fn run(directory: &Path, arguments: &Arguments) -> Result<Outcome> {
    let project = Project::find(directory)?;
    let chosen = Selection::of(&arguments.environment).choose(&project, None)?;
    match session::compile_all(&project, &chosen, |_, compiled| describe(&compiled, arguments))? {
        Some(texts) => print(&texts.concat()),
        None => Ok(Outcome::Refused),
    }
}

fn describe(compiled: &Compiled, arguments: &Arguments) -> Result<String> {
    let (wanted, services) = (&arguments.service, &compiled.plane.services);
    let service = services.iter().find(|service| service.key() == wanted).ok_or_else(|| {
        anyhow!(
            "there is no service `{wanted}`; {}",
            diagnostic::suggest(wanted, services.iter().map(|service| service.key()))
        )
    })?;
    let workloads: Vec<_> = service.sizing.workloads.keys().map(String::as_str).collect();
    let Some(default) = workloads.iter().find(|name| **name == API).or(workloads.first()) else {
        bail!("{wanted} runs no workload, and so has no config");
    };
    let workload = arguments.workload.as_deref().unwrap_or(default);
    if !workloads.contains(&workload) {
        bail!("{wanted} has no workload `{workload}`; {}", diagnostic::suggest(workload, workloads.iter().copied()));
    }
    let entries = compiled.effective_config(service, workload);
    if entries.is_empty() {
        bail!("the workload `{workload}` of {wanted} has no file of options");
    }
    if arguments.workload.is_none() && workloads.len() > 1 {
        note(&format!("This is `{workload}`. The workloads of {wanted} are {}.", workloads.join(", ")));
    }
    Ok(as_text(&entries))
}

fn as_text(entries: &[Entry]) -> String {
    let mut sections = Vec::new();
    for entries in entries.chunk_by(|one, other| one.name.section == other.name.section) {
        let section = &entries[0].name.section;
        let mut text = if section.is_empty() { String::new() } else { format!("[{section}]\n") };
        for Entry { name, values, origin } in entries {
            let origin = match origin {
                Origin::Derived => "derived".to_owned(),
                Origin::Spec(place) => format!("{}:{}", place.span.source.path, place.span.position().0),
                Origin::Patch => "a patch".to_owned(),
            };
            for value in values {
                let line = format!("{} = {}", name.option, value.replace('\n', "\n  "));
                let _ = writeln!(text, "{line:COMMENT_COLUMN$}  # {origin}");
            }
        }
        sections.push(text);
    }
    sections.join("\n")
}
