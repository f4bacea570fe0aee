//! Compares two renders of an environment.
//!
//! This module holds the comparison of objects and files, the prediction of what the changes do in the cluster, and the
//! printers for text, Markdown and JSON. The prediction assumes that the cluster has applied the older render.
//!
//! It may not know the spec or the service descriptors. It reads only the rendered objects and files, as Flux and
//! Kubernetes do, so the result includes the user's patches. It may not know the disk, git or the command line either:
//! the caller passes in both renders.

mod change;
mod config;
mod effect;
mod effects;
mod fields;
mod pair;
mod print;
mod resume;
mod snapshot;
mod words;

pub use print::{json, markdown, text};
pub use resume::resumes;
pub use snapshot::Snapshot;
pub use words::{count, listed};

use crate::syntax::diagnostic::Diagnostic;
use change::Change;
use effect::{Effect, Kind, Subject};
use snapshot::PlaneName;

pub struct Diff {
    pub name: String,
    plane: Option<PlaneName>,
    /// These are sorted with the most serious first.
    effects: Vec<Effect>,
    changes: Vec<Change>,
}

/// The old and the new side of a comparison, from which the effects are predicted.
struct Sides<'a> {
    name: &'a str,
    /// This differs from `name` if the environment is renamed.
    old_name: &'a str,
    old: &'a Snapshot,
    new: &'a Snapshot,
    pairs: &'a [pair::Pair<'a>],
    openbao_changes: &'a [Change],
}

pub fn between(name: &str, old_name: &str, old: &Snapshot, new: &Snapshot) -> Diff {
    if name == old_name && old.files == new.files {
        return Diff::empty(name);
    }
    let pairs = pair::pairs(old, new);
    let openbao_changes = change::of_openbao_files(name, old, new);
    let sides = Sides { name, old_name, old, new, pairs: &pairs, openbao_changes: &openbao_changes };
    let effects = effects::all(&sides);
    let mut changes: Vec<_> = pairs.iter().filter_map(|pair| Change::of(pair, effects::widens(&sides, pair))).collect();
    changes.extend(openbao_changes);
    if changes.is_empty() {
        changes = change::of_other_files(name, old, new);
    }
    Diff { name: name.to_owned(), plane: new.plane().or_else(|| old.plane()), effects, changes }
}

impl Diff {
    pub fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), plane: None, effects: Vec::new(), changes: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.changes.is_empty()
    }

    /// Adds each error as a blocking effect. After an error `render` writes nothing, so all other kinds of effect are
    /// removed.
    pub fn refuse<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        for error in diagnostics.into_iter().filter(|diagnostic| diagnostic.is_error()) {
            let reason = format!("Refused ({}): {}. Help: {}", error.code.name(), error.message, error.help);
            self.effects.retain(|effect| effect.kind == Kind::Blocked);
            self.effects.push(Effect::new(Kind::Blocked, Subject::environment(&self.name), reason));
            for change in &mut self.changes {
                change.widens = None;
            }
        }
    }
}
