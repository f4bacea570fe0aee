//! Why a pod is not the same as before.

use std::collections::BTreeSet;

use crate::diff::Sides;
use crate::diff::fields::FieldChange;
use crate::diff::pair::Pair;
use crate::diff::words::{code, phrase};
use crate::kubernetes::object::{self, text};

const RELEASE: &str = "spec.template.metadata.labels[forgec.dev/release]";

/// "release 2026.1 → 2026.2", if the pods go to another.
pub fn release(pair: &Pair) -> Option<String> {
    let change = pair.fields().iter().find(|change| change.path == RELEASE)?;
    Some(format!("release {} → {}", change.before.as_ref()?, change.after.as_ref()?))
}

/// The object's own changes below `path`, one phrase for each field.
pub fn fields(pair: &Pair, path: &str) -> Vec<String> {
    let by_release = release(pair).is_some();
    let is_told = |change: &FieldChange| by_release && (change.path == RELEASE || change.is_image());
    let changes: Vec<_> = pair.fields().iter().filter(|change| change.is_in(path) && !is_told(change)).collect();
    phrases(&changes)
}

/// The ConfigMaps that the object mounts and that have new content.
pub fn config_maps<'a>(sides: &Sides<'a>, pair: &Pair) -> Vec<&'a Pair<'a>> {
    let Some(new) = pair.after() else { return Vec::new() };
    let mut names = BTreeSet::new();
    object::walk(&new.body, &mut |key, value| {
        names.extend(key.starts_with("configMap").then(|| text(&value["name"])));
    });
    let is_mounted = |it: &object::Object| it.namespace() == new.namespace() && names.contains(it.name());
    sides.pairs.iter().filter(|other| other.replaced().is_some() && other.after().is_some_and(is_mounted)).collect()
}

/// The options that change in those, one phrase for each.
pub fn options(sides: &Sides, pair: &Pair) -> Vec<String> {
    let changes = config_maps(sides, pair).into_iter().flat_map(Pair::fields);
    phrases(&changes.filter(|change| !change.is_in("metadata")).collect::<Vec<_>>())
}

pub fn phrases(changes: &[&FieldChange]) -> Vec<String> {
    let describe = |same: &[&FieldChange]| {
        let change = same.first()?;
        let name = change.option.as_deref().unwrap_or(change.short_path());
        // A line of a script means nothing on its own.
        let is_one_value = same.len() == 1 && (change.file().is_none() || change.option.is_some());
        Some(if is_one_value { phrase(name, change) } else { format!("{} changes", code(name)) })
    };
    changes.chunk_by(|a, b| (&a.path, &a.option) == (&b.path, &b.option)).filter_map(describe).collect()
}
