//! Merges the files that `include` names into the main file. Blocks are merged, and lists are concatenated.

use std::collections::BTreeMap;
use std::mem;

use super::Scope;
use crate::syntax::diagnostic::{Code, Diagnostic};
use crate::syntax::yaml::{Kind, Merge, Node};

/// `includes` is the evaluated `include` list, and `parts` holds the folder's other files by name.
pub fn add_parts(
    body: &mut Node,
    includes: &Node,
    parts: &BTreeMap<String, Node>,
    scope: &Scope,
) -> Result<(), Box<Diagnostic>> {
    let mut earlier: Vec<Node> = Vec::new();
    for include in includes.items() {
        let part = include.get("file").and_then(Node::text).and_then(|file| parts.get(file));
        let help = "give `file` the name of a .yaml file beside this one";
        let part = expand(part.ok_or_else(|| error_at(include, "there is no such file to include", help))?, scope)?;
        // A part may override the main file, but not another part: their order would silently decide which value wins.
        if let Some((earlier_value, value)) = earlier.iter().find_map(|other| collision(other, &part)) {
            let message = format!("{} sets another value here", earlier_value.span.source.path);
            return Err(error_at(value, &message, "set it in one part only, or keep the parts apart with `when`"));
        }
        earlier.push(part);
    }
    for part in earlier {
        let base = mem::replace(body, part);
        body.merge_over(base, Merge::Append);
    }
    Ok(())
}

/// A part may have `values` of its own, which no other file sees.
fn expand(part: &Node, scope: &Scope) -> Result<Node, Box<Diagnostic>> {
    let Some(values) = part.get("values") else { return scope.expand(part) };
    let mut scope = scope.clone();
    for value in values.entries() {
        scope = scope.with_value(value)?;
    }
    scope.expand_map(part, |key| key != "values")
}

/// Finds the first value of `first` that merging `second` would replace, and returns it with its replacement.
fn collision<'a>(first: &'a Node, second: &'a Node) -> Option<(&'a Node, &'a Node)> {
    match (&first.kind, &second.kind) {
        (Kind::Map(_), Kind::Map(entries)) => {
            entries.iter().find_map(|entry| collision(first.get(&entry.key)?, &entry.value))
        }
        (Kind::List(_), Kind::List(_)) => None,
        _ => (first.to_json() != second.to_json()).then_some((first, second)),
    }
}

fn error_at(node: &Node, message: &str, help: &str) -> Box<Diagnostic> {
    let place = node.span.clone().into();
    Box::new(Diagnostic { code: Code::Descriptor, place, message: message.to_owned(), help: help.to_owned() })
}
