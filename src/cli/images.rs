//! `forgec images` lists the images that the output refers to.

use std::collections::BTreeSet;

use anyhow::Result;

use super::selection::Selection;
use super::{Outcome, print, session};
use crate::compiler::emit;
use crate::project::Project;

pub fn run(project: &Project, selection: &Selection) -> Result<Outcome> {
    let chosen = selection.choose(project, None)?;
    let Some(lists) = session::compile_all(project, &chosen, |_, compiled| Ok(emit::images(compiled.objects.iter())))?
    else {
        return Ok(Outcome::Refused);
    };
    let images: BTreeSet<_> = lists.into_iter().flatten().collect();
    print(&images.into_iter().map(|image| image + "\n").collect::<String>())
}
