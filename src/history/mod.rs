//! What the previous render may refuse. It never shapes the output.

mod fleet;
mod floor;
mod frozen;
mod lock;
mod own_fields;
mod release;
mod removal;
mod rename;

pub use fleet::Standing;
pub use floor::floor;
pub use frozen::{Fact, facts};
pub use lock::{LOCK_FILE, Lock};

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::diagnostic::Report;
use crate::parse::Spec;
use crate::resolve::Plane;
use crate::source::InputFile;

/// The locks of a project before the change. The default holds none, and so vetoes nothing.
#[derive(Default)]
pub struct History {
    /// The environments that the project has now.
    present: Vec<String>,
    locks: BTreeMap<String, Unread>,
}

struct Unread {
    file: InputFile,
    lock: OnceLock<(Option<Lock>, Report)>,
}

impl History {
    pub fn new(present: Vec<String>, locks: impl Iterator<Item = (String, InputFile)>) -> Self {
        Self { present, locks: locks.map(|(name, file)| (name, Unread { file, lock: OnceLock::new() })).collect() }
    }

    /// The lock of this environment, or of the one that it was before it was renamed.
    pub fn previous(&self, spec: &Spec, report: &mut Report) -> Option<&Lock> {
        if self.locks.contains_key(&spec.name) {
            return self.read(&spec.name, report);
        }
        let mut gone = self.gone().filter_map(|name| self.read(name, &mut Report::default()));
        let metadata = &spec.plane.metadata;
        gone.find(|lock| !lock.allow_deletion && lock.name == metadata.name && lock.namespace == metadata.namespace)
    }

    /// Parses a lock before it is needed. [`Self::previous`] reports its problems.
    pub fn read_ahead(&self, environment: &str) {
        self.read(environment, &mut Report::default());
    }

    /// The environments that have a lock and no folder.
    fn gone(&self) -> impl Iterator<Item = &String> {
        self.locks.keys().filter(|name| !self.present.contains(name))
    }

    fn read(&self, environment: &str, report: &mut Report) -> Option<&Lock> {
        let Unread { file, lock } = self.locks.get(environment)?;
        let (lock, problems) = lock.get_or_init(|| {
            let mut problems = Report::default();
            (Lock::read(file, &mut problems), problems)
        });
        problems.sorted().into_iter().for_each(|problem| report.push(problem.clone()));
        lock.as_ref()
    }
}

/// Judges the change from `old` to `new`.
pub fn judge(spec: &Spec, plane: &Plane, old: Option<&Lock>, new: &Lock, facts: &[Fact], report: &mut Report) {
    if let Some(old) = old {
        frozen::judge(spec, facts, old, report);
        release::judge(spec, plane, old, new, report);
    }
    removal::judge(spec, old, report);
}
