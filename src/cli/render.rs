//! `forgec render` in its three forms.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::selection::Selection;
use super::{Outcome, count, note, print, session};
use crate::emit::Tree;
use crate::project::{Plan, Project};

pub fn write(project: &Project, selection: &Selection) -> Result<Outcome> {
    let Some(plans) = plans(project, &selection.named(project)?)? else { return Ok(Outcome::Refused) };
    plans.par_iter().try_for_each(|(_, plan)| project.apply(plan))?;
    for (name, plan) in &plans {
        let written = count(plan.missing.len() + plan.changed.len(), "file");
        note(&format!("out/{name}: {written} written, {} deleted, {} unchanged", plan.stale.len(), plan.unchanged));
    }
    Ok(Outcome::Success)
}

pub fn check(project: &Project, selection: &Selection) -> Result<Outcome> {
    let Some(plans) = plans(project, &selection.named(project)?)? else { return Ok(Outcome::Refused) };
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
    let (stream, report) = session::examine_file(directory, file, |compiled| compiled.stream())?;
    session::show(&report);
    stream.map_or(Ok(Outcome::Refused), |stream| print(&stream))
}

/// What has to change in each folder of `out/`. It is all worked out before anything is written.
fn plans(project: &Project, wanted: &[String]) -> Result<Option<Vec<(String, Plan)>>> {
    let names = project.environments(wanted)?;
    let history = project.history(None)?;
    let plan = |name: &str, tree| Ok((name.to_owned(), project.plan(name, tree)?));
    let Some(mut plans) =
        session::compile_all(project, &names, &history, |name, compiled| plan(name, compiled.tree()))?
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
