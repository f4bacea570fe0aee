//! An environment's files become typed documents, with defaults filled in.

mod declaration;
mod documents;
mod extends;
mod kinds;
mod left_over;
mod other_files;
mod own_documents;
mod plane_schema;
mod sizing_profile;
mod standalone;
mod version;

pub use declaration::Declaration;
pub use documents::{ENVIRONMENT, PLANE, STAGE_ANNOTATION};
pub use kinds::{DocumentSchema, kinds};
pub use version::is_for_another_version;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::model::descriptor::{Catalog, Folder, Standalone};
use crate::model::{self, ControlPlane, Environment, Release, ServiceSpec};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::schema::{self, Document, Schema};
use crate::syntax::source::{Copied, InputFile, Neighbours, Source, Span};
use crate::syntax::yaml::Node;
use other_files::CopiedFiles;
use own_documents::OwnDocument;

pub struct Inputs<'a> {
    /// The environment's name, unless a lone file is compiled.
    pub name: Option<&'a str>,
    /// What to blame when a document is missing: the folder, or the lone file.
    pub location: String,
    /// The project's folder in its git repository, if it is in one. Only a diagnostic depends on it.
    pub in_repository: Option<String>,
    pub files: Vec<InputFile>,
    pub neighbours: &'a dyn Neighbours,
}

/// The valid parts of an environment's documents.
pub struct Spec<'a> {
    pub name: String,
    pub plane: ControlPlane,
    pub plane_document: Document,
    pub environment: Environment,
    pub environment_document: Document,
    /// The folder of each declared service.
    pub folders: BTreeMap<String, &'a Folder>,
    /// The services that have a document of their own.
    pub documents: Vec<OwnDocument<'a>>,
    /// The text of each patch that is in a file, by its index in `spec.patches`.
    pub patch_files: BTreeMap<usize, Arc<Source>>,
    /// The user's own objects.
    pub manifests: Vec<Document>,
    copied: CopiedFiles,
    /// The kind of document that `plane` was rewritten from. Its servers exist already, as do its passwords.
    pub standalone: Option<&'a Standalone>,
}

impl Spec<'_> {
    /// The key and the block of the identity service.
    pub fn identity(&self) -> Option<(&str, &ServiceSpec)> {
        let (key, _) = self.folders.iter().find(|(_, folder)| folder.is_identity())?;
        Some((key, self.plane.spec.services.get(key)?))
    }

    /// The database that service `key` uses, and the field that describes it.
    pub fn database(&self, key: &str) -> (&model::Database, Field) {
        let own = self.dedicated(key).and_then(|servers| servers.database.as_ref());
        (own.unwrap_or(&self.plane.spec.infrastructure.database), server_field(own.map(|_| key), "database"))
    }

    /// The same for its cache.
    pub fn cache(&self, key: &str) -> (&model::Cache, Field) {
        let own = self.dedicated(key).and_then(|servers| servers.cache.as_ref());
        (own.unwrap_or(&self.plane.spec.infrastructure.cache), server_field(own.map(|_| key), "cache"))
    }

    /// What exists already may hold an administrator, whose password must not be reset to a new one.
    pub fn admin_password_is_given(&self) -> bool {
        let exists = |(key, service): (_, &ServiceSpec)| service.is_external() || self.database(key).0.host.is_some();
        self.standalone.is_some()
            || self.plane.spec.infrastructure.database.host.is_some()
            || self.identity().is_none_or(exists)
    }

    pub fn dedicated(&self, key: &str) -> Option<&model::DedicatedServers> {
        self.plane.spec.services.get(key)?.dedicated_backing_services.as_ref()
    }

    /// What the `from` at `span` names, if that could be read.
    pub fn copied(&self, span: &Span, path: &str) -> Option<&Copied> {
        self.copied.get(&(span.source.path.clone(), path.to_owned()))
    }

    /// `report`, with fields spelled as in the document that the user wrote.
    pub fn with_written_field_names(&self, report: Report) -> Report {
        let (Some(kind), Some(key)) = (self.standalone, self.folders.keys().next()) else { return report };
        let tag = self.plane_document.at(Field::from("spec.services").property(key).join("image.tag"));
        standalone::restore_field_names(kind, &tag.span, &report)
    }
}

fn server_field(owner: Option<&str>, class: &str) -> Field {
    let dedicated = |key| Field::from("spec.services").property(key).property("dedicatedBackingServices");
    owner.map_or_else(|| Field::from("spec.infrastructure"), dedicated).property(class)
}

pub fn parse<'a>(inputs: &Inputs, catalog: &'a Catalog, report: &mut Report) -> Option<Spec<'a>> {
    let (mut files, folders) = extends::read(inputs, catalog, report)?;
    version::check(&files, report)?;
    let given = files.take_environment(report).map(|root| environment(root, report));
    let patch_files =
        given.as_ref().map(|(it, document)| patch_files(it, document, inputs, report)).unwrap_or_default();
    let copied = other_files::read_mounted(&files, inputs, report);
    let mounted = copied.values().flat_map(Copied::files).map(|file| file.path.as_str());
    let referred_to: Vec<_> = patch_files.values().map(|source| source.path.as_str()).chain(mounted).collect();
    let used: Vec<_> = files.paths().chain(referred_to.iter().copied()).collect();
    other_files::report_unread(&folders, &used, inputs, report);
    files.forget(&referred_to);
    let profiles = files.take_sizing_profiles();
    let own = files.take_own(catalog, report);
    let manifests = files.take_manifests().into_iter().map(Document::new).collect();
    let (root, standalone) = match files.take_standalone(catalog, report) {
        Some((folder, root)) => {
            files.finish(catalog, report);
            let kind = folder.header.standalone.as_ref()?;
            (standalone::lower(&root, folder, kind, report), Some(kind))
        }
        None => (files.into_plane(&inputs.location, catalog, report)?, None),
    };

    let schema = plane_schema::for_document(&root, catalog, report)?;
    let (mut plane_document, mut value) = schema.read(root, report);
    stand_in(&mut value, "metadata", "name", "plane".into());
    stand_in(&mut value, "spec", "openStackRelease", Release::FLOOR.to_string().into());
    sizing_profile::apply(&mut value, &plane_document, profiles, catalog, report);
    let plane: ControlPlane = schema::salvage(value, &mut plane_document, report)?;

    let folders =
        plane.spec.services.keys().filter_map(|name| Some((name.clone(), catalog.get(name, report)?))).collect();
    let documents = own_documents::read(own, &plane.metadata.namespace, report);
    // What is said about an Environment that nobody wrote is shown at the plane.
    let (environment, environment_document) = given.unwrap_or_else(|| {
        (Environment::default(), Document::new(Node::from_json(json!({}), &plane_document.at("kind").span)))
    });
    let name = inputs.name.or(environment.metadata.name.as_deref()).unwrap_or(&plane.metadata.name).to_owned();
    Some(Spec {
        name,
        plane,
        plane_document,
        environment,
        environment_document,
        folders,
        documents,
        patch_files,
        manifests,
        copied,
        standalone,
    })
}

fn environment(root: Node, report: &mut Report) -> (Environment, Document) {
    let (mut document, value) = Schema::of::<Environment>().read(root, report);
    (schema::salvage(value, &mut document, report).unwrap_or_default(), document)
}

fn patch_files(
    environment: &Environment,
    document: &Document,
    inputs: &Inputs,
    report: &mut Report,
) -> BTreeMap<usize, Arc<Source>> {
    let mut sources = BTreeMap::new();
    for (index, patch) in environment.spec.patches.iter().enumerate() {
        let Some(path) = &patch.path else { continue };
        let place = document.at(Field::from("spec.patches").entry(index).property("path"));
        match inputs.neighbours.file(&place.span.source.path, path) {
            Ok(file) => sources.extend(Source::decode(&file, report).map(|source| (index, source))),
            Err(cause) => {
                let help = "give a path inside the project, relative to this file";
                report.add(Code::Patch, place, format!("cannot read {path:?}: {cause}"), help);
            }
        }
    }
    sources
}

/// Fills a required field that has been reported as missing or wrong, so that the rest can still be checked.
fn stand_in(document: &mut Value, block: &str, field: &str, value: Value) {
    if document[block][field].is_null() {
        document[block][field] = value;
    }
}
