//! Writes Python settings as text, with one line per setting.

use serde_json::Value;

use super::variable;
use crate::compiler::resolve::{REPLACE, SECRET, SECRETS, Sections, Service, Setting, SettingValue, is_merged};
use crate::kubernetes::object;
use crate::model::descriptor::ConfigFormat;
use crate::syntax::scalar::name::is_lost_in_kustomize;

/// The name under which the module of defaults is imported. The underscore keeps it from being read as a setting.
const DEFAULTS: &str = "_defaults";

pub fn settings(service: &Service, sections: &Sections) -> String {
    let python = &service.descriptor.python;
    let settings = sections.iter().filter(|(name, _)| *name != SECRETS).flat_map(|(_, settings)| settings);
    let mut text = "import os\n".to_owned();
    text.extend(python.imports.iter().map(|module| format!("import {module}\n")));
    if settings.clone().any(|(_, setting)| matches!(setting.value, SettingValue::OverDefault(_))) {
        text.extend(python.defaults.iter().map(|module| format!("import {module} as {DEFAULTS}\n")));
    }
    text.push('\n');
    for (name, Setting { value, .. }) in settings {
        let expression = match value {
            SettingValue::Literal(value) => literal(service, value),
            SettingValue::OverDefault(value) => {
                merged_into(service, &format!("getattr({DEFAULTS}, \"{name}\", None)"), value)
            }
            SettingValue::Secret(_) => from_environment(service, name),
        };
        text += &format!("{name} = {expression}\n");
    }
    text
}

/// A Python expression that merges `value` into the dictionary that the expression `default` evaluates to.
fn merged_into(service: &Service, default: &str, value: &Value) -> String {
    if !is_merged(value) {
        return literal(service, value);
    }
    let default = format!("({default} or {{}})");
    let entry = |(key, value): (&String, &Value)| {
        let key = literal(service, &key.as_str().into());
        format!(", {key}: {}", merged_into(service, &format!("{default}.get({key})"), value))
    };
    format!("{{**{default}{}}}", value.as_object().into_iter().flatten().map(entry).collect::<String>())
}

fn literal(service: &Service, value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        // Python reads JSON's numbers and strings as they are.
        Value::Number(_) | Value::String(_) => value.to_string().chars().map(escaped).collect(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| literal(service, item)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) if map.contains_key(SECRET) => from_environment(service, object::text(&map[SECRET])),
        Value::Object(map) => {
            let entries = map.iter().filter(|(key, _)| *key != REPLACE.0);
            let entries = entries
                .map(|(key, value)| format!("{}: {}", literal(service, &key.as_str().into()), literal(service, value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

fn from_environment(service: &Service, name: &str) -> String {
    format!("os.environ[\"{}\"]", variable(service, ConfigFormat::Python, "", name))
}

fn escaped(character: char) -> String {
    if is_lost_in_kustomize(character) { format!("\\u{:04x}", u32::from(character)) } else { character.to_string() }
}
