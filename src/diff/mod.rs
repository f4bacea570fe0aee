//! Two renders of an environment become what changes between them, and what that does in the cluster.
//!
//! Everything is read off the objects, as Flux and Kubernetes will read them, so patches are accounted for.
//! It assumes that the cluster has applied the older render.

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
pub use words::count;

use crate::syntax::diagnostic::Diagnostic;
use change::Change;
use effect::{Effect, Kind, Subject};
use snapshot::PlaneName;

pub struct Diff {
    pub name: String,
    plane: Option<PlaneName>,
    /// The gravest first.
    effects: Vec<Effect>,
    changes: Vec<Change>,
}

/// What the effects are worked out from.
struct Sides<'a> {
    name: &'a str,
    /// Differs from `name` if the environment is renamed.
    old_name: &'a str,
    old: &'a Snapshot,
    new: &'a Snapshot,
    pairs: &'a [pair::Pair<'a>],
    files: &'a [Change],
}

pub fn between(name: &str, old_name: &str, old: &Snapshot, new: &Snapshot) -> Diff {
    if name == old_name && old.files == new.files {
        return Diff::empty(name);
    }
    let (pairs, files) = (pair::pairs(old, new), change::of_files(name, old, new));
    let sides = Sides { name, old_name, old, new, pairs: &pairs, files: &files };
    let effects = effects::all(&sides);
    let mut changes: Vec<_> = pairs.iter().filter_map(|pair| Change::of(pair, effects::widens(&sides, pair))).collect();
    changes.extend(files);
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

    /// If there are errors, `render` will write nothing, so they are the only effects.
    pub fn refuse<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        for error in diagnostics.into_iter().filter(|diagnostic| diagnostic.is_error()) {
            let reason = format!("Refused ({}): {}. Help: {}", error.code.name(), error.message, error.help);
            self.effects.retain(|effect| effect.kind == Kind::Blocked);
            self.effects.push(Effect::new(Kind::Blocked, Subject::environment(&self.name), reason));
            self.changes.iter_mut().for_each(|change| change.widens = None);
        }
    }
}
