//! Which object of the old render is which of the new one.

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
    Both {
        old: &'a Object,
        new: &'a Object,
        fields: Vec<FieldChange>,
    },
}

impl<'a> Pair<'a> {
    pub fn before(&self) -> Option<&'a Object> {
        match self {
            Self::Added(_) => None,
            Self::Removed(old) | Self::Same(old) | Self::Both { old, .. } => Some(old),
        }
    }

    pub fn after(&self) -> Option<&'a Object> {
        match self {
            Self::Removed(_) => None,
            Self::Added(new) | Self::Same(new) | Self::Both { new, .. } => Some(new),
        }
    }

    pub fn fields(&self) -> &[FieldChange] {
        if let Self::Both { fields, .. } = self { fields } else { &[] }
    }

    /// The object, if the cluster does not have one of its name yet.
    pub fn created(&self) -> Option<&'a Object> {
        match self {
            Self::Added(new) => Some(new),
            Self::Both { old, new, .. } if old.name() != new.name() => Some(new),
            _ => None,
        }
    }

    /// The predecessor under another hash, which is pruned.
    pub fn replaced(&self) -> Option<&'a Object> {
        self.created().and(self.before())
    }
}

/// Every object of either side, the unchanged ones too.
pub fn pairs<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<Pair<'a>> {
    let mut left: BTreeMap<_, _> = old.entries().map(|it| (it.0.identity(), it)).collect();
    let mut partners: Vec<_> = new.objects().map(|object| left.remove(&object.identity())).collect();
    for ((object, path), partner) in new.entries().zip(&mut partners) {
        if partner.is_none() && matches!(object.lifecycle, Lifecycle::Mounted | Lifecycle::Immutable) {
            let found = left.iter().find(|(_, (old, old_path))| succeeds(object, path, old, old_path));
            *partner = found.map(|(key, _)| *key).and_then(|key| left.remove(&key));
        }
    }

    let matched = || new.objects().zip(partners.iter().map(|partner| partner.map(|(old, _)| old)));
    let renames: Renames =
        matched().filter_map(|(new, old)| Some((old?.name(), new.name())).filter(|(old, new)| old != new)).collect();
    let pair = |(new, old): (&'a Object, Option<&'a Object>)| match old {
        Some(old) if ptr::eq(old, new) || (old.body == new.body && old.last_unit() == new.last_unit()) => {
            Pair::Same(new)
        }
        Some(old) => Pair::Both { old, new, fields: fields::of_object(old, new, &renames) },
        None => Pair::Added(new),
    };
    matched().map(pair).chain(left.into_values().map(|(old, _)| Pair::Removed(old))).collect()
}

/// Files are named without the hash. Only the Backup that gates a migration also has the release in its name.
fn succeeds(new: &Object, path: &str, old: &Object, old_path: &str) -> bool {
    let same_gate = matches!(new.unit, Unit::Service(_, Stage::Backup)) && new.unit == old.unit;
    (new.kind(), new.namespace()) == (old.kind(), old.namespace()) && (path == old_path || same_gate)
}
