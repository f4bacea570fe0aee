//! A change to one object or file in git.

use std::collections::BTreeSet;

use serde::Serialize;

use super::effect::Subject;
use super::fields::FieldChange;
use super::pair::Pair;
use super::{Snapshot, config};

#[derive(Clone, Serialize)]
pub struct Change {
    pub action: Action,
    #[serde(flatten)]
    pub subject: Subject,
    pub fields: Vec<FieldChange>,
    /// Describes the access that this change newly allows, if there is any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widens: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Change,
    Add,
    Remove,
}

const OPENBAO: &str = "openbao/";

impl Change {
    /// Returns `None` if the object is unchanged, or if only hashed names differ.
    pub fn of(pair: &Pair, widens: Option<String>) -> Option<Self> {
        let action = match pair {
            Pair::Added(_) => Action::Add,
            Pair::Removed(_) => Action::Remove,
            Pair::Same(_) => return None,
            Pair::Changed { fields, .. } => (!fields.is_empty()).then_some(Action::Change)?,
        };
        Some(Self { action, subject: Subject::of_pair(pair), fields: pair.fields().to_vec(), widens })
    }
}

/// The changes to the files that an administrator applies to OpenBao.
pub fn of_openbao_files(environment: &str, old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    files(environment, old, new, |path| path.starts_with(OPENBAO))
}

/// The README and the lock repeat what the objects say, so they are reported only when nothing else changes.
pub fn of_other_files(environment: &str, old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    files(environment, old, new, |path| !path.starts_with(OPENBAO))
}

fn files(environment: &str, old: &Snapshot, new: &Snapshot, wanted: fn(&str) -> bool) -> Vec<Change> {
    let paths: BTreeSet<_> = old.files.keys().chain(new.files.keys()).filter(|path| wanted(path)).collect();
    let change = |path: &String| {
        let (action, fields) = match (old.files.get(path), new.files.get(path)) {
            (before, after) if before == after => return None,
            // A file that was edited by hand may hold a Secret's values, so its content is not shown.
            (Some(_), Some(_)) if path.ends_with(".yaml") => (Action::Change, Vec::new()),
            (Some(before), Some(after)) => (Action::Change, config::between("", before, after)),
            (None, _) => (Action::Add, Vec::new()),
            (_, None) => (Action::Remove, Vec::new()),
        };
        Some(Change { action, subject: Subject::file(environment, path), fields, widens: None })
    };
    paths.into_iter().filter_map(change).collect()
}
