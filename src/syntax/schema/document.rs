//! A document's YAML tree, and the fields in it that have errors.

use std::collections::BTreeSet;

use crate::syntax::diagnostic::{Code, Diagnostic, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

/// A document as the user wrote it. Later steps use it to find the source position of a field.
#[derive(Debug)]
pub struct Document {
    root: Node,
    refused: FieldSet,
    unsupported: FieldSet,
}

/// A set of field paths. It is sorted for fast lookup, because a file can have thousands of errors and each one is
/// looked up among the others.
#[derive(Debug, Default)]
struct FieldSet(BTreeSet<Vec<String>>);

impl FieldSet {
    fn insert(&mut self, field: &Field) {
        self.0.insert(field.names().map(str::to_owned).collect());
    }

    /// Whether a field in the set equals `field`, contains it, or is inside it.
    fn overlaps(&self, field: &Field) -> bool {
        let names: Vec<_> = field.names().map(str::to_owned).collect();
        (0..names.len()).any(|length| self.0.contains(&names[..length]))
            || self.0.range(names.clone()..).next().is_some_and(|next| next.starts_with(&names))
    }
}

impl Document {
    pub fn new(root: Node) -> Self {
        Self { root, refused: FieldSet::default(), unsupported: FieldSet::default() }
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn at(&self, field: impl Into<Field>) -> Place {
        let field = field.into();
        Place { already_reported: self.is_refused(&field), ..Place::new(self.root.locate(&field), &field) }
    }

    /// Whether the user wrote `field`. A default value does not count.
    pub fn has(&self, field: impl Into<Field>) -> bool {
        self.root.find(&field.into()).is_some_and(|node| !node.is_null())
    }

    /// Whether there is an error on `field`, on a field inside it, or on a block that contains it.
    pub fn is_refused(&self, field: &Field) -> bool {
        self.refused.overlaps(field)
    }

    /// Whether `field` uses something that forgec does not support. Errors in the objects that are rendered for such a
    /// field are not worth reporting.
    pub fn is_unsupported(&self, field: &Field) -> bool {
        self.unsupported.overlaps(field)
    }

    pub fn refuse(&mut self, diagnostic: Diagnostic, report: &mut Report) {
        if diagnostic.code == Code::Unsupported {
            self.unsupported.insert(&diagnostic.place.field);
        }
        self.mark_refused(diagnostic.place.field.clone());
        report.push(diagnostic);
    }

    pub(super) fn mark_refused(&mut self, field: Field) {
        self.refused.insert(&field);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_overlaps_its_parents_and_children_but_not_its_siblings() {
        let mut fields = FieldSet::default();
        fields.insert(&Field::from("a.b"));
        let overlaps = |path: &str| fields.overlaps(&Field::from(path));
        assert_eq!(["a", "a.b", "a.b.c", "a.a", "a.c"].map(overlaps), [true, true, true, false, false]);
    }
}
