//! Matches the objects of the old render with those of the new one.

use std::collections::BTreeMap;
use std::ptr;

use super::fields::{self, FieldChange, Renames};
use super::snapshot::Snapshot;
use crate::kubernetes::object::{Lifecycle, Object, Stage, Unit};

pub enum Pair<'a> {
    Added(&'a Object),
    Removed(&'a Object),
    Same(&'a Object),
    /// `fields` leaves out hashed names, so it may be empty although the two differ.
    Changed {
        old: &'a Object,
        new: &'a Object,
        fields: Vec<FieldChange>,
    },
}

impl<'a> Pair<'a> {
    pub fn before(&self) -> Option<&'a Object> {
        match self {
            Self::Added(_) => None,
            Self::Removed(old) | Self::Same(old) | Self::Changed { old, .. } => Some(old),
        }
    }

    pub fn after(&self) -> Option<&'a Object> {
        match self {
            Self::Removed(_) => None,
            Self::Added(new) | Self::Same(new) | Self::Changed { new, .. } => Some(new),
        }
    }

    pub fn fields(&self) -> &[FieldChange] {
        if let Self::Changed { fields, .. } = self { fields } else { &[] }
    }

    /// The object, if the cluster does not have one of its name yet.
    pub fn created(&self) -> Option<&'a Object> {
        match self {
            Self::Added(new) => Some(new),
            Self::Changed { old, new, .. } if old.name() != new.name() => Some(new),
            _ => None,
        }
    }

    /// The old object, if the new one has another hash in its name. Flux prunes the old one.
    pub fn replaced(&self) -> Option<&'a Object> {
        self.created().and(self.before())
    }
}

/// Pairs every object of both renders, including the unchanged ones.
pub fn pairs<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<Pair<'a>> {
    let mut unmatched: BTreeMap<_, _> =
        old.entries().map(|(object, path)| (object.identity(), (object, path))).collect();
    let mut partners: Vec<_> = new.objects().map(|object| unmatched.remove(&object.identity())).collect();
    for ((object, path), partner) in new.entries().zip(&mut partners) {
        if partner.is_none() && matches!(object.lifecycle, Lifecycle::Mounted | Lifecycle::Immutable) {
            let found = unmatched.iter().find(|(_, (old, old_path))| is_successor(object, path, old, old_path));
            *partner = found.map(|(key, _)| *key).and_then(|key| unmatched.remove(&key));
        }
    }

    let matched = || new.objects().zip(partners.iter().map(|partner| partner.map(|(old, _)| old)));
    let renames: Renames =
        matched().filter_map(|(new, old)| Some((old?.name(), new.name())).filter(|(old, new)| old != new)).collect();
    let pair = |(new, old): (&'a Object, Option<&'a Object>)| match old {
        Some(old) if ptr::eq(old, new) || (old.body == new.body && old.last_unit() == new.last_unit()) => {
            Pair::Same(new)
        }
        Some(old) => Pair::Changed { old, new, fields: fields::of_object(old, new, &renames) },
        None => Pair::Added(new),
    };
    matched().map(pair).chain(unmatched.into_values().map(|(old, _)| Pair::Removed(old))).collect()
}

/// A file's name has no hash, so a successor has the same path. The exception is the Backup that a migration waits for:
/// its name includes the release, so it is matched by its stage.
fn is_successor(new: &Object, path: &str, old: &Object, old_path: &str) -> bool {
    let is_same_backup_stage = matches!(new.unit, Unit::Service(_, Stage::Backup)) && new.unit == old.unit;
    (new.kind(), new.namespace()) == (old.kind(), old.namespace()) && (path == old_path || is_same_backup_stage)
}
