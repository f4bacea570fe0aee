//! Writing YAML that Kubernetes, which reads YAML 1.1, gets back unchanged.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// These keys say what a map is, so they come first. The rest are sorted, as `serde_json` keeps them.
const LEADING: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "metadata"];

pub fn write(value: &Value) -> String {
    text(&Ordered(value))
}

/// The start of an object's text, up to its metadata. [`write_rest`] has what follows.
pub fn write_head(object: &Value) -> String {
    text(&Part(object, |key| LEADING.contains(&key)))
}

pub fn write_rest(config_map: &Value) -> String {
    let part = |(key, value): (&String, &Value)| match value.as_object() {
        Some(files) if key == "data" && !files.is_empty() => {
            ordered(value).fold("data:\n".to_owned(), |text, (name, content)| text + &file(name, content))
        }
        _ => write(&json!({key: value})),
    };
    ordered(config_map).filter(|(key, _)| !LEADING.contains(&key.as_str())).map(part).collect()
}

/// One entry of `data`. Half of all output is the same few scripts, so the last text of each name is kept.
fn file(name: &str, content: &Value) -> Arc<str> {
    static LAST: Mutex<BTreeMap<String, (Value, Arc<str>)>> = Mutex::new(BTreeMap::new());
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let known = last().get(name).filter(|(known, _)| known == content).map(|(_, text)| Arc::clone(text));
    known.unwrap_or_else(|| {
        let text = Arc::from(write(&json!({"data": {name: content}})).trim_start_matches("data:\n"));
        last().insert(name.to_owned(), (content.clone(), Arc::clone(&text)));
        text
    })
}

fn text(value: &impl Serialize) -> String {
    // A long line stays whole, so that a change to it is one line of diff.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    #[expect(clippy::expect_used, reason = "only keys that are not text, or a failing writer, can make this fail")]
    serde_saphyr::to_string_with_options(value, options).expect("every JSON value is YAML")
}

struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(_) => Part(self.0, |_| true).serialize(serializer),
            scalar => scalar.serialize(serializer),
        }
    }
}

/// Some entries of a map.
struct Part<'a>(&'a Value, fn(&str) -> bool);

impl Serialize for Part<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(ordered(self.0).filter(|(key, _)| self.1(key)).map(|(key, value)| (key, Ordered(value))))
    }
}

fn ordered(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let (mut leading, mut rest) = ([None; LEADING.len()], Vec::new());
    for (key, value) in map.as_object().into_iter().flatten() {
        match LEADING.iter().position(|it| it == key) {
            Some(rank) => leading[rank] = Some((key, value)),
            None => rest.push((key, value)),
        }
    }
    leading.into_iter().flatten().chain(rest)
}
