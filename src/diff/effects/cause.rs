//! Describes why a pod template has changed.

use std::collections::BTreeSet;

use crate::diff::Sides;
use crate::diff::fields::FieldChange;
use crate::diff::pair::Pair;
use crate::diff::words::{code, phrase};
use crate::kubernetes::object::{self, text};

const RELEASE: &str = "spec.template.metadata.labels[forgec.dev/release]";

/// Returns a phrase such as "release 2026.1 → 2026.2" if the pods move to another release.
pub fn release(pair: &Pair) -> Option<String> {
    let change = pair.fields().iter().find(|change| change.path == RELEASE)?;
    Some(format!("release {} → {}", change.before.as_ref()?, change.after.as_ref()?))
}

/// The object's own changes below `path`, one phrase for each field.
pub fn fields(pair: &Pair, path: &str) -> Vec<String> {
    let has_new_release = release(pair).is_some();
    let is_implied = |change: &FieldChange| has_new_release && (change.path == RELEASE || change.is_image());
    let changes: Vec<_> = pair.fields().iter().filter(|change| change.is_in(path) && !is_implied(change)).collect();
    phrases(&changes)
}

/// The ConfigMaps that the object mounts and that have new content.
pub fn config_maps<'a>(sides: &Sides<'a>, pair: &Pair) -> Vec<&'a Pair<'a>> {
    let Some(new) = pair.after() else { return Vec::new() };
    let mut names = BTreeSet::new();
    object::walk(&new.body, &mut |key, value| {
        if key.starts_with("configMap") {
            names.insert(text(&value["name"]));
        }
    });
    let is_mounted = |other: &object::Object| other.namespace() == new.namespace() && names.contains(other.name());
    sides.pairs.iter().filter(|other| other.replaced().is_some() && other.after().is_some_and(is_mounted)).collect()
}

/// The options that change in the mounted ConfigMaps, one phrase for each.
pub fn options(sides: &Sides, pair: &Pair) -> Vec<String> {
    let changes = config_maps(sides, pair).into_iter().flat_map(Pair::fields);
    phrases(&changes.filter(|change| !change.is_in("metadata")).collect::<Vec<_>>())
}

pub fn phrases(changes: &[&FieldChange]) -> Vec<String> {
    let describe = |same: &[&FieldChange]| {
        let change = same.first()?;
        let name = change.option.as_deref().unwrap_or(change.short_path());
        // One line of a script means nothing without its context, so only the file is named.
        let is_one_value = same.len() == 1 && (change.file().is_none() || change.option.is_some());
        Some(if is_one_value { phrase(name, change) } else { format!("{} changes", code(name)) })
    };
    changes.chunk_by(|a, b| (&a.path, &a.option) == (&b.path, &b.option)).filter_map(describe).collect()
}
