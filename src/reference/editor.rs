//! Standard JSON Schema, which says outright what forgec's own dialect implies.

use serde_json::{Map, Value, json};

use super::words;
use crate::compiler::parse::DocumentSchema;
use crate::kubernetes::{digest, object};
use crate::syntax::schema;

/// The draft that editors know best.
pub const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

pub fn of_kind(kind: &DocumentSchema) -> Value {
    let mut schema = document(kind);
    schema["$schema"] = DRAFT.into();
    schema
}

/// A file may hold documents of several kinds, so each one chooses its schema by its `kind`.
pub fn of_all(kinds: &[DocumentSchema]) -> Value {
    let mut definitions = Map::new();
    let case = |kind: &DocumentSchema| {
        let condition = json!({"type": "object", "required": ["kind"], "properties": {"kind": {"const": kind.kind}}});
        let mut then = document(kind);
        share(&mut then, &mut definitions);
        json!({"if": condition, "then": then})
    };
    let cases: Vec<_> = kinds.iter().map(case).collect();
    let names: Vec<_> = kinds.iter().map(|kind| &kind.kind).collect();
    json!({
        "$schema": DRAFT,
        "title": "A document of a forgec environment",
        "properties": {"kind": {"type": "string", "examples": names}},
        "allOf": cases,
        "definitions": definitions,
    })
}

/// Moves the larger fields into `definitions`. Most recur in every service, and the file is kept in git.
fn share(schema: &mut Value, definitions: &mut Map<String, Value>) {
    for (name, field) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        share(field, definitions);
        let text = field.to_string();
        if text.len() > 200 {
            let key = format!(
                "{}-{}",
                name.replace(|character: char| !character.is_ascii_alphanumeric(), ""),
                digest::short(&text)
            );
            definitions.insert(key.clone(), std::mem::replace(field, json!({"$ref": format!("#/definitions/{key}")})));
        }
    }
}

fn document(DocumentSchema { api_version, kind, json }: &DocumentSchema) -> Value {
    let mut schema = standard(json);
    let required = json["required"].as_array().into_iter().flatten().cloned();
    schema["required"] = [json!("apiVersion"), json!("kind")].into_iter().chain(required).collect();
    schema["title"] = kind.as_str().into();
    schema["properties"]["apiVersion"] = json!({"const": api_version});
    schema["properties"]["kind"] = json!({"const": kind});
    schema
}

fn standard(original: &Value) -> Value {
    let Some(keywords) = original.as_object() else { return original.clone() };
    if let Some(refusal) = words::refusal(original) {
        return json!({"description": refusal, "type": "null", "errorMessage": refusal, "doNotSuggest": true});
    }
    // Our formats are not the standard's, even where the names are.
    let is_kept = |key: &str| schema::CHANGE_ANNOTATIONS.contains(&key) || (!key.starts_with("x-") && key != "format");
    let kept = keywords.iter().filter(|(key, _)| is_kept(key));
    let mut schema: Value = kept
        .map(|(key, value)| match (key.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                (key, fields.iter().map(|(name, field)| (name, standard(field))).collect())
            }
            ("items" | "additionalProperties" | "propertyNames", _) => (key, standard(value)),
            _ => (key, value.clone()),
        })
        .collect();
    let takes = |name: &str| original["type"] == name || object::items(&original["type"]).contains(&json!(name));
    if original["properties"].is_object() && original.get("additionalProperties").is_none() && takes("object") {
        schema["additionalProperties"] = false.into();
    }
    if original.get("description").is_some() {
        schema["description"] =
            [vec![words::description(original)], words::rules(original, false)].concat().join(" ").into();
    }
    // An unquoted number or boolean is read as it is spelled.
    if takes("string") && original.get("enum").is_none() {
        let others = ["array", "object"].into_iter().filter(|name| takes(name));
        schema["type"] = ["string", "number", "boolean"].into_iter().chain(others).collect();
    }
    if let Some(format) = original.get("format").filter(|_| takes("string")) {
        schema["x-format"] = format.clone();
    }
    if original["format"] == "release" {
        schema["pattern"] = r"^\d{4}\.[12]$".into();
    }
    let marker = &original["x-unsupported"];
    if let Some(except) = marker.get("except").filter(|except| except.is_array()) {
        schema["enum"] = except.clone();
    } else if let (Some(Value::Array(values)), Some(refused)) = (schema.get_mut("enum"), marker["values"].as_array()) {
        values.retain(|value| !refused.contains(value));
    }
    schema
}
