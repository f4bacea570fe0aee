//! An object as the text of its file.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::fast::FixedState;
use serde_json::{Value, json};

use super::MARKER;
use crate::object::{Lifecycle, Object, Unit};
use crate::yaml;

/// A mounted ConfigMap has two. The first stage creates it and never prunes it, and the last takes it over.
pub fn texts(object: &Object) -> Vec<(Unit, String)> {
    let Object { body, unit, stem, lifecycle } = object;
    let mut texts = vec![(object.last_unit(), text(body, &body["metadata"]))];
    if *lifecycle == Lifecycle::Mounted {
        let head = json!({"metadata": body["metadata"]});
        let mut early =
            Object { body: head, unit: unit.clone(), stem: stem.clone(), lifecycle: Lifecycle::Placeholder };
        early.annotate_lifecycle();
        texts.push((early.unit, text(body, &early.body["metadata"])));
    }
    texts
}

fn text(body: &Value, metadata: &Value) -> String {
    let mut text = String::with_capacity(1024);
    text.extend(["# ", MARKER, "\n"]);
    for (key, value) in yaml::ordered(body) {
        let value = if key == "metadata" { metadata } else { value };
        match (key.as_str(), value.as_object()) {
            // No two objects have the same pods.
            ("spec", Some(spec)) if spec.contains_key("template") || spec.contains_key("jobTemplate") => {
                text += &yaml::write_at(&[key], value);
            }
            (block @ ("metadata" | "data" | "spec"), Some(entries)) if !entries.is_empty() => {
                text.extend([block, ":\n"]);
                yaml::ordered(value).for_each(|(name, content)| text += &field(Some(block), name, content).text);
            }
            _ => text += &field(None, key, value).text,
        }
    }
    text
}

struct Field {
    is_nested: bool,
    key: String,
    value: Value,
    /// Without the line of the block that it is in.
    text: String,
}

/// Most of all output is the same few labels, settings and scripts. So each field is kept until another takes its slot.
fn field(block: Option<&str>, key: &str, value: &Value) -> Arc<Field> {
    static SLOTS: [Mutex<Option<Arc<Field>>>; 4096] = [const { Mutex::new(None) }; _];
    let is_nested = block.is_some();
    let slot = &SLOTS[FixedState::default().hash_one((is_nested, key, value)) as usize % SLOTS.len()];
    let slot = || slot.lock().unwrap_or_else(PoisonError::into_inner);
    let known = slot().clone().filter(|it| it.is_nested == is_nested && it.key == key && it.value == *value);
    known.unwrap_or_else(|| {
        let text = match block {
            Some(block) => yaml::write_at(&[block, key], value).split_off(block.len() + ":\n".len()),
            None => yaml::write_at(&[key], value),
        };
        Arc::clone(slot().insert(Arc::new(Field { is_nested, key: key.to_owned(), value: value.clone(), text })))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up_to_what_is_written_in_one_piece() {
        let texts = ["", "\n", "a\n\n\n", " a\nb", "a\r\nb", "data:\nb\n", "yes", "a\n...\n"].map(Value::from);
        let blocks = [json!({}), json!([]), json!([{"a": " b\n"}]), json!({"a": [1]}), json!({"template": 1})];
        let contents = [&texts[..], &blocks, &[json!(null), json!(1), json!(1.0)]].concat();
        for (first, second) in contents.iter().flat_map(|first| contents.iter().map(move |second| (first, second))) {
            let block = json!({"a.py": first, "name": second, "on": first, "z.py": second});
            let body = json!({"name": first, "metadata": block, "on": block, "data": block, "spec": block});
            for body in [json!({"metadata": first, "data": second, "spec": first}), body] {
                assert_eq!(text(&body, &body["metadata"]), crate::emit::yaml_file(&body));
            }
        }
    }

    #[test]
    fn fields_that_share_a_slot_keep_their_own_texts() {
        for number in 0..10_000 {
            assert_eq!(field(None, "a", &json!(number)).text, format!("a: {number}\n"));
            assert_eq!(field(Some("spec"), &format!("a{number}"), &json!(1)).text, format!("  a{number}: 1\n"));
        }
    }
}
