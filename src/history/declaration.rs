//! The services as the spec declares them, whether or not they could be resolved.

use crate::descriptor::Folder;
use crate::diagnostic::Place;
use crate::field::Field;
use crate::parse::Spec;
use crate::schema::Document;
use crate::spec::ServiceSpec;

pub struct Declaration<'a> {
    /// The service's name in the lock.
    pub key: String,
    pub folder: &'a Folder,
    pub given: &'a ServiceSpec,
    pub document: &'a Document,
    /// The service's block in `document`.
    pub field: Field,
}

pub fn declarations<'a>(spec: &'a Spec) -> impl Iterator<Item = Declaration<'a>> {
    let in_plane = spec.plane.spec.services.iter().filter_map(|(key, given)| {
        let (folder, field) = (*spec.folders.get(key)?, Field::from("spec.services").property(key));
        Some(Declaration { key: key.clone(), folder, given, document: &spec.plane_document, field })
    });
    in_plane.chain(spec.documents.iter().map(|own| Declaration {
        key: format!("{}-{}", own.folder.name, own.name),
        folder: own.folder,
        given: &own.spec,
        document: &own.document,
        field: "spec".into(),
    }))
}

impl Declaration<'_> {
    pub fn at(&self, path: &str) -> Place {
        self.document.at(self.field.join(path))
    }

    pub fn has(&self, path: &str) -> bool {
        self.document.has(self.field.join(path))
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.document.root().find(&self.field.join(path))?.text()
    }
}
