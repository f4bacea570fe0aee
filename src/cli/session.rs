//! Compiling several environments, and showing what is wrong with them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::selection::Chosen;
use super::{count, note};
use crate::compiler::history::History;
use crate::compiler::{Compiled, compile};
use crate::model::descriptor::Catalog;
use crate::project::{LoneFile, Project};
use crate::syntax::diagnostic::{Diagnostic, Report};

/// What `take` makes of each environment, or `None` if any is refused. The diagnostics of all are printed.
pub fn compile_all<T: Send>(
    project: &Project,
    chosen: &Chosen,
    take: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let (results, report) = examine_all(project, chosen, take)?;
    show(&report);
    Ok(Some(results?).filter(|_| !report.has_errors()))
}

/// What `take` makes of each environment that has no error of its own, and the diagnostics of all.
///
/// An I/O error in one environment stops no other, so it comes back beside their diagnostics.
pub fn examine_all<T: Send>(
    project: &Project,
    Chosen { environments, with_gone, history }: &Chosen,
    take: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<(Result<Vec<T>>, Report)> {
    let catalog = project.catalog()?;
    let one = |name: &str| Ok(compile(&project.inputs(name)?, history, &catalog, |compiled| take(name, compiled)));
    let (mut results, mut summaries, mut report) = (Vec::new(), Vec::new(), Report::default());
    for compilation in side_by_side(environments, one) {
        match compilation {
            Ok(compilation) => {
                results.extend(compilation.result);
                summaries.extend(compilation.summary);
                report.append(compilation.report);
            }
            Err(error) => results.push(Err(error)),
        }
    }
    history.judge_fleet(environments, &summaries, *with_gone).into_values().for_each(|verdict| report.append(verdict));
    Ok((all_or_every_error(results), report))
}

/// Runs `work` for each environment on all cores, with a progress bar on a terminal.
pub fn side_by_side<T: Send>(environments: &[String], work: impl Fn(&str) -> Result<T> + Sync) -> Vec<Result<T>> {
    let bar = if environments.len() > 1 { ProgressBar::new(environments.len() as u64) } else { ProgressBar::hidden() };
    let results = environments.par_iter().map(|name| work(name)).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    results
}

pub fn all_or_every_error<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    let mut errors: Vec<_> = results.iter().filter_map(|it| Some(format!("{:#}", it.as_ref().err()?))).collect();
    errors.dedup();
    if !errors.is_empty() {
        bail!("{}", errors.join("\nerror: "));
    }
    results.into_iter().collect()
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
