//! `forgec render` in its three forms.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Outcome, count, note, print, session};
use crate::compile::compile;
use crate::descriptor::Catalog;
use crate::emit::Tree;
use crate::parse::Inputs;
use crate::project::{self, Plan, Project};

pub fn write(project: &Project, environments: &[String]) -> Result<Outcome> {
    let Some(plans) = plans(project, environments)? else { return Ok(Outcome::Refused) };
    plans.par_iter().try_for_each(|(_, plan)| project.apply(plan))?;
    for (name, plan) in &plans {
        let written = count(plan.missing.len() + plan.changed.len(), "file");
        note(&format!("out/{name}: {written} written, {} deleted, {} unchanged", plan.stale.len(), plan.unchanged));
    }
    Ok(Outcome::Success)
}

pub fn check(project: &Project, environments: &[String]) -> Result<Outcome> {
    let Some(plans) = plans(project, environments)? else { return Ok(Outcome::Refused) };
    if plans.iter().all(|(_, plan)| plan.is_empty()) {
        note("out/ is up to date.");
        return Ok(Outcome::Success);
    }
    let mut lines = Vec::new();
    for (_, plan) in &plans {
        lines.extend(plan.missing.keys().map(|path| format!("missing  {path}\n")));
        lines.extend(plan.changed.keys().map(|path| format!("changed  {path}\n")));
        lines.extend(plan.stale.iter().map(|path| format!("stale    {path}\n")));
    }
    print(&lines.concat())?;
    note(&format!(
        "out/ differs from its inputs in {}. Run `forgec render` and commit the result.",
        count(lines.len(), "file")
    ));
    Ok(Outcome::Refused)
}

pub fn file(directory: &Path, file: &Path) -> Result<Outcome> {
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
    let (stream, report) = compile(&inputs, None, &Catalog::new(BTreeMap::new()), |compiled| compiled.stream());
    session::show(&report);
    stream.map_or(Ok(Outcome::Refused), |stream| print(&stream))
}

/// What has to change in each folder of `out/`. It is all worked out before anything is written.
fn plans(project: &Project, wanted: &[String]) -> Result<Option<Vec<(String, Plan)>>> {
    let names = project.environments(wanted)?;
    let locks = project.previous_locks(&names)?;
    let plan = |name: &str, tree| Ok((name.to_owned(), project.plan(name, tree)?));
    let Some(mut plans) = session::compile_all(project, &names, &locks, |name, compiled| plan(name, compiled.tree()))?
    else {
        return Ok(None);
    };
    if wanted.is_empty() {
        for gone in project.orphaned_outputs(&names)? {
            plans.extend(Some(plan(&gone, Tree::new())?).filter(|(_, plan)| !plan.is_empty()));
        }
    }
    Ok(Some(plans))
}
