//! The annotations that say what a change to a field does to existing data. `docs/checking.md` describes them.

use serde::Deserialize;
use serde_json::Value;

/// A field has one of these, or lies in a block that has one. Only `x-stores` and a list of frozen fields leave the
/// block's other fields open.
pub const CLASSES: [&str; 8] =
    ["x-frozen", "x-grows", "x-guarded", "x-safe", "x-selects", "x-stores", "x-unjudged", "x-warns"];

/// `x-frozen`: what cannot change once it is rendered, and why.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Frozen {
    Value(String),
    /// These fields of a block. A block of another `name` is another block.
    Fields {
        fields: Vec<String>,
        why: String,
    },
}

/// `x-stores`: the block, or each item of the list, holds data. One is told from another `by` a field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stores {
    pub by: String,
    pub why: String,
}

/// What is wrong with the annotations of one field. A veto that is misspelt must not pass for none.
pub fn misannotated(schema: &Value) -> Option<String> {
    let block = schema.get("items").unwrap_or(schema);
    let lacks = |block: &Value, path: &str| path.split('.').fold(block, |it, name| &it["properties"][name]).is_null();
    schema.as_object()?.iter().find_map(|(key, value)| {
        let (is_right, form) = match key.as_str() {
            "x-frozen" => {
                let is_right = Frozen::deserialize(value).is_ok_and(|frozen| match frozen {
                    Frozen::Value(_) => true,
                    Frozen::Fields { fields, .. } => !fields.iter().any(|path| lacks(schema, path)),
                });
                (is_right, "a reason, or `fields` of this block and `why`")
            }
            "x-stores" => {
                (Stores::deserialize(value).is_ok_and(|it| !lacks(block, &it.by)), "`by`, a field's name, and `why`")
            }
            "x-grows" | "x-guarded" | "x-selects" | "x-warns" => (value.is_string(), "a reason"),
            "x-safe" | "x-unjudged" => (*value == true, "`true`"),
            _ => {
                let is_near = |name: &&str| key.starts_with("x-") && strsim::osa_distance(key, name) <= 2;
                return CLASSES.into_iter().find(is_near).map(|it| format!("`{key}` should be `{it}`"));
            }
        };
        (!is_right).then(|| format!("`{key}` takes {form}"))
    })
}
