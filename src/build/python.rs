//! Python settings as text, one line for each.

use serde_json::Value;

use super::config::variable;
use crate::descriptor::ConfigFormat;
use crate::resolve::{REPLACE, Sections, Service, Setting, SettingValue, is_merged};
use crate::scalar::name::is_lost_in_kustomize;

/// What the module of defaults is imported as. With its underscore, it is not taken for a setting.
const DEFAULTS: &str = "_defaults";

pub fn settings(service: &Service, sections: &Sections) -> String {
    let (python, settings) = (&service.descriptor.python, sections.values().flatten());
    let mut text = "import os\n".to_owned();
    text.extend(python.imports.iter().map(|module| format!("import {module}\n")));
    if settings.clone().any(|(_, setting)| matches!(setting.value, SettingValue::OverDefault(_))) {
        text.extend(python.defaults.iter().map(|module| format!("import {module} as {DEFAULTS}\n")));
    }
    text.push('\n');
    for (name, Setting { value, .. }) in settings {
        let expression = match value {
            SettingValue::Literal(value) => literal(value),
            SettingValue::OverDefault(value) => over(&format!("getattr({DEFAULTS}, \"{name}\", None)"), value),
            SettingValue::Secret(_) => format!("os.environ[\"{}\"]", variable(service, ConfigFormat::Python, "", name)),
        };
        text += &format!("{name} = {expression}\n");
    }
    text
}

/// `value`, with the further keys of the dictionary that the expression `default` gives.
fn over(default: &str, value: &Value) -> String {
    if !is_merged(value) {
        return literal(value);
    }
    let default = format!("({default} or {{}})");
    let entry = |(key, value): (&String, &Value)| {
        let key = literal(&key.as_str().into());
        format!(", {key}: {}", over(&format!("{default}.get({key})"), value))
    };
    format!("{{**{default}{}}}", value.as_object().into_iter().flatten().map(entry).collect::<String>())
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        // Python reads JSON's numbers and strings as they are.
        Value::Number(_) | Value::String(_) => value.to_string().chars().map(escaped).collect(),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let entries = map.iter().filter(|(key, _)| *key != REPLACE.0);
            let entries = entries.map(|(key, value)| format!("{}: {}", literal(&key.as_str().into()), literal(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

fn escaped(character: char) -> String {
    if is_lost_in_kustomize(character) { format!("\\u{:04x}", u32::from(character)) } else { character.to_string() }
}
