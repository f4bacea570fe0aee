//! Compares the plane with the lock of the previous render, and refuses unsafe changes.
//!
//! The previous render can only cause errors and warnings. It never affects the output.

mod broker;
mod changes;
mod fact;
mod facts;
mod fleet;
mod floor;
mod lock;
mod outside;
mod own_fields;
mod protection;
mod regions;
mod release;
mod removal;
mod rename;

pub use broker::logins_in as broker_logins_in;
pub use fact::Fact;
pub use facts::facts;
pub use fleet::PlaneSummary;
pub use floor::floor;
pub use lock::{LOCK_FILE, Lock};
pub use protection::encryption_in;
pub use rename::Identity;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::Plane;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::source::InputFile;

/// The locks of a project before the change. The default value has no locks, so it refuses no change.
#[derive(Default)]
pub struct History {
    /// The environments that the project has now.
    present: Vec<String>,
    locks: BTreeMap<String, LazyLockFile>,
    /// Whether the locks come from the disk and not from git. Their output may then never have been applied.
    is_outside_git: bool,
}

/// A lock file that is parsed when it is first needed.
struct LazyLockFile {
    file: InputFile,
    lock: OnceLock<(Option<Lock>, Report)>,
}

impl History {
    pub fn new(present: Vec<String>, locks: BTreeMap<String, InputFile>) -> Self {
        let locks =
            locks.into_iter().map(|(name, file)| (name, LazyLockFile { file, lock: OnceLock::new() })).collect();
        Self { present, locks, is_outside_git: false }
    }

    pub fn outside_git(present: Vec<String>, locks: BTreeMap<String, InputFile>) -> Self {
        Self { is_outside_git: true, ..Self::new(present, locks) }
    }

    /// The environments that the project has, including those that a sparse checkout hides.
    pub fn present(&self) -> &[String] {
        &self.present
    }

    /// The previous lock of this environment. If the environment was renamed, this is the lock under its old name.
    pub fn previous(&self, spec: &Spec, report: &mut Report) -> Option<&Lock> {
        let lock = self.read(self.former_name(&Identity::new(spec)).unwrap_or(&spec.name), report)?;
        let metadata = &spec.plane.metadata;
        if self.is_outside_git && (&lock.name, &lock.namespace) != (&metadata.name, &metadata.namespace) {
            let message = format!("this is a new plane: the last render had `{}` in `{}`", lock.name, lock.namespace);
            let help =
                "if that plane is running, change the name and the namespace back. In git, forgec would refuse this";
            report.add(Code::NewPlane, spec.plane_document.at("metadata"), message, help);
            return None;
        }
        Some(lock)
    }

    /// The environments that have a lock but no longer have a folder.
    fn removed_environments(&self) -> impl Iterator<Item = &String> {
        self.locks.keys().filter(|name| !self.present.contains(name))
    }

    fn read(&self, environment: &str, report: &mut Report) -> Option<&Lock> {
        let LazyLockFile { file, lock } = self.locks.get(environment)?;
        let (lock, problems) = lock.get_or_init(|| {
            let mut problems = Report::default();
            (Lock::read(file, &mut problems), problems)
        });
        for problem in problems.sorted() {
            report.push(problem.clone());
        }
        lock.as_ref()
    }
}

/// Reports the errors and warnings for the change from `old` to `new`.
pub fn check(spec: &Spec, plane: &Plane, old: Option<&Lock>, new: &Lock, facts: &[Fact], report: &mut Report) {
    changes::check(spec, facts, old, new, report);
    if let Some(old) = old {
        release::check(spec, plane, old, new, report);
        broker::check(spec, plane, old, report);
        protection::check(spec, old, report);
    }
    removal::check(spec, old, report);
}
