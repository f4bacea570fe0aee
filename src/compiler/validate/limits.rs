//! Checks for content that kustomize or the API server refuses in any object: too much text, and a few characters.

use serde_json::Value;

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{self, Object, items, text};
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::name::is_lost_in_kustomize;
use crate::syntax::yaml::Node;

const KIB: usize = 1024;

/// `objects` must be in their final form, as they will be written.
pub fn limits(spec: &Spec, objects: &[Object], report: &mut Report) {
    report.in_parallel(objects, |object, report| {
        let json = object.body.to_string();
        check_size(spec, object, &json, report);
        check_characters(spec, object, &json, report);
    });
}

fn check_size(spec: &Spec, object: &Object, json: &str, report: &mut Report) {
    let mut annotations = 0;
    object::walk(&object.body, &mut |key, value| {
        if key == "annotations" {
            annotations = annotations.max(map_size(value));
        }
    });
    let data = if object.kind() == "ConfigMap" {
        map_size(&object.body["data"]) + map_size(&object.body["binaryData"])
    } else {
        0
    };
    let sizes = [("data", data, 1024), ("annotations", annotations, 256), ("JSON", json.len(), 1536)];
    if let Some((what, size, limit)) = sizes.into_iter().find(|(_, size, limit)| *size > limit * KIB) {
        let message =
            format!("{object} has {} KiB of {what}, and Kubernetes takes at most {limit}", size.div_ceil(KIB));
        let help = "shorten the text that goes into it, or mount a large file from a `volume` in `extraMounts`";
        let longest = longest_text(&object.body);
        let place = place_of_cause(spec, object, |written| written.len() > KIB && longest.contains(written));
        report.add(Code::Limit, place, message, help);
    }
}

fn check_characters(spec: &Spec, object: &Object, json: &str, report: &mut Report) {
    if let Some(found) = json.chars().find(|character| is_lost_in_kustomize(*character)) {
        let message = format!("kustomize cannot build {object}, which holds the character U+{:04X}", u32::from(found));
        let help = "remove it; it is invisible, and usually comes from text in another encoding";
        let place = place_of_cause(spec, object, |written| written.contains(found));
        report.add(Code::InvalidValue, place, message, help);
    }
}

/// The total length of the keys and values in a map of strings.
fn map_size(map: &Value) -> usize {
    map.as_object().into_iter().flatten().map(|(key, value)| key.len() + text(value).len()).sum()
}

fn longest_text(value: &Value) -> &str {
    let inner = value.as_object().into_iter().flat_map(|map| map.values()).chain(items(value));
    inner.map(longest_text).max_by_key(|text| text.len()).unwrap_or(text(value))
}

/// Finds where the user wrote a string for which `is_cause` is true. If there is none, returns the place of the service
/// that the object belongs to. The diagnostic does not show the source line.
fn place_of_cause(spec: &Spec, object: &Object, is_cause: impl Fn(&str) -> bool) -> Place {
    let owner = spec.declarations().find(|declared| object.unit.service() == Some(&declared.key));
    let documents =
        owner.iter().map(|declared| declared.document).chain([&spec.plane_document, &spec.environment_document]);
    let written = documents
        .into_iter()
        .find_map(|document| Some(document.at(find(document.root(), Field::default(), &is_cause)?)));
    written.or(owner.map(|declared| declared.at(""))).unwrap_or_else(|| spec.plane_document.at("spec")).private()
}

fn find(node: &Node, field: Field, is_cause: &impl Fn(&str) -> bool) -> Option<Field> {
    if node.text().is_some_and(is_cause) {
        return Some(field);
    }
    let in_list = node.items().iter().enumerate().find_map(|(index, item)| find(item, field.entry(index), is_cause));
    in_list.or_else(|| node.entries().iter().find_map(|entry| find(&entry.value, field.property(&entry.key), is_cause)))
}
