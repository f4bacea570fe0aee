//! The text of a manifest's fields. Most of all output is the same few labels, settings and scripts, so it is reused.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::fast::FixedState;
use serde_json::Value;

use crate::yaml;

/// Appends one top-level field.
pub fn append(text: &mut String, key: &str, value: &Value) {
    match (key, value.as_object()) {
        // No two objects have the same pods.
        ("spec", Some(spec)) if spec.contains_key("template") || spec.contains_key("jobTemplate") => {
            *text += &yaml::write_at(&[key], value);
        }
        ("metadata" | "data" | "spec", Some(entries)) if !entries.is_empty() => {
            text.extend([key, ":\n"]);
            yaml::ordered(value).for_each(|(name, content)| *text += &field(Some(key), name, content).text);
        }
        _ => *text += &field(None, key, value).text,
    }
}

struct Field {
    is_nested: bool,
    key: String,
    value: Value,
    /// Without the line of the block that it is in.
    text: String,
}

/// A field is kept until another takes its slot, which bounds the memory that a fleet needs for this.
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
    use serde_json::json;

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
                let mut text = String::new();
                yaml::ordered(&body).for_each(|(key, value)| append(&mut text, key, value));
                assert_eq!(text, yaml::write(&body));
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
