//! Writing YAML that Kubernetes, which reads YAML 1.1, gets back unchanged.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// These keys say what a map is, so they come first. The rest are sorted, as `serde_json` keeps them.
const LEADING: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "metadata"];

pub fn write(value: &Value) -> String {
    // A long line stays whole, so that a change to it is one line of diff.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    #[expect(clippy::expect_used, reason = "only keys that are not text, or a failing writer, can make this fail")]
    serde_saphyr::to_string_with_options(&Ordered(value), options).expect("every JSON value is YAML")
}

struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(map) => {
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_by_key(|(key, _)| LEADING.iter().position(|name| name == key).unwrap_or(LEADING.len()));
                serializer.collect_map(entries.into_iter().map(|(key, value)| (key, Ordered(value))))
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_keys_that_name_an_object_come_first() {
        assert_eq!(write(&json!({"data": 1, "kind": "K", "apiVersion": "v"})), "apiVersion: v\nkind: K\ndata: 1\n");
    }

    #[test]
    fn text_that_yaml_1_1_would_read_as_another_type_is_quoted() {
        for text in ["yes", "on", "1_000", "0400", "~"] {
            assert_eq!(write(&json!([text])), format!("- \"{text}\"\n"));
        }
    }
}
