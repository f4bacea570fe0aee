//! A document's tree, and which of its fields were refused.

use std::collections::BTreeSet;

use crate::syntax::diagnostic::{Code, Diagnostic, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

/// A document as it was written, which later steps ask for the place of a field.
#[derive(Debug)]
pub struct Document {
    root: Node,
    refused: Fields,
    unsupported: Fields,
}

/// Sorted, since a file can have thousands of mistakes and each asks about the others.
#[derive(Debug, Default)]
struct Fields(BTreeSet<Vec<String>>);

impl Fields {
    fn insert(&mut self, field: &Field) {
        self.0.insert(field.names().map(str::to_owned).collect());
    }

    /// Whether one of them is, contains or is inside `field`.
    fn overlap(&self, field: &Field) -> bool {
        let names: Vec<_> = field.names().map(str::to_owned).collect();
        (0..names.len()).any(|length| self.0.contains(&names[..length]))
            || self.0.range(names.clone()..).next().is_some_and(|next| next.starts_with(&names))
    }
}

impl Document {
    pub fn new(root: Node) -> Self {
        Self { root, refused: Fields::default(), unsupported: Fields::default() }
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn at(&self, field: impl Into<Field>) -> Place {
        let field = field.into();
        Place { already_refused: self.is_refused(&field), ..Place::new(self.root.locate(&field), &field) }
    }

    /// Whether the user wrote `field`, as opposed to a default supplying it.
    pub fn has(&self, field: impl Into<Field>) -> bool {
        self.root.find(&field.into()).is_some_and(|node| !node.is_null())
    }

    /// Whether `field`, something in it or something around it was refused.
    pub fn is_refused(&self, field: &Field) -> bool {
        self.refused.overlap(field)
    }

    /// Whether `field` asks for something that forgec cannot render, so that what it does render is beside the point.
    pub fn is_unsupported(&self, field: &Field) -> bool {
        self.unsupported.overlap(field)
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
