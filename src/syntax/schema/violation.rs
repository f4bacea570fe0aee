//! Turns the errors of the JSON Schema validator into diagnostics.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Violation;
use serde_json::Value;

use super::Document;
use crate::syntax::diagnostic::{self, Code, Diagnostic};
use crate::syntax::field::Field;

pub fn describe(error: &ValidationError, root: &Value, document: &Document) -> Diagnostic {
    let (field, schema) = resolve_pointer(error.instance_path().as_str(), root);
    let found = error.instance().as_ref();
    let (message, help) = match error.kind() {
        Violation::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            let purpose = schema["properties"][name]["description"].as_str().and_then(|text| text.split("\n\n").next());
            let help = match purpose {
                Some(purpose) => format!("add it. {}", purpose.replace('\n', " ")),
                None => "add it".to_owned(),
            };
            let (place, message) = (document.at(field.property(name)), format!("`{name}` is required"));
            return Diagnostic { code: Code::MissingField, place, message, help };
        }
        Violation::Type { .. } => {
            let (expected, help) = expected_type(schema);
            (format!("expected {expected}, found {}", kind_of(found)), help.to_owned())
        }
        Violation::Enum { options } => {
            let spelling = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let options = options.as_array().into_iter().flatten().filter(|option| !option.is_null());
            let options: Vec<_> = options.map(spelling).collect();
            let help = diagnostic::suggest(found.as_str().unwrap_or_default(), options.iter().map(String::as_str));
            (format!("{found} is not an allowed value"), help)
        }
        Violation::Minimum { limit } => (format!("{found} is too small"), format!("use at least {limit}")),
        Violation::Maximum { limit } => (format!("{found} is too large"), format!("use at most {limit}")),
        Violation::MinItems { limit } | Violation::MinProperties { limit } => {
            ("there are too few entries".to_owned(), format!("give at least {limit}"))
        }
        Violation::MaxItems { limit } | Violation::MaxProperties { limit } => {
            ("there are too many entries".to_owned(), format!("give at most {limit}"))
        }
        Violation::MinLength { limit } => {
            ("the text is too short".to_owned(), format!("use {limit} or more characters"))
        }
        Violation::MaxLength { limit } => {
            ("the text is too long".to_owned(), format!("use at most {limit} characters"))
        }
        _ => (error.to_string(), schema["description"].as_str().unwrap_or("correct the value").replace('\n', " ")),
    };
    Diagnostic { code: Code::InvalidValue, place: document.at(field), message, help }
}

/// The field that a JSON pointer refers to, and that field's schema. The pointer is split here, because the validator's
/// own list of segments omits empty keys.
fn resolve_pointer<'a>(pointer: &str, root: &'a Value) -> (Field, &'a Value) {
    pointer.split('/').skip(1).fold((Field::default(), root), |(field, schema), token| {
        let name = token.replace("~1", "/").replace("~0", "~");
        match schema["properties"].get(&name) {
            Some(property) => (field.property(&name), property),
            None => (field.entry(name), schema.get("items").unwrap_or(&schema["additionalProperties"])),
        }
    })
}

fn expected_type(schema: &Value) -> (&'static str, &'static str) {
    // If the schema allows several types, the first is the usual one.
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("string") => ("text", "write the value on this line, or below a `|`; for empty text, write \"\""),
        Some("integer") => ("a whole number", "write it in digits, without quotes"),
        Some("number") => ("a number", "write it in digits, without quotes"),
        Some("boolean") => ("a boolean", "write `true` or `false`"),
        Some("array") => ("a list", "start each item on a line of its own with `- `"),
        Some("object") => ("a block of fields", "indent `name: value` lines below it, or write `{}` for none"),
        _ => ("another type of value", "correct the value"),
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "nothing",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a fraction",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a block of fields",
    }
}
