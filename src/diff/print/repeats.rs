//! Saying once what is true of several environments, also where their planes have other names.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::outline::{Item, Line};
use crate::diff::Diff;
use crate::diff::effect::Label;

/// Each item once, with the environments that have it, in the order of first appearance.
pub fn merged(diffs: &[Diff], items: fn(&Diff) -> Vec<Item>) -> Vec<(Item, Vec<String>)> {
    let worded = |diff| items(diff).into_iter().map(move |item| (diff, wordings(diff, item)));
    let all: Vec<_> = diffs.par_iter().flat_map_iter(worded).collect();
    let mut reach = BTreeMap::<_, Vec<_>>::new();
    for (diff, wordings) in &all {
        wordings.iter().for_each(|item| add(reach.entry(item).or_default(), &diff.name));
    }

    let (mut merged, mut places) = (Vec::<(Item, Vec<String>)>::new(), BTreeMap::new());
    for (diff, wordings) in &all {
        // Of the wordings that cover the most environments, the first is the most literal.
        let Some(item) = wordings.iter().min_by_key(|item| Reverse(reach.get(item).map(Vec::len))) else { continue };
        let place = *places.entry(item).or_insert_with(|| {
            merged.push((item.clone(), Vec::new()));
            merged.len() - 1
        });
        add(&mut merged[place].1, &crate::diff::words::printable(&diff.name));
    }
    merged
}

fn add(names: &mut Vec<String>, name: &str) {
    if names.last().is_none_or(|last| last != name) {
        names.push(name.to_owned());
    }
}

/// The item as it is, and with placeholders for the environment's own names.
fn wordings(diff: &Diff, item: Item) -> Vec<Item> {
    let folder = format!("out/{}/", diff.name);
    let anywhere = reworded(&item, |text| text.replace(&folder, "out/<env>/"));
    let mut wordings = vec![item, anywhere.clone()];
    if let Some(plane) = &diff.plane {
        let name = |text: &str| replace_word(text, &plane.name, "<plane>");
        let namespace = |text: &str| replace_word(text, &plane.namespace, "<namespace>");
        // One may be part of the other, as in `eu-1` and `openstack-eu-1`.
        let both = |text: &str| {
            if plane.name.len() < plane.namespace.len() { name(&namespace(text)) } else { namespace(&name(text)) }
        };
        wordings.extend([reworded(&anywhere, name), reworded(&anywhere, namespace), reworded(&anywhere, both)]);
    }
    wordings.dedup();
    wordings
}

fn reworded(item: &Item, change: impl Fn(&str) -> String) -> Item {
    let line = |line: &Line| Line {
        field: change(&line.field),
        before: line.before.as_deref().map(&change),
        after: line.after.as_deref().map(&change),
    };
    Item {
        topic: item.topic,
        reason: change(&item.reason),
        lines: item.lines.iter().map(line).collect(),
        label: item.label.as_ref().map(|label| Label { kind: label.kind.clone(), name: change(&label.name) }),
    }
}

fn replace_word(text: &str, word: &str, placeholder: &str) -> String {
    let (mut result, mut done) = (String::new(), 0);
    let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '<' | '>');
    for (start, _) in text.match_indices(word).filter(|_| !word.is_empty()) {
        let end = start + word.len();
        if !text[..start].ends_with(is_part) && !text[end..].starts_with(is_part) {
            result.extend([&text[done..start], placeholder]);
            done = end;
        }
    }
    result + &text[done..]
}
