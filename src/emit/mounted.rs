//! The two files of a mounted ConfigMap.
//!
//! The first stage creates it and never prunes it. The last takes it over, and prunes it after the rollout.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

use super::yaml_file;
use crate::object::{Lifecycle, Object, Unit};
use crate::yaml;

const HEAD: [&str; 3] = ["apiVersion", "kind", "metadata"];
const DATA: &str = "data:\n";

pub fn texts(object: &Object) -> Vec<(Unit, String)> {
    let (head, rest) = (Value::from_iter(HEAD.map(|key| (key, object.body[key].clone()))), rest(&object.body));
    let late = yaml_file(&head) + &rest;
    let mut early =
        Object { body: head, unit: object.unit.clone(), lifecycle: Lifecycle::Placeholder, stem: String::new() };
    early.annotate_lifecycle();
    vec![(object.last_unit(), late), (early.unit, yaml_file(&early.body) + &rest)]
}

/// What follows the metadata.
fn rest(config_map: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value.as_object() {
        Some(files) if key == "data" && !files.is_empty() => {
            yaml::ordered(value).fold(DATA.to_owned(), |text, (name, content)| text + &file(name, content))
        }
        _ => yaml::write(&json!({key: value})),
    };
    yaml::ordered(config_map).filter(|(key, _)| !HEAD.contains(&key.as_str())).map(field).collect()
}

/// One entry of `data`. Half of all output is the same few scripts, so the last text of each name is kept.
fn file(name: &str, content: &Value) -> Arc<str> {
    static LAST: Mutex<BTreeMap<String, (Value, Arc<str>)>> = Mutex::new(BTreeMap::new());
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let known = last().get(name).filter(|(known, _)| known == content).map(|(_, text)| Arc::clone(text));
    known.unwrap_or_else(|| {
        let text = Arc::from(yaml::write(&json!({"data": {name: content}})).trim_start_matches(DATA));
        last().insert(name.to_owned(), (content.clone(), Arc::clone(&text)));
        text
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up_to_what_is_written_in_one_piece() {
        let contents = ["", "\n", "a\n\n\n", " a\nb", "a\r\nb", "data:\nb\n", "yes", "a\n...\n"];
        for (first, second) in contents.into_iter().flat_map(|first| contents.map(|second| (first, second))) {
            let data = json!({"a.py": first, "name": second, "on": first, "z.py": second});
            let body = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data, "immutable": true});
            let object = Object { body, unit: Unit::Infra, lifecycle: Lifecycle::Mounted, stem: String::new() };
            assert_eq!(texts(&object)[0].1, yaml_file(&object.body));
        }
    }
}
