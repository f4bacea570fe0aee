//! `forgec check` reports every problem, and writes nothing.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::json;

use super::selection::Selection;
use super::{Outcome, count, note, print, session};
use crate::project::Project;

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec check                                       Every environment, against the locks at HEAD
  forgec check --base origin/main --format github    In a pull request: annotate the lines at fault
  forgec check --file plane.yaml --format json       One file, outside any project")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Check this file (`-` for standard input), without comparing it with a previous render
    #[arg(long, conflicts_with_all = ["environments", "skip_pinned", "base"])]
    file: Option<PathBuf>,
    /// Check the change against the merge base with this git ref, instead of against HEAD
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// How to print the diagnostics
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people, on standard error
    Text,
    /// One document, on standard output
    Json,
    /// Annotations for GitHub Actions, on standard output
    Github,
}

pub fn run(directory: &Path, arguments: &Arguments) -> Result<Outcome> {
    let (report, prefix, io_result) = match &arguments.file {
        Some(file) => (session::examine_file(directory, file, |_| ())?.1, String::new(), Ok(())),
        None => {
            let project = Project::find(directory)?;
            let chosen = arguments.selection.choose(&project, arguments.base.as_deref())?;
            let (results, report) = session::examine_all(&project, &chosen, |_, _| Ok(()))?;
            (report, project.prefix(), results.map(drop))
        }
    };
    let diagnostics = report.sorted();
    match arguments.format {
        Format::Text => session::list(&diagnostics),
        Format::Json => {
            let diagnostics: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.json()).collect();
            print(&format!("{:#}\n", json!({"version": 1, "diagnostics": diagnostics})))?;
        }
        Format::Github => {
            print(&diagnostics.iter().map(|diagnostic| diagnostic.github(&prefix) + "\n").collect::<String>())?;
        }
    }
    io_result?;
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    match diagnostics.first() {
        None => note("No problems found."),
        Some(_) => note(&format!("{} and {}.", count(errors, "error"), count(diagnostics.len() - errors, "warning"))),
    }
    Ok(if errors == 0 { Outcome::Success } else { Outcome::Refused })
}
