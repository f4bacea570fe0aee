//! `forgec render` writes `out/`. With `--check` it only compares, and with `--file` it prints the objects of one file.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::selection::Selection;
use super::{Outcome, count, note, print, session};
use crate::compiler::Compiled;
use crate::compiler::emit::{self, Tree};
use crate::project::{Plan, Project};

pub fn write(project: &Project, selection: &Selection) -> Result<Outcome> {
    let staging = project.stage()?;
    let steps = |name: &str, plan| (name.to_owned(), staging.remaining_steps(name, plan));
    let Some(staged) = for_each_plan(project, selection, |files| staging.write(files), steps)? else {
        return Ok(Outcome::Refused);
    };
    staged.par_iter().try_for_each(|(_, staged)| staging.put_in_place(staged))?;
    for (name, staged) in &staged {
        let written = count(staged.written, "file");
        note(&format!("out/{name}: {written} written, {} deleted, {} unchanged", staged.deleted(), staged.unchanged));
    }
    Ok(Outcome::Success)
}

pub fn check(project: &Project, selection: &Selection) -> Result<Outcome> {
    let _lock = project.lock_for_reading()?;
    let Some(drifts) = for_each_plan(project, selection, |_| Ok(()), |_, plan| drift(&plan))? else {
        return Ok(Outcome::Refused);
    };
    let abandoned = project.abandoned_staging().map(|path| format!("stale    {path}\n"));
    let lines: String = drifts.into_iter().chain(abandoned).collect();
    if lines.is_empty() {
        note("out/ is up to date.");
        return Ok(Outcome::Success);
    }
    print(&lines)?;
    let files = count(lines.lines().count(), "file");
    note(&format!("out/ differs from its inputs in {files}. Run `forgec render` and commit the result."));
    Ok(Outcome::Refused)
}

pub fn file(directory: &Path, file: &Path) -> Result<Outcome> {
    let (stream, report) = session::examine_file(directory, file, |compiled| emit::stream(&compiled.objects))?;
    session::show(&report);
    stream.map_or(Ok(Outcome::Refused), |stream| print(&stream))
}

fn drift(plan: &Plan) -> String {
    let missing = plan.missing.iter().map(|path| format!("missing  {path}\n"));
    let changed = plan.changed.iter().map(|path| format!("changed  {path}\n"));
    missing.chain(changed).chain(plan.stale.iter().map(|path| format!("stale    {path}\n"))).collect()
}

/// Plans the changes to each folder of `out/`. It passes a plan's new files to `write`, and then the plan to
/// `use_plan`. Returns `None` if an environment has an error.
fn for_each_plan<T: Send>(
    project: &Project,
    selection: &Selection,
    write: impl Fn(&Tree) -> Result<()> + Sync,
    use_plan: impl Fn(&str, Plan) -> T + Sync,
) -> Result<Option<Vec<T>>> {
    let chosen = selection.choose(project, None)?;
    let plan_environment = |name: &str, compiled: Compiled| {
        let (files, output) = rayon::join(|| compiled.files(), || project.output(name));
        let (output, former_name) = (output?, compiled.former_name.clone());
        let (plan, ()) = rayon::join(|| output.plan(files, &write), || drop(compiled));
        Ok((use_plan(name, plan?), former_name))
    };
    let Some(results) = session::compile_all(project, &chosen, plan_environment)? else { return Ok(None) };
    let (mut results, former_names): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    for orphan in project.orphaned_outputs(chosen.history.present())? {
        if chosen.includes_removed || former_names.iter().flatten().any(|name| *name == orphan) {
            let plan = project.output(&orphan)?.plan(Tree::new(), &write)?;
            if !plan.is_empty() {
                results.push(use_plan(&orphan, plan));
            }
        }
    }
    Ok(Some(results))
}
