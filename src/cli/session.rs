//! Compiling several environments, and showing what is wrong with them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::{count, note};
use crate::compile::{Compiled, compile};
use crate::descriptor::Catalog;
use crate::diagnostic::{Diagnostic, Report};
use crate::history::History;
use crate::project::{LoneFile, Project};

/// What `take` makes of each environment, or `None` if any is refused. The diagnostics of all are printed.
pub fn compile_all<T: Send>(
    project: &Project,
    environments: &[String],
    history: &History,
    take: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let (results, report) = examine_all(project, environments, history, take)?;
    show(&report);
    Ok((!report.has_errors()).then_some(results))
}

/// What `take` makes of each environment that has no error of its own, and the diagnostics of all.
pub fn examine_all<T: Send>(
    project: &Project,
    environments: &[String],
    history: &History,
    take: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<(Vec<T>, Report)> {
    let catalog = project.catalog()?;
    let one = |name: &String| Ok(compile(&project.inputs(name)?, history, &catalog, |compiled| take(name, compiled)));
    let (mut results, mut standings, mut report) = (Vec::new(), Vec::new(), Report::default());
    for compilation in environments.par_iter().map(one).collect::<Vec<Result<_>>>() {
        let compilation = compilation?;
        results.extend(compilation.result.transpose()?);
        standings.extend(compilation.standing);
        report.append(compilation.report);
    }
    history.judge_fleet(environments, &standings).into_values().for_each(|verdict| report.append(verdict));
    Ok((results, report))
}

/// What `take` makes of one file outside any project, unless it has errors. `-` is standard input.
pub fn examine_file<T>(directory: &Path, file: &Path, take: impl FnOnce(Compiled) -> T) -> Result<(Option<T>, Report)> {
    let file = LoneFile { directory, path: file };
    let compilation = compile(&file.inputs()?, &History::default(), &Catalog::new(BTreeMap::new()), take);
    Ok((compilation.result, compilation.report))
}

/// Prints diagnostics for a person. Where there are more than anyone reads, errors go before warnings.
pub fn list(diagnostics: &[&Diagnostic]) {
    const MOST: usize = 200;
    let mut shown = diagnostics.to_vec();
    if shown.len() > MOST {
        shown.sort_by_key(|diagnostic| !diagnostic.is_error());
    }
    shown.iter().take(MOST).for_each(|diagnostic| note(&format!("{}\n", diagnostic.styled())));
    if shown.len() > MOST {
        note(&format!("{} more are not shown. `forgec check --format json` lists them all.", shown.len() - MOST));
    }
}

pub fn show(report: &Report) {
    let diagnostics = report.sorted();
    list(&diagnostics);
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    if errors > 0 {
        note(&format!("Refused because of {}. Nothing was written.", count(errors, "error")));
    }
}
