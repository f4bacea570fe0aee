//! `forgec init` writes a new project.

use std::path::Path;

use anyhow::Result;

use super::{Outcome, note, schema};
use crate::project;

pub fn run(folder: &Path) -> Result<Outcome> {
    for path in project::scaffold(folder, &schema::built_in()?)? {
        note(&format!("wrote {path}"));
    }
    note("Next: edit environments/dev/, run `forgec render`, and follow out/dev/README.md.");
    Ok(Outcome::Success)
}
