//! Validates a YAML tree against a JSON Schema, and reports every violation at its source position.
//!
//! There are three additions to standard JSON Schema. An object with `properties` allows no other fields. `format`
//! names one of the [`formats`]. `x-unsupported` marks a CobaltCore feature that forgec lacks: the whole field, only
//! the listed `values`, or all values `except` the listed ones.

mod annotations;
mod by_type;
mod conform;
mod document;
mod formats;
mod violation;

pub use annotations::{CHANGE_ANNOTATIONS, Frozen, Stores, annotation_error};
pub use conform::{fill_nulls, untyped};
pub use document::Document;
pub use formats::{hint as format_hint, url_has_password};

use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::{Entry, Node};
use by_type::ByType;

pub struct Schema {
    json: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    pub fn new(json: Value) -> Result<Self, String> {
        Ok(Self { validator: compile(&json)?, json })
    }

    /// A schema that can read only `root`. A plane uses few of the fields that it could have, so only those are compiled.
    pub fn for_document(json: Value, root: &Node) -> Result<Self, String> {
        Ok(Self { validator: compile(&without_unused_fields(&json, root))?, json })
    }

    /// The schema of a type.
    #[expect(clippy::expect_used, reason = "the schema is derived from a type, so no input can break it")]
    pub fn of<T: JsonSchema + 'static>() -> Arc<Self> {
        static COMPILED: ByType<Schema> = ByType::new();
        COMPILED.get::<T>(|| Self::new(derive::<T>()).expect("schemars writes valid schemas"))
    }

    pub fn into_json(self) -> Value {
        self.json
    }

    /// Returns the valid parts of `root`, with defaults filled in. Invalid parts are reported and left out, so that
    /// later checks can still run.
    pub fn read(&self, root: Node, report: &mut Report) -> (Document, Value) {
        let (document, mut value) = self.read_without_defaults(root, report);
        conform::fill_defaults(&mut value, &self.json);
        (document, value)
    }

    /// Like [`Self::read`], but does not fill in defaults.
    pub fn read_without_defaults(&self, root: Node, report: &mut Report) -> (Document, Value) {
        let mut document = Document::new(root);
        let mut problems = Vec::new();
        let mut value = conform::conform(document.root(), &self.json, &Field::default(), &mut problems);
        let violations = self.validator.iter_errors(&value);
        problems.extend(violations.map(|error| violation::describe(&error, &self.json, &document)));
        for problem in &problems {
            remove(&mut value, &problem.place.field);
        }
        for problem in problems {
            document.refuse(problem, report);
        }
        (document, value)
    }
}

fn compile(schema: &Value) -> Result<jsonschema::Validator, String> {
    jsonschema::options().should_validate_formats(false).build(schema).map_err(|error| error.to_string())
}

fn without_unused_fields(schema: &Value, node: &Node) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let mut kept = Map::new();
    for (keyword, value) in keywords {
        let used =
            |entry: &Entry| Some((entry.key.clone(), without_unused_fields(value.get(&entry.key)?, &entry.value)));
        let value = match keyword.as_str() {
            "properties" => Value::Object(node.entries().iter().filter_map(used).collect()),
            _ => value.clone(),
        };
        kept.insert(keyword.clone(), value);
    }
    Value::Object(kept)
}

/// Deserializes the result of [`Schema::read`] into a `T`. A block is dropped if one of its required fields was removed
/// as invalid.
pub fn deserialize_valid_parts<T: DeserializeOwned>(
    mut value: Value,
    document: &mut Document,
    report: &mut Report,
) -> Option<T> {
    loop {
        let error = match serde_path_to_error::deserialize(&value) {
            Ok(typed) => return Some(typed),
            Err(error) => error,
        };
        let field = error.path().iter().fold(Field::default(), |field, segment| match segment {
            serde_path_to_error::Segment::Seq { index } => field.entry(index),
            other => field.property(&other.to_string()),
        });
        report.add(Code::InvalidValue, document.at(field.clone()), error.inner().to_string(), "correct the value");
        if !remove(&mut value, &field) {
            return None;
        }
        document.mark_refused(field);
    }
}

/// The JSON Schema of a type, with all subschemas inlined. It omits `null`, which means the same as an absent field.
pub fn json_of<T: JsonSchema + 'static>() -> Value {
    static DERIVED: ByType<Value> = ByType::new();
    Value::clone(&DERIVED.get::<T>(derive::<T>))
}

fn derive<T: JsonSchema>() -> Value {
    let without_null = RecursiveTransform(|schema: &mut schemars::Schema| {
        if let Some(Value::Array(types)) = schema.get("type")
            && let [only, null] = types.as_slice()
            && null == "null"
        {
            schema.insert("type".to_owned(), only.clone());
        }
        if let Some(Value::Array(values)) = schema.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
        if schema.get("default") == Some(&Value::Null) {
            schema.remove("default");
        }
    });
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).with_transform(without_null);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    // The result may be embedded in another schema.
    schema.remove("$schema");
    schema.remove("title");
    schema.to_value()
}

/// Removes `field`, and returns whether anything was removed. Removing a list item empties the whole list, because the
/// later items would otherwise be reported with the wrong index.
fn remove(value: &mut Value, field: &Field) -> bool {
    fn remove_at(value: &mut Value, names: &[&str]) -> bool {
        match (value, names) {
            (Value::Object(map), [name]) => map.remove(*name).is_some(),
            (Value::Object(map), [name, rest @ ..]) => map.get_mut(*name).is_some_and(|child| remove_at(child, rest)),
            (Value::Array(items), [_]) => !std::mem::take(items).is_empty(),
            (Value::Array(items), [index, rest @ ..]) => {
                let item = index.parse().ok().and_then(|index: usize| items.get_mut(index));
                item.is_some_and(|item| remove_at(item, rest))
            }
            _ => false,
        }
    }
    remove_at(value, &field.names().collect::<Vec<_>>())
}
