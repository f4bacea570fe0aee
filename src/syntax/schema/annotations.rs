//! The schema annotations that say how changing a field affects existing data. `docs/checking.md` describes them.

use serde::Deserialize;
use serde_json::Value;

/// Every field has one of these annotations, or is inside a block that has one. A block's annotation covers all its
/// fields, except for `x-stores` and for an `x-frozen` that lists fields.
pub const CHANGE_ANNOTATIONS: [&str; 8] =
    ["x-frozen", "x-grows", "x-guarded", "x-safe", "x-selects", "x-stores", "x-unjudged", "x-warns"];

/// `x-frozen` says what cannot change after the first render, and why.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Frozen {
    Value(String),
    /// Only these fields of the block are frozen. A block with a different `name` counts as a different block.
    Fields {
        fields: Vec<String>,
        why: String,
    },
}

/// `x-stores` says that the block, or each item of the list, stores data. `by` names the field that identifies it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stores {
    pub by: String,
    pub why: String,
}

/// Describes what is wrong with the annotations of one field, if anything. A misspelt annotation is an error, because
/// it would otherwise turn off its check silently.
pub fn annotation_error(schema: &Value) -> Option<String> {
    let block = schema.get("items").unwrap_or(schema);
    let lacks =
        |block: &Value, path: &str| path.split('.').fold(block, |parent, name| &parent["properties"][name]).is_null();
    schema.as_object()?.iter().find_map(|(key, value)| {
        let (is_valid, form) = match key.as_str() {
            "x-frozen" => {
                let is_valid = Frozen::deserialize(value).is_ok_and(|frozen| match frozen {
                    Frozen::Value(_) => true,
                    Frozen::Fields { fields, .. } => !fields.iter().any(|path| lacks(schema, path)),
                });
                (is_valid, "a reason, or `fields` of this block and `why`")
            }
            "x-stores" => (
                Stores::deserialize(value).is_ok_and(|stores| !lacks(block, &stores.by)),
                "`by`, a field's name, and `why`",
            ),
            "x-grows" | "x-guarded" | "x-selects" | "x-warns" => (value.is_string(), "a reason"),
            "x-safe" | "x-unjudged" => (*value == true, "`true`"),
            _ => {
                let is_near = |name: &&str| key.starts_with("x-") && strsim::osa_distance(key, name) <= 2;
                return CHANGE_ANNOTATIONS
                    .into_iter()
                    .find(is_near)
                    .map(|class| format!("`{key}` should be `{class}`"));
            }
        };
        (!is_valid).then(|| format!("`{key}` takes {form}"))
    })
}
