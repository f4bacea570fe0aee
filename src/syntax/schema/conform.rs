//! Converts YAML to JSON, and uses the schema to decide which type the author meant for each scalar.

use serde_json::{Map, Value};

use super::formats;
use crate::syntax::diagnostic::{self, Code, Diagnostic, Place};
use crate::syntax::field::Field;
use crate::syntax::scalar::Invalid;
use crate::syntax::source::Span;
use crate::syntax::yaml::{Entry, Kind, Node};

/// Converts `node` to JSON. Unknown fields, unsupported fields and text in the wrong format are added to `problems`.
pub fn conform(node: &Node, schema: &Value, field: &Field, problems: &mut Vec<Diagnostic>) -> Value {
    match (&node.kind, type_for(node, schema)) {
        (Kind::Map(entries), Some("object")) => {
            entries.iter().filter_map(|entry| conform_entry(entry, schema, field, problems)).collect()
        }
        (Kind::List(items), Some("array")) => {
            let items = items.iter().enumerate();
            items.map(|(index, item)| conform(item, &schema["items"], &field.entry(index), problems)).collect()
        }
        (Kind::Text(text) | Kind::Bare { spelling: text, .. }, Some("string")) => {
            check_format(text, schema, &node.span, field, problems);
            text.as_str().into()
        }
        // kubectl reads these as booleans too.
        (Kind::Text(text), Some("boolean")) => match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => true.into(),
            "false" | "no" | "off" => false.into(),
            _ => node.to_json(),
        },
        (Kind::Bare { value, .. }, Some("integer")) if value.is_f64() => {
            let whole = value.as_f64().and_then(|number| number.to_string().parse::<i64>().ok());
            whole.map_or_else(|| value.clone(), Value::from)
        }
        (_, None) => untyped(node),
        _ => node.to_json(),
    }
}

/// The type that `schema` expects. If it allows several types, this is the one that `node` is written as.
fn type_for<'a>(node: &Node, schema: &'a Value) -> Option<&'a str> {
    let written = match node.kind {
        Kind::Map(_) => "object",
        Kind::List(_) => "array",
        Kind::Text(_) => "string",
        // An unquoted number or boolean keeps its type, unless the schema has a `format` to check it against.
        Kind::Bare { .. } if schema["format"].is_string() => "string",
        Kind::Bare { .. } | Kind::Null => "",
    };
    let mut allowed_types = schema["type"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let describes_parts = ["properties", "items", "format"].iter().any(|keyword| schema.get(keyword).is_some());
    schema["type"].as_str().or_else(|| allowed_types.find(|name| *name == written && describes_parts))
}

/// Converts a value of any type as kubectl does, so an unquoted `no` becomes false. If it stayed text, `DEBUG: no`
/// would be true in Python.
pub fn untyped(node: &Node) -> Value {
    match &node.kind {
        Kind::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), untyped(&entry.value))).collect(),
        Kind::List(items) => items.iter().map(untyped).collect(),
        Kind::Text(text) if node.span.text() == text => match text.as_str() {
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
            _ => node.to_json(),
        },
        _ => node.to_json(),
    }
}

fn conform_entry(
    entry: &Entry,
    parent: &Value,
    parent_field: &Field,
    problems: &mut Vec<Diagnostic>,
) -> Option<(String, Value)> {
    let Entry { key, key_span, value } = entry;
    let (schema, field) = match (parent["properties"].get(key), &parent["additionalProperties"]) {
        (Some(_), _) if value.is_null() => return None,
        (Some(schema), _) => (schema, parent_field.property(key)),
        // This is a block whose entries are all commented out.
        (None, schema) if value.is_null() && schema["type"] == "object" => return None,
        (None, schema @ (Value::Object(_) | Value::Bool(true))) => {
            check_format(key, &parent["propertyNames"], key_span, &parent_field.entry(key), problems);
            (schema, parent_field.entry(key))
        }
        (None, _) => {
            problems.push(unknown_field(entry, parent, parent_field));
            return None;
        }
    };
    if let Some(problem) = unsupported(entry, schema, &field) {
        problems.push(problem);
        return None;
    }
    Some((key.clone(), conform(value, schema, &field, problems)))
}

/// The error for an entry whose field or value is marked with `x-unsupported`.
fn unsupported(entry: &Entry, schema: &Value, field: &Field) -> Option<Diagnostic> {
    let Entry { key, key_span, value } = entry;
    let marker = schema.get("x-unsupported")?;
    let (only, except) = (marker["values"].as_array(), marker["except"].as_array());
    let is_listed = |values: &Vec<Value>| values.contains(&value.to_json());
    let is_unsupported = only.is_none_or(is_listed) && !except.is_some_and(is_listed);
    if !is_unsupported {
        return None;
    }
    let depends_on_value = only.or(except).is_some();
    let what = if depends_on_value { format!("{key}: {}", value.text().unwrap_or_default()) } else { key.clone() };
    Some(Diagnostic {
        code: Code::Unsupported,
        place: Place::new(key_span, field),
        message: format!("`{what}` is not supported"),
        help: marker["help"].as_str().unwrap_or("this version of forgec cannot render it; remove it").to_owned(),
    })
}

fn unknown_field(entry: &Entry, parent: &Value, parent_field: &Field) -> Diagnostic {
    let properties = parent["properties"].as_object().into_iter().flatten();
    let known = properties.filter(|(_, schema)| schema.get("x-unsupported").is_none()).map(|(name, _)| name.as_str());
    let suggestion = diagnostic::suggest(&entry.key, known);
    let (message, help) = match parent["x-unknown"].as_object() {
        Some(texts) => {
            let text =
                |name: &str| texts.get(name).and_then(Value::as_str).unwrap_or_default().replace("{}", &entry.key);
            (text("message"), format!("{suggestion}\n{}", text("help")))
        }
        None => (format!("unknown field `{}`", entry.key), suggestion),
    };
    let place = Place::new(&entry.key_span, &parent_field.property(&entry.key));
    Diagnostic { code: Code::UnknownField, place, message, help }
}

fn check_format(text: &str, schema: &Value, span: &Span, field: &Field, problems: &mut Vec<Diagnostic>) {
    let Some(format) = schema["format"].as_str() else { return };
    if let Err(Invalid { message, help }) = formats::check(format, text) {
        let place = Place { private: formats::url_has_login(text), ..Place::new(span, field) };
        problems.push(Diagnostic { code: Code::InvalidValue, place, message, help: help.to_owned() });
    }
}

/// Sets each absent field to its `default`.
pub fn fill_defaults(value: &mut Value, schema: &Value) {
    visit_objects(value, schema, &|map, name, property| {
        if let Some(default) = property.get("default") {
            map.entry(name).or_insert_with(|| default.clone());
        }
    });
}

/// Sets each absent field to `null`, so that an expression can distinguish an absent field from a misspelt one.
pub fn fill_nulls(value: &mut Value, schema: &Value) {
    visit_objects(value, schema, &|map, name, _| {
        map.entry(name).or_insert(Value::Null);
    });
}

fn visit_objects(value: &mut Value, schema: &Value, visit: &impl Fn(&mut Map<String, Value>, &str, &Value)) {
    match value {
        Value::Array(items) => {
            for item in items {
                visit_objects(item, &schema["items"], visit);
            }
        }
        Value::Object(map) => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                visit(map, name, property);
            }
            for (name, value) in map {
                visit_objects(value, schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]), visit);
            }
        }
        _ => {}
    }
}
