//! Compiling several environments, and showing what is wrong with them.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::{count, note};
use crate::compile::{Compiled, compile};
use crate::diagnostic::Report;
use crate::parse::Inputs;
use crate::project::Project;
use crate::source::InputFile;

/// What `take` makes of each environment, or `None` if any is refused. The diagnostics of all are printed.
pub fn compile_all<T: Send>(
    project: &Project,
    environments: &[String],
    locks: &BTreeMap<String, InputFile>,
    take: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let catalog = project.catalog()?;
    let read_relative = |from: &str, path: &str| project.read_relative(from, path);
    let one = |name: &String| match project.environment_files(name) {
        Ok(files) => {
            let inputs = Inputs {
                name: Some(name),
                location: format!("environments/{name}"),
                files,
                read_relative: &read_relative,
            };
            compile(&inputs, locks.get(name), &catalog, |compiled| take(name, compiled))
        }
        Err(error) => (Some(Err(error)), Report::default()),
    };
    let (results, reports): (Vec<_>, Vec<_>) = environments.par_iter().map(one).unzip();
    let mut report = Report::default();
    reports.into_iter().for_each(|each| report.append(each));
    show(&report);
    let results = results.into_iter().flatten().collect::<Result<Vec<_>>>()?;
    Ok((!report.has_errors()).then_some(results))
}

pub fn show(report: &Report) {
    let diagnostics = report.sorted();
    for diagnostic in &diagnostics {
        note(&format!("{}\n", diagnostic.styled()));
    }
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    if errors > 0 {
        note(&format!("Refused because of {}. Nothing was written.", count(errors, "error")));
    }
}
