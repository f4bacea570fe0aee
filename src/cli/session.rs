//! Compiling several environments, and showing what is wrong with them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{count, note};
use crate::compile::{Compiled, compile};
use crate::descriptor::Catalog;
use crate::diagnostic::{Diagnostic, Report};
use crate::history::History;
use crate::parse::Inputs;
use crate::project::{self, Project};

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
    let read_relative = |from: &str, path: &str| project.read_relative(from, path);
    let one = |name: &String| {
        let (location, files) = (format!("environments/{name}"), project.environment_files(name)?);
        let inputs = Inputs { name: Some(name), location, files, read_relative: &read_relative };
        Ok(compile(&inputs, history, &catalog, |compiled| take(name, compiled)))
    };
    let (mut results, mut standings, mut report) = (Vec::new(), Vec::new(), Report::default());
    for compilation in environments.par_iter().map(one).collect::<Vec<Result<_>>>() {
        let compilation = compilation?;
        results.extend(compilation.result.transpose()?);
        standings.extend(compilation.standing);
        report.append(compilation.report);
    }
    history.judge_fleet(environments, &standings, &mut report);
    Ok((results, report))
}

/// What `take` makes of one file outside any project, unless it has errors. `-` is standard input.
pub fn examine_file<T>(directory: &Path, file: &Path, take: impl FnOnce(Compiled) -> T) -> Result<(Option<T>, Report)> {
    let input = if file == Path::new("-") {
        project::read_from(io::stdin(), "<stdin>").context("cannot read standard input")?
    } else {
        project::read(&directory.join(file), &file.to_string_lossy())?
    };
    let read_relative = |_: &str, path: &str| {
        let path = file.with_file_name("").join(path);
        project::read(&directory.join(&path), &path.to_string_lossy()).map_err(|error| error.root_cause().to_string())
    };
    let inputs = Inputs { name: None, location: input.path.clone(), files: vec![input], read_relative: &read_relative };
    let compilation = compile(&inputs, &History::default(), &Catalog::new(BTreeMap::new()), take);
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
