//! `forgec render` in its three forms.

use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::selection::Selection;
use super::{Outcome, count, note, print, session};
use crate::compile::Compiled;
use crate::emit::Tree;
use crate::project::{Plan, Project};

pub fn write(project: &Project, selection: &Selection) -> Result<Outcome> {
    let staging = project.stage()?;
    let stage = |name: &str, plan| Ok((name.to_owned(), staging.add(name, plan)?));
    let Some(staged) = for_each_plan(project, selection, stage)? else { return Ok(Outcome::Refused) };
    staged.par_iter().try_for_each(|(_, staged)| staging.put_in_place(staged))?;
    for (name, it) in &staged {
        let written = count(it.written, "file");
        note(&format!("out/{name}: {written} written, {} deleted, {} unchanged", it.deleted(), it.unchanged));
    }
    Ok(Outcome::Success)
}

pub fn check(project: &Project, selection: &Selection) -> Result<Outcome> {
    let _still = project.hold_still()?;
    let Some(drifts) = for_each_plan(project, selection, |_, plan| Ok(drift(&plan)))? else {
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
    let (stream, report) = session::examine_file(directory, file, |compiled| compiled.stream())?;
    session::show(&report);
    stream.map_or(Ok(Outcome::Refused), |stream| print(&stream))
}

fn drift(plan: &Plan) -> String {
    let missing = plan.missing.keys().map(|path| format!("missing  {path}\n"));
    let changed = plan.changed.keys().map(|path| format!("changed  {path}\n"));
    missing.chain(changed).chain(plan.stale.iter().map(|path| format!("stale    {path}\n"))).collect()
}

/// What `take` makes of the plan for each folder of `out/`, or `None` if an environment is refused.
fn for_each_plan<T: Send>(
    project: &Project,
    selection: &Selection,
    take: impl Fn(&str, Plan) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let chosen = selection.choose(project, None)?;
    let taken = if let [name] = chosen.environments.as_slice() {
        // One environment leaves a core idle at times. Freeing its objects would only delay the exit.
        let tree = |_: &str, compiled: Compiled| Ok(ManuallyDrop::new(compiled).tree());
        let meanwhile = || (project.close_history(), project.output(name));
        let (trees, ((), output)) = rayon::join(|| session::compile_all(project, &chosen, tree), meanwhile);
        trees?
            .and_then(|mut trees| trees.pop())
            .map(|tree| anyhow::Ok(vec![take(name, output?.plan(tree)?)?]))
            .transpose()?
    } else {
        session::compile_all(project, &chosen, |name, it| take(name, project.output(name)?.plan(it.tree())?))?
    };
    let Some(mut taken) = taken else { return Ok(None) };
    if chosen.with_gone {
        for gone in project.orphaned_outputs(&project.environments(&[])?)? {
            let plan = project.output(&gone)?.plan(Tree::new())?;
            taken.extend((!plan.is_empty()).then(|| take(&gone, plan)).transpose()?);
        }
    }
    Ok(Some(taken))
}
