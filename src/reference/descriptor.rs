//! The reference page of `service.yaml`, and its JSON Schema for editors.

use serde_json::{Value, json};

use super::editor::DRAFT;
use super::markdown;
use crate::model::descriptor::{Descriptor, Header, Rule};
use crate::syntax::schema::json_of;

pub fn page() -> String {
    let mut header = json_of::<Header>();
    let body = json!({"properties": body_fields(), "required": json_of::<Descriptor>()["required"]});
    header["properties"]["apiVersion"]["description"] = "The version of the descriptor's format.".into();
    format!(
        "{}# service.yaml\n\nThis page lists every field of a service's descriptor. [Descriptors](../descriptors.md) explains \
         the folder and its expressions.\n\nThe fields under `header` and `body` all stand at the top level of the file. \
         Those under `header` cannot hold expressions.\n{}",
        markdown::notice(" service"),
        markdown::tables("", &json!({"properties": {"header": header, "body": body}})),
    )
}

/// An editor sees the file before its expressions are evaluated.
pub fn schema() -> Value {
    let mut schema = json_of::<Header>();
    for (name, field) in body_fields().as_object().into_iter().flatten() {
        schema["properties"][name] = with_expressions(field);
    }
    let splice = json!({"description": "Inserts the items of the list that this expression gives.", "type": "string"});
    schema["$schema"] = DRAFT.into();
    schema["title"] = "The descriptor of a forgec service".into();
    schema["description"] = "Describes one service. forgec derives its objects from this.".into();
    schema["definitions"] = json!({
        "expression": {"type": "string", "pattern": "\\{[{%]"},
        "splice": {"type": "object", "required": ["splice"], "properties": {"splice": splice}},
    });
    schema
}

/// The schemas of the fields that may hold expressions.
fn body_fields() -> Value {
    let map = |description: &str| json!({"description": description, "type": "object"});
    let list = |description: &str, item: Value| json!({"description": description, "type": "array", "items": item});
    let mut rule = json_of::<Rule>();
    rule["properties"]["values"] = map("Names for this rule's own expressions.");
    let file = json!({"description": "The name of a YAML file in the same folder.", "type": "string"});

    let mut fields = json_of::<Descriptor>()["properties"].take();
    fields["rules"] = list("Errors and warnings for the user's spec. Each is reported when its `when` holds.", rule);
    fields["include"] = list(
        "Further files that are merged into this one. Blocks merge, and lists are joined. A file may overrule a value of \
         `service.yaml`, but not one of another included file. It cannot hold `rules`, `values`, `exports` or `include`.",
        json!({"type": "object", "properties": {"file": file}}),
    );
    fields["exports"] = map("Values that this descriptor and those of other services can use.");
    fields["values"] = map("Names for this descriptor's expressions. Each may use the ones before it.");
    fields
}

/// What may be written where `evaluated` is wanted: the same with expressions inside it, or one expression.
fn with_expressions(evaluated: &Value) -> Value {
    let Some(keywords) = evaluated.as_object() else { return evaluated.clone() };
    let mut written = json!({});
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                written[keyword] = fields.iter().map(|(name, field)| (name, with_expressions(field))).collect();
            }
            ("items", _) => {
                written[keyword] = json!({"anyOf": [with_expressions(value), {"$ref": "#/definitions/splice"}]})
            }
            ("additionalProperties", _) => written[keyword] = with_expressions(value),
            ("anyOf" | "oneOf", Value::Array(cases)) => written["anyOf"] = cases.iter().map(with_expressions).collect(),
            // `when` and `extends` decide which keys there are.
            ("required" | "minProperties" | "maxProperties" | "description" | "format", _) => {}
            _ => written[keyword] = value.clone(),
        }
    }
    if evaluated["type"] == "object" {
        if evaluated.get("properties").is_some() && evaluated.get("additionalProperties").is_none() {
            written["additionalProperties"] = false.into();
        }
        for (key, effect) in [
            ("when", "Drops the block unless this holds."),
            ("forEach", "Repeats the block, with `item` and `index`."),
            ("uniqueBy", "With `forEach`, drops an item that has the same value of this as an earlier one."),
            ("extends", "Starts from this block's entries."),
        ] {
            written["properties"][key] = json!({"description": effect, "type": ["string", "boolean"]});
        }
        written["properties"]["as"] =
            json!({"description": "With `forEach`, a name in place of `item`.", "type": ["string", "array"]});
    }
    let mut either = json!({"anyOf": [written, {"$ref": "#/definitions/expression"}]});
    if let Some(description) = evaluated.get("description") {
        either["description"] = description.clone();
    }
    either
}
