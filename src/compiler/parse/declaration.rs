//! The services as the spec declares them, whether or not they could be resolved.

use super::Spec;
use crate::model::ServiceSpec;
use crate::model::descriptor::Folder;
use crate::syntax::diagnostic::Place;
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

pub struct Declaration<'a> {
    /// The service's name in the lock.
    pub key: String,
    pub folder: &'a Folder,
    pub spec: &'a ServiceSpec,
    pub document: &'a Document,
    /// The path of the service's spec in `document`.
    pub field: Field,
    /// The `metadata.name` of `document`.
    pub document_name: &'a str,
    pub namespace: &'a str,
}

impl Spec<'_> {
    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        let in_plane = self.plane.spec.services.iter().filter_map(|(key, service)| {
            let (folder, field) = (*self.folders.get(key)?, Field::from("spec.services").property(key));
            let (document, metadata) = (&self.plane_document, &self.plane.metadata);
            let namespace = service.namespace.as_ref().map_or(&metadata.namespace, |own| &own.name);
            Some(Declaration {
                key: key.clone(),
                folder,
                spec: service,
                document,
                field,
                document_name: &metadata.name,
                namespace,
            })
        });
        in_plane.chain(self.documents.iter().map(|own| Declaration {
            key: format!("{}-{}", own.folder.name, own.name),
            folder: own.folder,
            spec: &own.spec,
            document: &own.document,
            field: "spec".into(),
            document_name: &own.name,
            namespace: &own.namespace,
        }))
    }
}

impl Declaration<'_> {
    /// Whether the service is declared under `spec.services`, and not by a separate document.
    pub fn is_in_plane(&self) -> bool {
        self.folder.header.document.is_none()
    }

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
