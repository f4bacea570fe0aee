//! `forgec render` in its three forms.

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
    let close = |name: &str, plan| (name.to_owned(), staging.close(name, plan));
    let Some(staged) = for_each_plan(project, selection, |files| staging.write(files), close)? else {
        return Ok(Outcome::Refused);
    };
    staged.par_iter().try_for_each(|(_, staged)| staging.put_in_place(staged))?;
    for (name, it) in &staged {
        let written = count(it.written, "file");
        note(&format!("out/{name}: {written} written, {} deleted, {} unchanged", it.deleted(), it.unchanged));
    }
    Ok(Outcome::Success)
}

pub fn check(project: &Project, selection: &Selection) -> Result<Outcome> {
    let _still = project.hold_still()?;
    let Some(drifts) = for_each_plan(project, selection, |_| Ok(()), |_, plan| drift(&plan))? else {
        return Ok(Outcome::Refused);
    };
    let left_over = project.left_over().map(|path| format!("stale    {path}\n"));
    let lines: String = drifts.into_iter().chain(left_over).collect();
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

/// What `take` makes of the plan for each folder of `out/`, or `None` if an environment is refused. `write` gets the
/// plan's new files before that.
fn for_each_plan<T: Send>(
    project: &Project,
    selection: &Selection,
    write: impl Fn(&Tree) -> Result<()> + Sync,
    take: impl Fn(&str, Plan) -> T + Sync,
) -> Result<Option<Vec<T>>> {
    let chosen = selection.choose(project, None)?;
    let one = |name: &str, compiled: Compiled| {
        let plan = project.output(name)?.plan(compiled.files(), &write)?;
        Ok((take(name, plan), compiled.former_name))
    };
    let Some(taken) = session::compile_all(project, &chosen, one)? else { return Ok(None) };
    let (mut taken, former_names): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
    for gone in project.orphaned_outputs(chosen.history.present())? {
        if chosen.with_gone || former_names.iter().flatten().any(|name| *name == gone) {
            let plan = project.output(&gone)?.plan(Tree::new(), &write)?;
            taken.extend((!plan.is_empty()).then(|| take(&gone, plan)));
        }
    }
    Ok(Some(taken))
}
