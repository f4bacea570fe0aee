//! Merges the items that several environments have in common, even if their planes have different names.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::outline::{Item, Line};
use crate::diff::Diff;
use crate::diff::effect::Label;

/// Returns each item once, with the environments that have it, in the order of first appearance.
pub fn merged(diffs: &[Diff], items: fn(&Diff) -> Vec<Item>) -> Vec<(Item, Vec<String>)> {
    let worded = |diff| items(diff).into_iter().map(move |item| (diff, wordings(diff, item)));
    let all: Vec<_> = diffs.par_iter().flat_map_iter(worded).collect();
    let mut environments_of = BTreeMap::<_, Vec<_>>::new();
    for (diff, wordings) in &all {
        for item in wordings {
            push_unless_last(environments_of.entry(item).or_default(), &diff.name);
        }
    }

    let (mut merged, mut positions) = (Vec::<(Item, Vec<String>)>::new(), BTreeMap::new());
    for (diff, wordings) in &all {
        // The wording that covers the most environments wins. In a tie the first wins, which is the most literal.
        let widest = wordings.iter().min_by_key(|item| Reverse(environments_of.get(item).map(Vec::len)));
        let Some(item) = widest else { continue };
        let position = *positions.entry(item).or_insert_with(|| {
            merged.push((item.clone(), Vec::new()));
            merged.len() - 1
        });
        push_unless_last(&mut merged[position].1, &crate::diff::words::printable(&diff.name));
    }
    merged
}

fn push_unless_last(names: &mut Vec<String>, name: &str) {
    if names.last().is_none_or(|last| last != name) {
        names.push(name.to_owned());
    }
}

/// Returns the item itself, followed by versions with placeholders for the environment, the plane and the namespace.
fn wordings(diff: &Diff, item: Item) -> Vec<Item> {
    let folder = format!("out/{}/", diff.name);
    let generic = reworded(&item, |text| text.replace(&folder, "out/<env>/"));
    let mut wordings = vec![item, generic.clone()];
    if let Some(plane) = &diff.plane {
        let name = |text: &str| replace_word(text, &plane.name, "<plane>");
        let namespace = |text: &str| replace_word(text, &plane.namespace, "<namespace>");
        // One name may contain the other, as with `eu-1` and `openstack-eu-1`, so the longer is replaced first.
        let both = |text: &str| {
            if plane.name.len() < plane.namespace.len() { name(&namespace(text)) } else { namespace(&name(text)) }
        };
        wordings.extend([reworded(&generic, name), reworded(&generic, namespace), reworded(&generic, both)]);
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
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '<' | '>');
    for (start, _) in text.match_indices(word).filter(|_| !word.is_empty()) {
        let end = start + word.len();
        if !text[..start].ends_with(is_part) && !text[end..].starts_with(is_part) {
            result.extend([&text[done..start], placeholder]);
            done = end;
        }
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::replace_word;

    #[test]
    fn a_name_is_replaced_only_as_a_whole_word() {
        assert_eq!(replace_word("eu-nova in europe", "eu", "<plane>"), "<plane>-nova in europe");
    }

    #[test]
    fn a_placeholder_is_not_replaced_again() {
        assert_eq!(replace_word("<plane> in plane", "plane", "<namespace>"), "<plane> in <namespace>");
    }
}
