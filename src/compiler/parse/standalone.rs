//! Converts a document that declares one service, such as a `Keystone`, into the equivalent ControlPlane.
//!
//! Every value keeps its position in the file, so that diagnostics point at what the user wrote.

use serde_json::json;

use crate::model::Release;
use crate::model::descriptor::{Folder, Standalone};
use crate::syntax::diagnostic::{self, Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::source::Span;
use crate::syntax::yaml::{Entry, Kind, Merge, Node};

pub fn to_plane(root: &Node, folder: &Folder, kind: &Standalone, report: &mut Report) -> Node {
    let at = |path: &str| {
        let field = Field::from("spec").join(path);
        Place::new(root.locate(&field), &field)
    };
    let find = |path: &str| root.find(&Field::from("spec").join(path)).filter(|node| !node.is_null());
    for path in kind.required.iter().filter(|path| find(path).is_none()) {
        report.add(Code::MissingField, at(path), format!("a {} needs `{path}`", kind.kind), "add it");
    }
    let mut spec = Node::from_json(json!({"services": {&folder.name: {}}}), &at("").span);
    if let Some(written_spec) = root.get("spec") {
        move_fields(written_spec, "", kind, &mut spec, report);
    }

    let release_tag = find("image.tag").filter(|tag| tag.text().and_then(Release::of_tag).is_some());
    let release = release_tag.and_then(Node::text).and_then(Release::of_tag).unwrap_or(Release::OLDEST_SUPPORTED);
    match (release_tag, find("openStackRelease")) {
        (Some(_), Some(_)) => {
            report.add(Code::Conflict, at("openStackRelease"), "`image.tag` names the release already", "remove it");
        }
        (None, None) if find("image").is_some() => {
            let help = "use a tag such as `2026.1`, or set `spec.openStackRelease`";
            report.add(Code::MissingField, at("image"), "the image does not say which release it is", help);
        }
        _ => {}
    }
    let mut plane = Node::from_json(json!({"spec": {"openStackRelease": release}}), &at("image.tag").span);
    plane.merge_over(nested(&"spec".into(), spec, &at("")), Merge::Append);
    let mut converted = root.clone();
    if let Kind::Map(entries) = &mut converted.kind {
        entries.retain(|entry| entry.key != "spec");
    }
    converted.merge_over(plane, Merge::Append);
    converted
}

/// Changes the field paths in `report` back to those of the standalone document. `tag` is the position of `image.tag`.
pub fn restore_field_names(kind: &Standalone, tag: &Span, report: &Report) -> Report {
    let mut restored = Report::default();
    for mut diagnostic in report.sorted().into_iter().cloned() {
        let field = diagnostic.place.field.to_string();
        let matching_moves = kind.moves.iter().filter_map(|(from, to)| {
            let rest = field.strip_prefix("spec.")?.strip_prefix(to)?;
            (rest.is_empty() || rest.starts_with(['.', '['])).then_some((from, rest))
        });
        if let Some((from, rest)) = matching_moves.min_by_key(|(_, rest)| rest.len()) {
            diagnostic.place.field = Field::from("spec").join(from).join(rest);
        }
        if field == "spec.openStackRelease" && diagnostic.place.span.range == tag.range {
            diagnostic.place.field = "spec.image.tag".into();
        }
        restored.push(diagnostic);
    }
    restored
}

/// Moves each field of `block`, whose path is `prefix`, into `spec`.
fn move_fields(block: &Node, prefix: &str, kind: &Standalone, spec: &mut Node, report: &mut Report) {
    let field = Field::from("spec").join(prefix);
    if !matches!(block.kind, Kind::Map(_) | Kind::Null) {
        report.add(Code::InvalidValue, Place::new(&block.span, &field), "this must be a block of fields", "correct it");
    }
    let paths = kind.moves.keys().chain(kind.refused.keys());
    let mut known: Vec<_> = paths.filter_map(|path| path.strip_prefix(prefix)?.split('.').next()).collect();
    known.sort_unstable();
    known.dedup();
    for Entry { key, key_span, value } in block.entries() {
        let (path, place) = (format!("{prefix}{key}"), Place::new(key_span, &field.property(key)));
        if !known.contains(&key.as_str()) {
            let help = diagnostic::suggest(key, known.iter().copied());
            report.add(Code::UnknownField, place, format!("unknown field `{key}`"), help);
        } else if value.is_null() {
            continue;
        } else if let Some(to) = kind.moves.get(&path) {
            spec.merge_over(nested(&to.as_str().into(), value.clone(), &place), Merge::Append);
        } else if let Some(refusal) = kind.refused.get(&path) {
            if refusal.except != Some(value.to_json()) {
                report.add(Code::Unsupported, place, format!("`{path}` is not supported"), &refusal.help);
            } else if let Some(why) = &refusal.unheeded {
                report.add(Code::NoEffect, place, format!("`{path}` has no effect, since {why}"), "remove it");
            }
        } else {
            move_fields(value, &format!("{path}."), kind, spec, report);
        }
    }
}

/// Wraps `value` in nested blocks, so that its path is `field`.
fn nested(field: &Field, value: Node, place: &Place) -> Node {
    field.names().rev().fold(value, |value, key| {
        let entry = Entry { key: key.to_owned(), key_span: place.span.clone(), value };
        Node { kind: Kind::Map(vec![entry]), span: place.span.clone() }
    })
}
