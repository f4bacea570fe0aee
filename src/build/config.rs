//! Config files and scripts as text, in ConfigMaps that are named by their content.

use std::collections::BTreeMap;
use std::fmt::Write;

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;

use super::draft::{Draft, named};
use crate::descriptor::ConfigFormat;
use crate::object::Lifecycle;
use crate::resolve::{ConfigFile, Content, Sections, Service, Setting};

pub fn config_maps(service: &Service) -> Vec<Draft> {
    let files = service.config.iter().map(|file| (file.name().to_owned(), text(service, file))).collect();
    let scripts = if service.folder.runs_jobs() { service.folder.scripts.clone() } else { BTreeMap::new() };
    let config_map = |(name, data): (String, BTreeMap<_, _>)| {
        let config_map =
            ConfigMap { metadata: named(&name), data: Some(data), immutable: Some(true), binary_data: None };
        Draft::new(config_map).lifecycle(Lifecycle::Mounted)
    };
    let all = [(config_name(service), files), (scripts_name(service), scripts)];
    all.into_iter().filter(|(_, data)| !data.is_empty()).map(config_map).collect()
}

pub fn config_name(service: &Service) -> String {
    format!("{}-config", service.name)
}

pub fn scripts_name(service: &Service) -> String {
    format!("{}-scripts", service.name)
}

/// The environment variable that carries a secret option.
pub fn variable(service: &Service, format: ConfigFormat, section: &str, option: &str) -> String {
    match format {
        ConfigFormat::Python => format!("{}_{option}", service.key().replace('-', "_")),
        ConfigFormat::Oslo | ConfigFormat::Ini => format!("OS_{section}__{option}"),
    }
    .to_uppercase()
}

fn text(service: &Service, file: &ConfigFile) -> String {
    match &file.content {
        Content::Text(text) => text.clone(),
        Content::Options(ConfigFormat::Python, sections) => python(service, sections),
        Content::Options(format, sections) => ini(service, *format, sections),
    }
}

fn ini(service: &Service, format: ConfigFormat, sections: &Sections) -> String {
    let section = |(section, options): (&String, &BTreeMap<String, Setting>)| {
        let mut text = format!("[{section}]\n");
        for (option, setting) in options {
            let (value, expands) = match setting {
                Setting::Computed(value) => (value, false),
                Setting::Extra(value) => (value, true),
                Setting::Secret(_) => {
                    let _ = writeln!(text, "# {option} comes from {}", variable(service, format, section, option));
                    continue;
                }
            };
            // A list is an option that is given several times.
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let item = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
                let item = if format == ConfigFormat::Oslo { oslo_value(&item, expands) } else { item };
                // A trailing space would turn the whole file into one quoted line of YAML.
                let _ = writeln!(text, "{}", format!("{option} = {item}").trim_end());
            }
        }
        text
    };
    sections.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// oslo.config strips outer spaces and then one pair of quotes, and expands `$name`.
fn oslo_value(text: &str, expands: bool) -> String {
    let text = if expands { text.to_owned() } else { text.replace('$', "$$") };
    let is_quoted = ['"', '\''].into_iter().any(|quote| text.starts_with(quote) && text.ends_with(quote));
    if is_quoted || text.trim() != text { format!("\"{text}\"") } else { text }
}

fn python(service: &Service, sections: &Sections) -> String {
    let line = |(name, setting): (&String, &Setting)| match setting {
        Setting::Computed(value) | Setting::Extra(value) => format!("{name} = {}\n", python_value(value)),
        Setting::Secret(_) => {
            format!("{name} = os.environ[\"{}\"]\n", variable(service, ConfigFormat::Python, "", name))
        }
    };
    format!("import os\n\n{}", sections.values().flatten().map(line).collect::<String>())
}

fn python_value(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        // Python reads JSON's numbers and strings as they are.
        Value::Number(_) | Value::String(_) => value.to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(python_value).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let entries =
                map.iter().map(|(key, value)| format!("{}: {}", Value::from(key.as_str()), python_value(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}
