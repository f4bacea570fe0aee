//! Merges one YAML tree over another. Every value keeps its source position.

use super::{Kind, Node};

/// In both kinds of merge, maps are merged by key and a scalar replaces the value in the base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// A list replaces the list in the base, and `null` removes a key. A key without a value keeps the base's value.
    Override,
    /// A list is appended to the list in the base, and `null` is an ordinary value.
    Append,
}

impl Node {
    pub fn merge_over(&mut self, base: Self, merge: Merge) {
        match (&mut self.kind, base.kind) {
            (Kind::List(items), Kind::List(base_items)) if merge == Merge::Append => {
                let own_items = std::mem::replace(items, base_items);
                items.extend(own_items);
            }
            (Kind::Map(entries), Kind::Map(base_entries)) => {
                for base_entry in base_entries {
                    let Some(index) = entries.iter().position(|entry| entry.key == base_entry.key) else {
                        entries.push(base_entry);
                        continue;
                    };
                    let value = &mut entries[index].value;
                    if !value.is_null() || merge == Merge::Append {
                        value.merge_over(base_entry.value, merge);
                    } else if !value.is_blank() {
                        entries.remove(index);
                    } else {
                        entries[index] = base_entry;
                    }
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::syntax::source::Source;

    fn merged(base: &str, over: &str, merge: Merge) -> Value {
        let [base, mut over] = [base, over].map(|text| super::super::read(&Source::new("", text)).unwrap().remove(0));
        over.merge_over(base, merge);
        over.to_json()
    }

    #[test]
    fn maps_merge_at_any_depth() {
        assert_eq!(merged("a: {b: 1, c: 2}", "a: {c: 3}", Merge::Override), json!({"a": {"b": 1, "c": 3}}));
    }

    #[test]
    fn a_list_replaces_or_is_appended() {
        assert_eq!(merged("a: [1]", "a: [2]", Merge::Override), json!({"a": [2]}));
        assert_eq!(merged("a: [1]", "a: [2]", Merge::Append), json!({"a": [1, 2]}));
    }

    #[test]
    fn null_removes_a_key_but_an_empty_block_keeps_it() {
        assert_eq!(merged("{a: 1, b: 2}", "a: null\nb:\n", Merge::Override), json!({"b": 2}));
        assert_eq!(merged("a: 1", "a: null", Merge::Append), json!({"a": null}));
    }
}
