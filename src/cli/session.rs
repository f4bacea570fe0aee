//! The steps that several commands share: compiling environments, loading the kinds of document, and printing
//! diagnostics.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::selection::Chosen;
use super::{count, note};
use crate::compiler::history::History;
use crate::compiler::parse::{self, DocumentSchema};
use crate::compiler::{Compiled, compile};
use crate::model::descriptor::Catalog;
use crate::project::{self, LoneFile, Project};
use crate::syntax::diagnostic::{self, Diagnostic, Report};

/// Compiles each environment, passes it to `use_result`, and prints all diagnostics. Returns `None` if any environment
/// has an error.
pub fn compile_all<T: Send>(
    project: &Project,
    chosen: &Chosen,
    use_result: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let (results, report) = examine_all(project, chosen, use_result)?;
    show(&report);
    Ok(Some(results?).filter(|_| !report.has_errors()))
}

/// Compiles each environment, and passes those without errors to `use_result`. The diagnostics are returned, and not
/// printed.
///
/// An I/O error in one environment does not stop the others. It is returned together with their diagnostics.
pub fn examine_all<T: Send>(
    project: &Project,
    Chosen { environments, includes_removed, catalog, history }: &Chosen,
    use_result: impl Fn(&str, Compiled) -> Result<T> + Sync,
) -> Result<(Result<Vec<T>>, Report)> {
    let compile_one =
        |name: &str| Ok(compile(&project.inputs(name)?, history, catalog, |compiled| use_result(name, compiled)));
    let (mut results, mut summaries, mut report) = (Vec::new(), Vec::new(), Report::default());
    for compilation in in_parallel(environments, compile_one) {
        match compilation {
            Ok(compilation) => {
                results.extend(compilation.result);
                summaries.extend(compilation.summary);
                report.append(compilation.report);
            }
            Err(error) => results.push(Err(error)),
        }
    }
    for verdict in history.check_environments(environments, &summaries, *includes_removed).into_values() {
        report.append(verdict);
    }
    Ok((collect_results(results), report))
}

/// Runs `work` for each environment on all cores, with a progress bar on a terminal.
pub fn in_parallel<T: Send>(environments: &[String], work: impl Fn(&str) -> Result<T> + Sync) -> Vec<Result<T>> {
    let bar = if environments.len() > 1 { ProgressBar::new(environments.len() as u64) } else { ProgressBar::hidden() };
    let results = environments.par_iter().map(|name| work(name)).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    results
}

/// Returns all values, or one error that lists every failure.
pub fn collect_results<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    let failures = results.iter().filter_map(|result| result.as_ref().err());
    let mut errors: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    errors.dedup();
    if !errors.is_empty() {
        bail!("{}", errors.join("\nerror: "));
    }
    results.into_iter().collect()
}

/// Compiles one file outside any project, and passes it to `use_result` unless it has errors. `-` means standard input.
pub fn examine_file<T>(
    directory: &Path,
    file: &Path,
    use_result: impl FnOnce(Compiled) -> T,
) -> Result<(Option<T>, Report)> {
    let file = LoneFile { directory, path: file };
    let compilation = compile(&file.inputs()?, &History::default(), &Catalog::new(BTreeMap::new()), use_result);
    Ok((compilation.result, compilation.report))
}

/// Returns the schema of each kind of document. If a service is broken, it prints the diagnostics and returns `None`.
pub fn document_kinds(directory: &Path) -> Result<Option<Vec<DocumentSchema>>> {
    let catalog = project::catalog_for(directory)?;
    let mut report = Report::default();
    let kinds = parse::kinds(&catalog, &mut report);
    show(&report);
    Ok(kinds)
}

pub fn find_kind<'a>(kinds: &'a [DocumentSchema], name: &str) -> Result<&'a DocumentSchema> {
    let help = || diagnostic::suggest(name, kinds.iter().map(|schema| schema.kind.as_str()));
    let found = kinds.iter().find(|schema| schema.kind.eq_ignore_ascii_case(name));
    found.with_context(|| format!("there is no kind `{name}`; {}", help()))
}

/// Prints diagnostics for a person. If there are too many to show, errors are shown before warnings.
pub fn list(diagnostics: &[&Diagnostic]) {
    const MAX_SHOWN: usize = 200;
    let mut shown = diagnostics.to_vec();
    if shown.len() > MAX_SHOWN {
        shown.sort_by_key(|diagnostic| !diagnostic.is_error());
    }
    for diagnostic in shown.iter().take(MAX_SHOWN) {
        note(&format!("{}\n", diagnostic.styled()));
    }
    if shown.len() > MAX_SHOWN {
        note(&format!("{} more are not shown. `forgec check --format json` lists them all.", shown.len() - MAX_SHOWN));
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
