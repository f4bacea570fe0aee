//! Reads the documents that declare a service outside the ControlPlane, such as an `OVNCentral`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::plane_schema;
use crate::model::ServiceSpec;
use crate::model::descriptor::Folder;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::schema::{self, Document, Schema};
use crate::syntax::yaml::Node;

pub struct ServiceDocument<'a> {
    pub folder: &'a Folder,
    pub name: String,
    pub namespace: String,
    pub spec: ServiceSpec,
    pub document: Document,
}

#[derive(Deserialize)]
struct TypedDocument {
    metadata: Metadata,
    #[serde(default)]
    spec: ServiceSpec,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
    namespace: Option<String>,
}

pub fn read<'a>(
    roots: Vec<(&'a Folder, Node)>,
    plane_namespace: &str,
    report: &mut Report,
) -> Vec<ServiceDocument<'a>> {
    let mut documents: Vec<ServiceDocument> = Vec::new();
    let mut schemas = BTreeMap::new();
    for (folder, root) in roots {
        let compile_schema = || Schema::new(plane_schema::document(plane_schema::service(folder)));
        let Ok(schema) = schemas.entry(&folder.name).or_insert_with(compile_schema) else { continue };
        let (mut document, mut value) = schema.read(root, report);
        // Take out the kind's own fields first. One may have the same name as a field that all services have, such as
        // `gateway` on a chassis.
        let own_fields = folder.fields["properties"].as_object().into_iter().flatten();
        let own =
            own_fields.filter_map(|(field, _)| value.get_mut("spec")?.as_object_mut()?.remove_entry(field)).collect();
        let Some(TypedDocument { metadata, spec }) = schema::deserialize_valid_parts(value, &mut document, report)
        else {
            continue;
        };
        let spec = ServiceSpec { own, ..spec };
        let namespace = metadata.namespace.unwrap_or_else(|| plane_namespace.to_owned());
        let allows_any_namespace = folder.header.document.as_ref().is_some_and(|kind| kind.any_namespace);
        if namespace != plane_namespace && !allows_any_namespace {
            let message = format!("this runs in the plane's namespace, `{plane_namespace}`");
            report.add(Code::Unsupported, document.at("metadata.namespace"), message, "use that one, or leave it out");
        }
        if documents.iter().any(|other| other.folder.name == folder.name && other.name == metadata.name) {
            let message = format!("another document of this kind is named `{}` too", metadata.name);
            report.add(Code::Document, document.at("metadata.name"), message, "rename or remove one of them");
            continue;
        }
        documents.push(ServiceDocument { folder, name: metadata.name, namespace, spec, document });
    }
    documents.sort_by(|one, other| (&one.folder.name, &one.name).cmp(&(&other.folder.name, &other.name)));
    documents
}
