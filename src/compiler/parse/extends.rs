//! `extends`: an environment's documents, laid over those of its bases.
//!
//! Every value keeps the place where it was written, so a diagnostic points into the file that has to change.

use super::Inputs;
use super::documents::{ENVIRONMENT, Files, PLANE, identity, is};
use crate::model::descriptor::Catalog;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::source::Source;
use crate::syntax::yaml::{Kind, Merge, Node};

const EXTENDS: &str = "spec.extends";
const MAX_DOCUMENTS: usize = 5_000;

/// The environment's files with all that they inherit, and the folders of them. `None` if that is not known for sure.
pub fn read(inputs: &Inputs, catalog: &Catalog, report: &mut Report) -> Option<(Files, Vec<String>)> {
    let (mut names, mut layers) = (vec![inputs.location.clone()], vec![Files::read(&inputs.files)]);
    while let Some(extends) = layers.last()?.setting(EXTENDS) {
        let place = Place::new(&extends.span, &EXTENDS.into());
        match base(inputs, extends, &names) {
            Ok((name, files)) => {
                names.push(name);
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
    // Without one of its layers, a document would seem to lack fields that it has.
    if layers.len() > 1 {
        let before = report.errors();
        layers.iter_mut().for_each(|files| files.report_unreadable(report));
        if report.errors() > before {
            return None;
        }
    }
    let files = layers.into_iter().rev().reduce(|base, mut ours| {
        ours.inherit(base, |theirs, ours| is_same_document(theirs, ours, catalog), merge_documents);
        ours
    });
    Some((files?, names))
}

/// The folder that `extends` names, unless it is in `chain` already.
fn base(inputs: &Inputs, extends: &Node, chain: &[String]) -> Result<(String, Files), (String, &'static str)> {
    let help = "give one folder of the project, relative to this file, such as `../_base`";
    let path = extends.text().ok_or_else(|| ("this is not a folder's path".to_owned(), help))?;
    let folder = inputs.neighbours.folder(&extends.span.source.path, path);
    let (name, files) = folder.map_err(|cause| (format!("cannot read {path:?}: {cause}"), help))?;
    if let Some(start) = chain.iter().position(|earlier| *earlier == name) {
        let message = format!("the bases form a cycle: {} → {name}", chain[start..].join(" → "));
        return Err((message, "remove one `extends`, or move what these folders share into a further one"));
    }
    if files.is_empty() {
        return Err((format!("{name} holds no .yaml file"), help));
    }
    Ok((name, Files::read(&files)))
}

fn is_same_document(theirs: &Node, ours: &Node, catalog: &Catalog) -> bool {
    let (Some(api_version), Some(kind)) = identity(ours) else { return false };
    let both = |field: &str| [theirs, ours].map(|document| document.get("metadata")?.get(field)?.text());
    let is_only_one = || {
        [PLANE, ENVIRONMENT].contains(&(api_version, kind))
            || catalog.for_standalone(api_version, kind, &mut Report::default()).is_some()
    };
    let has_same_name = || {
        let ([one, other], namespaces) = (both("name"), both("namespace"));
        one == other && !matches!(namespaces, [Some(one), Some(other)] if one != other)
    };
    is(theirs, (api_version, kind)) && (is_only_one() || has_same_name())
}

fn merge_documents(mut base: Node, ours: &mut Node) {
    if is(ours, ENVIRONMENT) {
        // It names the base's folder.
        remove(&mut base, "metadata");
        // Patches add up, as they do between kustomizations.
        let inherited = base.find(&"spec.patches".into()).map(Node::items).unwrap_or_default();
        if let Some(Kind::List(own)) = child(ours, "spec").and_then(|it| child(it, "patches")).map(|it| &mut it.kind) {
            own.splice(..0, inherited.iter().cloned());
        }
    }
    ours.merge_over(base, Merge::Override);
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
