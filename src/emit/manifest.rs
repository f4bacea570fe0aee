//! An object as the text of its file.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use super::MARKER;
use crate::object::{Lifecycle, Object, Unit};
use crate::yaml;

/// A mounted ConfigMap has two. The first stage creates it and never prunes it, and the last takes it over.
pub fn texts(object: &Object) -> Vec<(Unit, String)> {
    let mut texts = vec![(object.last_unit(), text(&object.body))];
    if object.lifecycle == Lifecycle::Mounted {
        let mut early = Object { lifecycle: Lifecycle::Placeholder, ..object.clone() };
        early.annotate_lifecycle();
        texts.push((early.unit, text(&early.body)));
    }
    texts
}

fn text(body: &Value) -> String {
    let mut text = ["# ", MARKER, "\n"].concat();
    for (key, value) in yaml::ordered(body) {
        match (key.as_str(), value.as_object()) {
            (block @ ("metadata" | "data"), Some(entries)) if !entries.is_empty() => {
                text.extend([block, ":\n"]);
                yaml::ordered(value).for_each(|(name, content)| text += &entry(block, name, content));
            }
            _ => text += &yaml::write_at(&[key], value),
        }
    }
    text
}

/// Most of all output is the same few labels and scripts, so the last texts of each name are kept.
fn entry(block: &str, name: &str, content: &Value) -> Arc<str> {
    const KEPT: usize = 8;
    type Recent = VecDeque<(Value, Arc<str>)>;
    static RECENT: Mutex<BTreeMap<String, Recent>> = Mutex::new(BTreeMap::new());
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    let known = recent().get(name).and_then(|all| Some(Arc::clone(&all.iter().find(|(it, _)| it == content)?.1)));
    known.unwrap_or_else(|| {
        let text = Arc::from(yaml::write_at(&[block, name], content).split_once('\n').unwrap_or_default().1);
        let mut recent = recent();
        let all = recent.entry(name.to_owned()).or_default();
        all.truncate(KEPT - 1);
        all.push_front((content.clone(), Arc::clone(&text)));
        text
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_parts_add_up_to_what_is_written_in_one_piece() {
        let texts = ["", "\n", "a\n\n\n", " a\nb", "a\r\nb", "data:\nb\n", "yes", "a\n...\n"].map(Value::from);
        let contents =
            [&texts[..], &[json!({}), json!([]), json!([{"a": " b\n"}]), json!({"a": [1]}), json!(null)]].concat();
        for (first, second) in contents.iter().flat_map(|first| contents.iter().map(move |second| (first, second))) {
            let block = json!({"a.py": first, "name": second, "on": first, "z.py": second});
            let body = json!({"apiVersion": first, "metadata": block, "b": second, "data": block, "spec": first});
            for body in [json!({"metadata": first, "data": second}), body] {
                assert_eq!(text(&body), crate::emit::yaml_file(&body));
            }
        }
    }
}
