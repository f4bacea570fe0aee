//! Prints diffs as text for a terminal, as Markdown for a pull request, or as JSON for a program.

mod markdown;
mod outline;
mod repeats;
mod text;

pub use markdown::markdown;
pub use text::text;

use serde::Serialize;

use super::{Change, Diff, Effect};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    environments: Vec<Environment<'a>>,
}

#[derive(Serialize)]
struct Environment<'a> {
    name: &'a str,
    effects: &'a [Effect],
    changes: &'a [Change],
}

#[expect(clippy::expect_used, reason = "only keys that are not text can make this fail")]
pub fn json(diffs: &[Diff]) -> String {
    let environments =
        diffs.iter().map(|diff| Environment { name: &diff.name, effects: &diff.effects, changes: &diff.changes });
    serde_json::to_string_pretty(&Document { version: 1, environments: environments.collect() }).expect("JSON") + "\n"
}
