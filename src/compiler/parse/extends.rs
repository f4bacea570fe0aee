//! Implements `spec.extends`, which merges an environment's documents with those of its base folders.
//!
//! Every value keeps the position where it was written, so a diagnostic points into the file that has to change.

use super::Inputs;
use super::documents::{ENVIRONMENT, Files, PLANE, api_version_and_kind, has_kind};
use crate::model::descriptor::Catalog;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::source::Source;
use crate::syntax::yaml::{Kind, Merge, Node};

const EXTENDS: &str = "spec.extends";
const MAX_DOCUMENTS: usize = 5_000;

/// Returns the environment's files, merged with everything that they inherit, and the folders that they come from.
/// Returns `None` if an error prevents a complete merge.
pub fn read(inputs: &Inputs, catalog: &Catalog, report: &mut Report) -> Option<(Files, Vec<String>)> {
    let (mut folders, mut layers) = (vec![inputs.location.clone()], vec![Files::read(&inputs.files)]);
    while let Some(extends) = layers.last()?.setting(EXTENDS) {
        let place = Place::new(&extends.span, &EXTENDS.into());
        match read_base(inputs, extends, &folders) {
            Ok((folder, files)) => {
                folders.push(folder);
                layers.push(files);
            }
            Err((message, help)) => {
                report.add(Code::Extends, place, message, help);
                return None;
            }
        }
    }
    if layers.iter().map(Files::count).sum::<usize>() > MAX_DOCUMENTS {
        let message = format!("this environment and its bases hold more than {MAX_DOCUMENTS} documents");
        report.add(Code::Limit, Source::new(&inputs.location, "").span(0..0), message, "divide it into several planes");
        return None;
    }
    // Stop if a file cannot be read. Otherwise the fields that it sets would be reported as missing.
    if layers.len() > 1 {
        let errors_before = report.error_count();
        for files in &mut layers {
            files.report_unreadable(report);
        }
        if report.error_count() > errors_before {
            return None;
        }
    }
    let files = layers.into_iter().rev().reduce(|base, mut layer| {
        layer.inherit(base, |inherited, document| is_same_document(inherited, document, catalog), merge_documents);
        layer
    });
    Some((files?, folders))
}

/// Reads the folder that `extends` refers to. It is an error if that folder is already in `chain`.
fn read_base(inputs: &Inputs, extends: &Node, chain: &[String]) -> Result<(String, Files), (String, &'static str)> {
    let help = "give one folder of the project, relative to this file, such as `../_base`";
    let path = extends.text().ok_or_else(|| ("this is not a folder's path".to_owned(), help))?;
    let folder = inputs.file_reader.folder(&extends.span.source.path, path);
    let (name, files) = folder.map_err(|cause| (format!("cannot read {path:?}: {cause}"), help))?;
    if let Some(start) = chain.iter().position(|earlier| *earlier == name) {
        let message = format!("the bases form a cycle: {} → {name}", chain[start..].join(" → "));
        return Err((message, "remove one `extends`, or move what these folders share into a separate base folder"));
    }
    if files.is_empty() {
        return Err((format!("{name} holds no .yaml file"), help));
    }
    Ok((name, Files::read(&files)))
}

fn is_same_document(inherited: &Node, document: &Node, catalog: &Catalog) -> bool {
    let (Some(api_version), Some(kind)) = api_version_and_kind(document) else { return false };
    let metadata = |field: &str| [inherited, document].map(|root| root.get("metadata")?.get(field)?.text());
    let is_singleton = || {
        [PLANE, ENVIRONMENT].contains(&(api_version, kind))
            || catalog.for_standalone(api_version, kind, &mut Report::default()).is_some()
    };
    let has_same_name = || {
        let ([one, other], namespaces) = (metadata("name"), metadata("namespace"));
        one == other && !matches!(namespaces, [Some(one), Some(other)] if one != other)
    };
    has_kind(inherited, (api_version, kind)) && (is_singleton() || has_same_name())
}

fn merge_documents(mut base: Node, document: &mut Node) {
    if has_kind(document, ENVIRONMENT) {
        // The base's metadata names the base's own folder, so it is not inherited.
        remove(&mut base, "metadata");
        // The base's patches are kept and come first, as in Kustomize.
        let inherited = base.find(&"spec.patches".into()).map(Node::items).unwrap_or_default();
        let patches = child(document, "spec").and_then(|spec| child(spec, "patches"));
        if let Some(Kind::List(items)) = patches.map(|node| &mut node.kind) {
            items.splice(..0, inherited.iter().cloned());
        }
    }
    document.merge_over(base, Merge::Override);
}

fn child<'a>(block: &'a mut Node, key: &str) -> Option<&'a mut Node> {
    let Kind::Map(entries) = &mut block.kind else { return None };
    entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.value)
}

fn remove(block: &mut Node, key: &str) {
    if let Kind::Map(entries) = &mut block.kind {
        entries.retain(|entry| entry.key != key);
    }
}
