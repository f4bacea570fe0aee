//! Writes config files and scripts as text, into ConfigMaps that are named by their content.

mod python;

use std::collections::BTreeMap;
use std::fmt::Write;

use k8s_openapi::api::core::v1::ConfigMap;

use super::builder::{ObjectBuilder, named};
use super::plan::{Controller, PlannedPod, ServicePlan};
use crate::compiler::resolve::{ConfigFile, Content, SecretValue, Sections, Service, Setting, SettingValue};
use crate::kubernetes::non_empty;
use crate::kubernetes::object::Lifecycle;
use crate::model::descriptor::ConfigFormat;
use crate::model::scripts::DIRECTORY;

pub fn config_maps(service: &Service) -> Vec<ObjectBuilder> {
    let own = service.config.by_workload.iter().map(|(key, files)| (workload_config_name(service, key), files));
    let all = [(config_name(service), &service.config.shared)].into_iter().chain(own);
    all.filter_map(|(name, files)| config_map(service, &name, files)).collect()
}

/// The ConfigMap with the part of the config that the Jobs read, if the plan has such a Job.
pub fn for_jobs(plan: &ServicePlan) -> Option<ObjectBuilder> {
    let has_job = plan.controllers.iter().any(|controller| matches!(controller, Controller::Job(..)));
    let files = plan.service.config.for_jobs.as_ref().filter(|_| has_job)?;
    config_map(plan.service, &job_config_name(plan.service), files)
}

fn config_map(service: &Service, name: &str, files: &[ConfigFile]) -> Option<ObjectBuilder> {
    mounted_config_map(name, files.iter().map(|file| (file.name().to_owned(), text(service, file))).collect())
}

/// A ConfigMap with the scripts that the service's pods run, and with the scripts that those import.
pub fn scripts(plan: &ServicePlan) -> Option<ObjectBuilder> {
    let service = plan.service;
    let words = plan.pods().flat_map(PlannedPod::arguments).flat_map(|argument| argument.split([' ', '=']));
    let mut wanted: Vec<_> =
        words.filter_map(|word| Some(word.strip_prefix(DIRECTORY)?.trim_start_matches('/'))).collect();
    let mut scripts = BTreeMap::new();
    while let Some(name) = wanted.pop() {
        let Some(script) = service.folder.scripts.get(name).filter(|_| !scripts.contains_key(name)) else { continue };
        wanted.extend(script.imports.iter().map(String::as_str));
        scripts.insert(name.to_owned(), script.text().to_owned());
    }
    mounted_config_map(&scripts_name(service), scripts)
}

pub fn mounted_config_map(name: &str, data: BTreeMap<String, String>) -> Option<ObjectBuilder> {
    let config_map =
        ConfigMap { metadata: named(name), data: Some(non_empty(data)?), immutable: Some(true), binary_data: None };
    Some(ObjectBuilder::new(config_map).lifecycle(Lifecycle::Mounted))
}

pub fn config_name(service: &Service) -> String {
    format!("{}-config", service.name)
}

pub fn workload_config_name(service: &Service, workload: &str) -> String {
    format!("{}-{workload}-config", service.name)
}

pub fn job_config_name(service: &Service) -> String {
    format!("{}-job-options", service.name)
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

/// Like [`variable`], but a repeated option gets a name that oslo.config does not read. Only the init container that
/// appends the option's lines to the file may read that variable.
pub fn secret_variable(
    service: &Service,
    format: ConfigFormat,
    section: &str,
    option: &str,
    secret: &SecretValue,
) -> String {
    let name = variable(service, format, section, option);
    if secret.is_repeated { format!("LINES_OF_{}", name.replace([':', '.', '-'], "_")) } else { name }
}

fn text(service: &Service, file: &ConfigFile) -> String {
    match &file.content {
        Content::Text(text) => text.clone(),
        Content::Options(ConfigFormat::Python, sections) => python::settings(service, sections),
        Content::Options(format, sections) => ini(service, *format, sections),
    }
}

fn ini(service: &Service, format: ConfigFormat, sections: &Sections) -> String {
    let section = |(section, options): (&String, &BTreeMap<String, Setting>)| {
        let mut text = format!("[{section}]\n");
        for (option, setting) in options {
            let expands = setting.written_at.is_some();
            let value = match &setting.value {
                SettingValue::Literal(value) | SettingValue::OverDefault(value) => value,
                SettingValue::Secret(secret) => {
                    let name = secret_variable(service, format, section, option, secret);
                    let _ = writeln!(text, "# {option} comes from {name}");
                    continue;
                }
            };
            // A list is written as one line per item, each with the option's name.
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let item = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
                let item = if format == ConfigFormat::Oslo { oslo_value(&item, expands) } else { item };
                // With a trailing space, YAML would write the whole file as one quoted line.
                let _ = writeln!(text, "{}", format!("{option} = {item}").trim_end());
            }
        }
        text
    };
    sections.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// Escapes a value for oslo.config, which strips outer spaces and then one pair of quotes, and expands `$name`.
fn oslo_value(text: &str, expands: bool) -> String {
    let text = if expands { text.to_owned() } else { text.replace('$', "$$") };
    let is_quoted = ['"', '\''].into_iter().any(|quote| text.starts_with(quote) && text.ends_with(quote));
    if is_quoted || text.trim() != text { format!("\"{text}\"") } else { text }
}

#[cfg(test)]
mod tests {
    use super::oslo_value;

    #[test]
    fn a_dollar_is_doubled_unless_it_is_meant_to_expand() {
        assert_eq!(oslo_value("$my_ip", false), "$$my_ip");
        assert_eq!(oslo_value("$my_ip", true), "$my_ip");
    }

    #[test]
    fn outer_spaces_and_quotes_are_protected_by_quotes() {
        assert_eq!(oslo_value(" a", false), r#"" a""#);
        assert_eq!(oslo_value("'a'", false), r#""'a'""#);
    }
}
