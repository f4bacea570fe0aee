//! Sorts the documents of an environment's files by kind.

use std::collections::BTreeSet;

use super::plane_schema::keys;
use crate::descriptor::{Catalog, Folder};
use crate::diagnostic::{self, Code, Place, Report};
use crate::field::Field;
use crate::source::{InputFile, Source};
use crate::yaml::{self, Node};

pub const PLANE: (&str, &str) = ("c5c3.io/v1alpha1", "ControlPlane");
pub const SIZING_PROFILE: (&str, &str) = ("c5c3.io/v1alpha1", "SizingProfile");
pub const ENVIRONMENT: (&str, &str) = ("forgec.dev/v1alpha1", "Environment");

/// The files, whose problems are held back until it is known which of them are patches.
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
        documents.find(|it| is(it, ENVIRONMENT))?.find(&field.into()).filter(|value| !value.is_null())
    }

    /// Reports now, and not later, the files that could not be read.
    pub fn report_unreadable(&mut self, report: &mut Report) {
        self.0.iter_mut().for_each(|file| report.append(std::mem::take(&mut file.problems)));
    }

    /// Adds the files of `base`. Each of our documents takes in the first of those that it `matches`.
    pub fn inherit(&mut self, mut base: Self, matches: impl Fn(&Node, &Node) -> bool, merge: fn(Node, &mut Node)) {
        for ours in self.0.iter_mut().flat_map(|file| &mut file.documents) {
            let take = |file: &mut File| file.documents.extract_if(.., |theirs| matches(theirs, ours)).next();
            if let Some(theirs) = base.0.iter_mut().find_map(take) {
                merge(theirs, ours);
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

    pub fn has(&self, path: &str) -> bool {
        self.0.iter().any(|file| file.path == path)
    }

    pub fn forget<'a>(&mut self, paths: impl Iterator<Item = &'a str>) {
        for path in paths {
            self.0.retain(|file| file.path != path);
        }
    }

    /// The folders that these documents are likely to need.
    pub fn folders<'a>(&'a self, catalog: &'a Catalog) -> BTreeSet<&'a str> {
        let of = |document: &'a Node| match identity(document) {
            (_, Some(kind)) if kind == PLANE.1 => keys(document, "spec.services").collect(),
            (_, Some(kind)) => catalog.naming(&format!("kind: {kind}")),
            _ => Vec::new(),
        };
        self.0.iter().flat_map(|file| &file.documents).flat_map(of).collect()
    }

    pub fn take_sizing_profiles(&mut self) -> Vec<Node> {
        self.take(|document| is(document, SIZING_PROFILE))
    }

    /// The documents that some service's folder compiles.
    pub fn take_own<'a>(&mut self, catalog: &'a Catalog, report: &mut Report) -> Vec<(&'a Folder, Node)> {
        let mut folder = |document: &Node| match identity(document) {
            (Some(api_version), Some(kind)) if (api_version, kind) != PLANE => {
                catalog.for_kind(api_version, kind, report)
            }
            _ => None,
        };
        let own = self.take(|document| folder(document).is_some());
        own.into_iter().filter_map(|document| Some((folder(&document)?, document))).collect()
    }

    /// The document that stands in for a ControlPlane, if there is one and no ControlPlane.
    pub fn take_standalone<'a>(&mut self, catalog: &'a Catalog, report: &mut Report) -> Option<(&'a Folder, Node)> {
        let kinds: Vec<_> = self.0.iter().flat_map(|file| &file.documents).map(identity).collect();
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
        self.0.iter_mut().flat_map(|file| file.documents.extract_if(.., |it| wanted(it)).collect::<Vec<_>>()).collect()
    }

    /// Gives every document that is left a diagnostic.
    pub fn finish(self, report: &mut Report) {
        for file in self.0 {
            report.append(file.problems);
            file.documents.iter().for_each(|document| explain_left_over(document, report));
        }
    }

    /// The ControlPlane. Every document that is left gets a diagnostic.
    pub fn into_plane(mut self, location: &str, report: &mut Report) -> Option<Node> {
        let before = report.errors();
        let plane = self.take_one(PLANE, report);
        self.finish(report);
        if plane.is_none() && report.errors() == before {
            let help = format!("add a .yaml file with `apiVersion: {}` and `kind: {}`", PLANE.0, PLANE.1);
            report.add(Code::Document, Source::new(location, "").span(0..0), "there is no ControlPlane here", help);
        }
        plane
    }

    fn take_one(&mut self, (api_version, kind): (&str, &str), report: &mut Report) -> Option<Node> {
        let mut found = self.take(|document| is(document, (api_version, kind))).into_iter();
        let first = found.next()?;
        for second in found {
            let help = format!("an environment has one, and the first is in {}", first.span.source.path);
            report.add(Code::Document, at(&second, "kind"), format!("this is a second {kind}"), help);
        }
        Some(first)
    }
}

/// Warns of each file that holds a document, unless it `is_used` as a patch or as part of a base.
pub fn report_unread(files: &[InputFile], is_used: impl Fn(&str) -> bool, report: &mut Report) {
    for file in Files::read(files).0.into_iter().filter(|file| !is_used(&file.path)) {
        if let Some((document, kind)) =
            file.documents.iter().find_map(|document| Some((document, identity(document).1?)))
        {
            let help = "make it a .yaml file in the environment's own folder, or move it out of the environment";
            report.add(Code::UnreadFile, at(document, "kind").private(), format!("this {kind} is not read"), help);
        }
    }
}

/// `kubectl get -o yaml` wraps what it prints in a List.
fn unwrap_list(document: Node) -> Vec<Node> {
    match (identity(&document), document.get("items")) {
        ((Some("v1"), Some("List")), Some(items)) => items.items().to_vec(),
        _ => vec![document],
    }
}

fn explain_left_over(document: &Node, report: &mut Report) {
    let ours = [PLANE, ENVIRONMENT, SIZING_PROFILE];
    let (api_version, kind) = identity(document);
    let group = api_version.and_then(|it| it.split('/').next()).unwrap_or_default();
    let is_upstream = group == "c5c3.io" || group.ends_with(".c5c3.io");
    let meant = kind.and_then(|kind| diagnostic::nearest(kind, ours.map(|(_, kind)| kind)));
    let meant = ours.into_iter().find(|(_, name)| Some(*name) == meant);
    match (kind, meant) {
        (Some(kind), Some((wanted, name))) if kind == name => {
            let message = format!("a {kind} has `apiVersion: {wanted}`");
            report.add(Code::Document, at(document, "apiVersion"), message, "correct the apiVersion");
        }
        (Some(kind), Some((_, name))) => {
            report.add(
                Code::Document,
                at(document, "kind"),
                format!("unknown kind `{kind}`"),
                format!("did you mean `{name}`?"),
            );
        }
        (Some(kind), None) if is_upstream || group == "forgec.dev" => {
            let message = format!("the kind `{kind}` is not supported");
            report.add(Code::Unsupported, at(document, "kind"), message, instead_of(kind));
        }
        // It may be a Secret, written on one line.
        (Some(kind), None) => {
            let help = "apply it by other means, and move it out of the environment";
            report.add(
                Code::ForeignDocument,
                at(document, "kind").private(),
                format!("this {kind} is not rendered"),
                help,
            );
        }
        (None, _) => {
            let help =
                "start it with `apiVersion` and `kind`; a patch file must be named in the Environment's `patches`";
            report.add(Code::Document, at(document, "kind").private(), "this document has no `kind`", help);
        }
    }
}

/// What to do in place of a kind of CobaltCore's that only a live controller can honour.
fn instead_of(kind: &str) -> &'static str {
    match kind {
        "CredentialRotation" => "it asks a controller for a one-off action; docs/from-cobaltcore.md has the steps",
        "KeystoneUser" | "KeystoneProject" | "KeystoneRoleAssignment" | "KeystoneCatalogEntry" => {
            "tenants' orders need a live controller; declare a KeystoneService with an `account` or a `catalog`"
        }
        "KeystoneApplicationCredential" => {
            "tenants' orders need a live controller; declare a KeystoneService, and create the credential as its user"
        }
        "MariaDBDatabase" => {
            "tenants' orders need a live controller; apply mariadb-operator's Database, User and Grant"
        }
        "RabbitMQVhost" => "tenants' orders need a live controller; use RabbitMQ's messaging-topology-operator",
        "SecretAggregate" => "it has no controller in CobaltCore either; remove it",
        _ => "declare services under `spec.services` of the ControlPlane, and move this out of the environment",
    }
}

pub fn is(document: &Node, (api_version, kind): (&str, &str)) -> bool {
    identity(document) == (Some(api_version), Some(kind))
}

pub fn identity(document: &Node) -> (Option<&str>, Option<&str>) {
    (document.get("apiVersion").and_then(Node::text), document.get("kind").and_then(Node::text))
}

fn at(document: &Node, field: &str) -> Place {
    let field = Field::from(field);
    Place::new(document.locate(&field), &field)
}
