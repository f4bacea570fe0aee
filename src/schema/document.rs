use crate::diagnostic::{Code, Diagnostic, Place, Report};
use crate::field::Field;
use crate::yaml::Node;

/// A document as it was written, which later steps ask for the place of a field.
#[derive(Debug)]
pub struct Document {
    root: Node,
    refused: Vec<Field>,
    unsupported: Vec<Field>,
}

impl Document {
    pub fn new(root: Node) -> Self {
        Self { root, refused: Vec::new(), unsupported: Vec::new() }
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
        self.refused.iter().any(|refused| refused.overlaps(field))
    }

    /// Whether `field` asks for something that forgec cannot render, so that what it does render is beside the point.
    pub fn is_unsupported(&self, field: &Field) -> bool {
        self.unsupported.iter().any(|unsupported| unsupported.overlaps(field))
    }

    pub fn refuse(&mut self, diagnostic: Diagnostic, report: &mut Report) {
        if diagnostic.code == Code::Unsupported {
            self.unsupported.push(diagnostic.place.field.clone());
        }
        self.mark_refused(diagnostic.place.field.clone());
        report.push(diagnostic);
    }

    pub(super) fn mark_refused(&mut self, field: Field) {
        self.refused.push(field);
    }
}
