//! Sorts the documents of an environment's files by kind.

use super::left_over;
use crate::model::descriptor::{Catalog, Folder};
use crate::platform::korc;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::source::{InputFile, Source};
use crate::syntax::yaml::{self, Kind, Node};

pub const PLANE: (&str, &str) = ("c5c3.io/v1alpha1", "ControlPlane");
pub const SIZING_PROFILE: (&str, &str) = ("c5c3.io/v1alpha1", "SizingProfile");
pub const ENVIRONMENT: (&str, &str) = ("forgec.dev/v1alpha1", "Environment");
/// A document of any other kind that has this annotation is rendered in the stage that the annotation names.
pub const STAGE_ANNOTATION: &str = "forgec.dev/stage";

/// An environment's YAML files. Their errors are not reported until it is known which of the files are patches.
pub struct Files(Vec<File>);

struct File {
    path: String,
    documents: Vec<Node>,
    problems: Report,
}

impl Files {
    pub fn read(files: &[InputFile]) -> Self {
        let read = |file: &InputFile| {
            let mut problems = Report::default();
            let source = Source::decode(file, &mut problems);
            let documents = source.and_then(|source| yaml::read(&source).map_err(|error| problems.push(*error)).ok());
            let documents = documents.into_iter().flatten().flat_map(unwrap_list).collect();
            File { path: file.path.clone(), documents, problems }
        };
        Self(files.iter().map(read).collect())
    }

    /// The first Environment's value at `field`.
    pub fn setting(&self, field: &str) -> Option<&Node> {
        let mut documents = self.0.iter().flat_map(|file| &file.documents);
        documents.find(|document| has_kind(document, ENVIRONMENT))?.find(&field.into()).filter(|value| !value.is_null())
    }

    /// Immediately reports the errors of the files that could not be read.
    pub fn report_unreadable(&mut self, report: &mut Report) {
        for file in &mut self.0 {
            report.append(std::mem::take(&mut file.problems));
        }
    }

    /// Adds the files of `base`. Each document of `self` is merged with the first document of `base` that `matches` it.
    pub fn inherit(&mut self, mut base: Self, matches: impl Fn(&Node, &Node) -> bool, merge: fn(Node, &mut Node)) {
        for document in self.0.iter_mut().flat_map(|file| &mut file.documents) {
            let take = |file: &mut File| file.documents.extract_if(.., |inherited| matches(inherited, document)).next();
            if let Some(inherited) = base.0.iter_mut().find_map(take) {
                merge(inherited, document);
            }
        }
        self.0.splice(..0, base.0);
    }

    pub fn take_environment(&mut self, report: &mut Report) -> Option<Node> {
        self.take_one(ENVIRONMENT, report)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|file| file.documents.len()).sum()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|file| file.path.as_str())
    }

    pub fn documents(&self) -> impl Iterator<Item = &Node> {
        self.0.iter().flat_map(|file| &file.documents)
    }

    pub fn exclude(&mut self, paths: &[&str]) {
        self.0.retain(|file| !paths.contains(&file.path.as_str()));
    }

    pub fn take_sizing_profiles(&mut self) -> Vec<Node> {
        self.take(|document| has_kind(document, SIZING_PROFILE))
    }

    /// Takes the documents whose kind is defined by a service's folder, each with that folder.
    pub fn take_service_documents<'a>(&mut self, catalog: &'a Catalog, report: &mut Report) -> Vec<(&'a Folder, Node)> {
        let mut folder = |document: &Node| match api_version_and_kind(document) {
            (Some(api_version), Some(kind)) if (api_version, kind) != PLANE => {
                catalog.for_kind(api_version, kind, report)
            }
            _ => None,
        };
        let documents = self.take(|document| folder(document).is_some());
        documents.into_iter().filter_map(|document| Some((folder(&document)?, document))).collect()
    }

    /// Takes the Kubernetes objects that the user wrote and assigned to a stage, and K-ORC's, which need no stage.
    pub fn take_manifests(&mut self) -> Vec<Node> {
        let annotation = Field::from("metadata.annotations").entry(STAGE_ANNOTATION);
        self.take(|document| {
            let is_annotated = document.find(&annotation).is_some();
            let is_resource = api_version_and_kind(document).0 == Some(korc::API_VERSION);
            is_resource || (is_annotated && !left_over::has_cobaltcore_or_forgec_group(document))
        })
    }

    /// Takes the standalone document, such as a `Keystone`, which is used instead of a ControlPlane.
    /// If the environment also has a ControlPlane, this reports an error and returns `None`.
    pub fn take_standalone<'a>(&mut self, catalog: &'a Catalog, report: &mut Report) -> Option<(&'a Folder, Node)> {
        let kinds: Vec<_> = self.documents().map(api_version_and_kind).collect();
        let has_plane = kinds.contains(&(Some(PLANE.0), Some(PLANE.1)));
        let mut others = kinds.into_iter().filter(|(_, kind)| *kind != Some(PLANE.1));
        let folder = others.find_map(|(api_version, kind)| catalog.for_standalone(api_version?, kind?, report))?;
        let kind = folder.header.standalone.as_ref()?;
        let root = self.take_one((&kind.api_version, &kind.kind), report)?;
        if has_plane {
            let message = format!("a {} stands in for a ControlPlane, and this environment has one", kind.kind);
            let help = "remove the one that CobaltCore's operator made, or give each an environment of its own";
            report.add(Code::Document, at(&root, "kind"), message, help);
        }
        (!has_plane).then_some((folder, root))
    }

    fn take(&mut self, mut wanted: impl FnMut(&Node) -> bool) -> Vec<Node> {
        let mut taken = Vec::new();
        for file in &mut self.0 {
            taken.extend(file.documents.extract_if(.., |document| wanted(document)));
        }
        taken
    }

    /// Reports the errors of the files, and every document that has not been taken.
    pub fn report_remaining(self, catalog: &Catalog, report: &mut Report) {
        for file in self.0 {
            report.append(file.problems);
            for document in &file.documents {
                left_over::explain(document, catalog, report);
            }
        }
    }

    /// Takes the ControlPlane, and reports every document that remains.
    pub fn into_plane(mut self, location: &str, catalog: &Catalog, report: &mut Report) -> Option<Node> {
        let errors_before = report.error_count();
        let plane = self.take_one(PLANE, report);
        self.report_remaining(catalog, report);
        if plane.is_none() && report.error_count() == errors_before {
            let help = format!("add a .yaml file with `apiVersion: {}` and `kind: {}`", PLANE.0, PLANE.1);
            report.add(Code::Document, Source::new(location, "").span(0..0), "there is no ControlPlane here", help);
        }
        plane
    }

    fn take_one(&mut self, (api_version, kind): (&str, &str), report: &mut Report) -> Option<Node> {
        let mut found = self.take(|document| has_kind(document, (api_version, kind))).into_iter();
        let first = found.next()?;
        for second in found {
            let help = format!("an environment has one, and the first is in {}", first.span.source.path);
            report.add(Code::Document, at(&second, "kind"), format!("this is a second {kind}"), help);
        }
        Some(first)
    }
}

/// `kubectl get -o yaml` wraps its output in a `List`, and the API server returns lists such as `ConfigMapList`.
fn unwrap_list(document: Node) -> Vec<Node> {
    match (api_version_and_kind(&document), document.get("items").map(|items| &items.kind)) {
        ((_, Some(kind)), Some(Kind::List(items))) if kind.ends_with("List") => {
            items.iter().cloned().flat_map(unwrap_list).collect()
        }
        _ => vec![document],
    }
}

pub fn has_kind(document: &Node, (api_version, kind): (&str, &str)) -> bool {
    api_version_and_kind(document) == (Some(api_version), Some(kind))
}

pub fn api_version_and_kind(document: &Node) -> (Option<&str>, Option<&str>) {
    (document.get("apiVersion").and_then(Node::text), document.get("kind").and_then(Node::text))
}

pub fn at(document: &Node, field: &str) -> Place {
    let field = Field::from(field);
    Place::new(document.locate(&field), &field)
}
