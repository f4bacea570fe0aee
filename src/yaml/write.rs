//! Writing YAML that Kubernetes, which reads YAML 1.1, gets back unchanged.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

/// These keys say what a map is, so they come first. The rest are sorted, as `serde_json` keeps them.
const LEADING: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "metadata"];

pub fn write(value: &Value) -> String {
    write_at(&[], value)
}

/// A document that holds only `value`, under these keys.
pub fn write_at(keys: &[&str], value: &Value) -> String {
    // A long line stays whole, so that a change to it is one line of diff.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    #[expect(clippy::expect_used, reason = "only keys that are not text, or a failing writer, can make this fail")]
    serde_saphyr::to_string_with_options(&Ordered(keys, value), options).expect("every JSON value is YAML")
}

/// The entries of a map, in the order in which they are written.
pub fn ordered(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let (mut leading, mut rest) = ([None; LEADING.len()], Vec::with_capacity(map.as_object().map_or(0, Map::len)));
    for (key, value) in map.as_object().into_iter().flatten() {
        match LEADING.iter().position(|it| it == key) {
            Some(rank) => leading[rank] = Some((key, value)),
            None => rest.push((key, value)),
        }
    }
    leading.into_iter().flatten().chain(rest)
}

struct Ordered<'a>(&'a [&'a str], &'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.0, self.1) {
            ([key, deeper @ ..], value) => serializer.collect_map([(key, Ordered(deeper, value))]),
            ([], Value::Array(items)) => serializer.collect_seq(items.iter().map(|item| Ordered(&[], item))),
            ([], map @ Value::Object(_)) => {
                serializer.collect_map(ordered(map).map(|(key, it)| (key, Ordered(&[], it))))
            }
            ([], scalar) => scalar.serialize(serializer),
        }
    }
}
