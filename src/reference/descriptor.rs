//! JSON Schema of `service.yaml` for editors, which see it before its expressions are evaluated.

use serde_json::{Value, json};

use super::editor::DRAFT;
use crate::model::descriptor::{Descriptor, Header, Rule};
use crate::syntax::schema::json_of;

pub fn schema() -> Value {
    let include =
        json!({"type": "object", "properties": {"file": {"description": "A file beside this one.", "type": "string"}}});
    let mut body = json_of::<Descriptor>()["properties"].take();
    body["rules"] = json!({"description": "Rules for the spec.", "type": "array", "items": json_of::<Rule>()});
    body["include"] = json!({"description": "Parts that are merged in.", "type": "array", "items": include});
    body["exports"] = json!({"description": "Names for other descriptors.", "type": "object"});
    body["values"] =
        json!({"description": "Names for this descriptor, each of which may use the earlier ones.", "type": "object"});

    let mut schema = json_of::<Header>();
    for (name, word) in body.as_object().into_iter().flatten() {
        schema["properties"][name] = computed(word);
    }
    schema["$schema"] = DRAFT.into();
    schema["title"] = "The descriptor of a forgec service".into();
    schema["description"] = "What a service is. forgec derives the rest.".into();
    schema["definitions"] = json!({"expression": {"type": "string", "pattern": "\\{[{%]"}});
    schema
}

/// What may be written where `evaluated` is wanted: that with expressions inside it, or one expression.
fn computed(evaluated: &Value) -> Value {
    let Some(keywords) = evaluated.as_object() else { return evaluated.clone() };
    let mut written = json!({});
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                written[keyword] = fields.iter().map(|(name, it)| (name, computed(it))).collect();
            }
            ("items" | "additionalProperties", _) => written[keyword] = computed(value),
            ("anyOf" | "oneOf", Value::Array(cases)) => written["anyOf"] = cases.iter().map(computed).collect(),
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
            ("extends", "Starts from this block's entries."),
        ] {
            written["properties"][key] = json!({"description": effect, "type": ["string", "boolean"]});
        }
    }
    let mut either = json!({"anyOf": [written, {"$ref": "#/definitions/expression"}]});
    if let Some(description) = evaluated.get("description") {
        either["description"] = description.clone();
    }
    either
}
