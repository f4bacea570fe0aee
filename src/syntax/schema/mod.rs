//! Reading a YAML tree under a JSON Schema, with every violation reported at its place.
//!
//! Beyond the standard, an object with `properties` allows no others, `format` names one of [`formats`], and
//! `x-unsupported` marks what CobaltCore has and forgec does not: the whole field, its `values`, or all `except` some.

mod annotations;
mod by_type;
mod conform;
mod document;
mod formats;
mod violation;

pub use annotations::{CLASSES, Frozen, Stores, misannotated};
pub use conform::{fill_nulls, untyped};
pub use document::Document;
pub use formats::{hint as format_hint, url_has_password};

use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;
use by_type::ByType;

pub struct Schema {
    json: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    pub fn new(json: Value) -> Result<Self, String> {
        let validator = jsonschema::options().should_validate_formats(false).build(&json);
        Ok(Self { validator: validator.map_err(|error| error.to_string())?, json })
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

    /// What is valid in `root`, with defaults. The rest is reported and left out, so that later checks still run.
    pub fn read(&self, root: Node, report: &mut Report) -> (Document, Value) {
        let (document, mut value) = self.read_given(root, report);
        conform::fill_defaults(&mut value, &self.json);
        (document, value)
    }

    /// The same without defaults.
    pub fn read_given(&self, root: Node, report: &mut Report) -> (Document, Value) {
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

/// Turns what [`Schema::read`] left into a `T`, dropping each block that has lost a required field.
pub fn salvage<T: DeserializeOwned>(mut value: Value, document: &mut Document, report: &mut Report) -> Option<T> {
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

/// The JSON Schema of a type, in one piece. `null` is left out of it, since it means the same as an absent field.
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
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true).with_transform(without_null);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    // It may become a part of another schema.
    schema.remove("$schema");
    schema.remove("title");
    schema.to_value()
}

/// Removes `field`. A list loses all its items, or the later ones would be reported under the wrong index.
fn remove(value: &mut Value, field: &Field) -> bool {
    fn remove_at(value: &mut Value, names: &[&str]) -> bool {
        match (value, names) {
            (Value::Object(map), [name]) => map.remove(*name).is_some(),
            (Value::Object(map), [name, rest @ ..]) => map.get_mut(*name).is_some_and(|it| remove_at(it, rest)),
            (Value::Array(items), [_]) => !std::mem::take(items).is_empty(),
            (Value::Array(items), [index, rest @ ..]) => {
                index.parse().ok().and_then(|index: usize| items.get_mut(index)).is_some_and(|it| remove_at(it, rest))
            }
            _ => false,
        }
    }
    remove_at(value, &field.names().collect::<Vec<_>>())
}
