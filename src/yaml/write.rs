//! Writing YAML that Kubernetes, which reads YAML 1.1, gets back unchanged.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// These keys say what a map is, so they come first. The rest are sorted, as `serde_json` keeps them.
const LEADING: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "metadata"];

pub fn write(value: &Value) -> String {
    text(&Ordered(value))
}

/// The start of an object's text, up to its metadata. [`write_rest`] has what follows.
pub fn write_head(object: &Value) -> String {
    text(&Part(object, |key| LEADING.contains(&key)))
}

pub fn write_rest(object: &Value) -> String {
    text(&Part(object, |key| !LEADING.contains(&key)))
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
        let entries = self.0.as_object().into_iter().flatten().filter(|(key, _)| self.1(key));
        let (mut leading, mut rest) = ([None; LEADING.len()], Vec::new());
        for (key, value) in entries {
            match LEADING.iter().position(|it| it == key) {
                Some(rank) => leading[rank] = Some((key, value)),
                None => rest.push((key, value)),
            }
        }
        serializer.collect_map(leading.into_iter().flatten().chain(rest).map(|(key, value)| (key, Ordered(value))))
    }
}
