//! Writes YAML so that Kubernetes, which parses YAML 1.1, reads exactly the same values.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// These keys identify an object, so they are written first. The others stay in `serde_json`'s sorted order.
const FIRST_KEYS: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "metadata"];

pub fn write(value: &Value) -> String {
    // Long lines are not wrapped, so that a changed value is one line in a diff.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    #[expect(clippy::expect_used, reason = "this fails only for non-string keys or a failing writer")]
    serde_saphyr::to_string_with_options(&Ordered(value), options).expect("every JSON value is YAML")
}

struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(map) => {
                let mut entries: Vec<_> = map.iter().collect();
                entries
                    .sort_by_key(|(key, _)| FIRST_KEYS.iter().position(|name| name == key).unwrap_or(FIRST_KEYS.len()));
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
