//! A config file whose options have not been turned into text yet.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::kubernetes::digest;
use crate::model::ValueSource;
use crate::model::descriptor::option_lists::section_name;
use crate::model::descriptor::{ConfigFiles, ConfigFormat, FileContent, SecretKey};
use crate::syntax::diagnostic::Place;

/// The section that holds all options of a format without sections.
pub const DEFAULT: &str = "DEFAULT";

#[derive(Debug)]
pub struct ConfigFile {
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Options(ConfigFormat, Sections),
    Text(String),
}

pub type Sections = BTreeMap<String, BTreeMap<String, Setting>>;

#[derive(Clone, Debug)]
pub struct Setting {
    pub value: SettingValue,
    /// Where the user wrote the value. In a user's value, a variable such as `$my_ip` is meant to expand. A value that
    /// forgec derives must reach the service unchanged.
    pub written_at: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum SettingValue {
    /// In an INI file, a list is written as one line per item.
    Literal(Value),
    /// A dictionary that is merged into the program's own default for this setting.
    OverDefault(Value),
    Secret(SecretValue),
}

/// A value that stays out of the file, and reaches the pod from a Secret.
#[derive(Clone, Debug)]
pub struct SecretValue {
    pub key: SecretKey,
    /// The value's path, if it comes from OpenBao. `key.secret` is then only used to name the Secret that receives a
    /// copy.
    pub open_bao_path: Option<String>,
    /// Whether each line is a separate value of the option. oslo.config cannot read such an option from an environment
    /// variable.
    pub is_repeated: bool,
}

/// A secret value, with the file, section and option that it belongs to.
pub struct SecretOption<'a> {
    pub file: &'a ConfigFile,
    pub format: ConfigFormat,
    pub section: &'a str,
    pub option: &'a str,
    pub value: &'a SecretValue,
    pub is_set_by_user: bool,
}

/// An option's name, normalized so that two names are equal if oslo.config treats them as the same option.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OptionName {
    pub section: String,
    pub option: String,
}

impl OptionName {
    pub fn new(section: &str, option: &str) -> Self {
        Self { section: section_name(section), option: option.to_owned() }
    }

    /// The option's environment variable, which oslo.config prefers to any file.
    pub fn variable(&self) -> String {
        format!("OS_{}__{}", self.section, self.option).to_uppercase()
    }

    /// The name as `section/option`, which is the form that patterns match.
    pub fn path(&self) -> String {
        format!("{}/{}", self.section, self.option)
    }
}

impl fmt::Display for OptionName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "`[{}] {}`", self.section, self.option)
    }
}

impl SecretValue {
    pub fn from_source(source: &ValueSource) -> Option<Self> {
        let (key, open_bao_path) = match (&source.secret_key_ref, &source.open_bao_ref) {
            (Some(secret), _) => (SecretKey::new(&secret.name, &secret.key), None),
            (None, Some(entry)) => {
                let name = format!("openbao-{}", digest::short(&entry.path));
                (SecretKey::new(&name, &entry.key), Some(entry.path.clone()))
            }
            (None, None) => return None,
        };
        Some(Self { key, open_bao_path, is_repeated: false })
    }
}

impl ConfigFile {
    pub fn directory(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(directory, _)| directory)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The file's options, if the file has the `wanted` format.
    pub fn sections(&self, wanted: ConfigFormat) -> Option<&Sections> {
        match &self.content {
            Content::Options(format, sections) if *format == wanted => Some(sections),
            _ => None,
        }
    }

    pub fn sections_mut(&mut self, wanted: ConfigFormat) -> Option<&mut Sections> {
        match &mut self.content {
            Content::Options(format, sections) if *format == wanted => Some(sections),
            _ => None,
        }
    }

    /// Each setting with its section and its name, if the file has this format.
    pub fn settings(&self, format: ConfigFormat) -> impl Iterator<Item = (&str, &str, &Setting)> {
        self.sections(format).into_iter().flatten().flat_map(|(section, options)| {
            options.iter().map(move |(option, setting)| (section.as_str(), option.as_str(), setting))
        })
    }

    pub fn secrets(&self) -> Vec<SecretOption<'_>> {
        let Content::Options(format, _) = self.content else { return Vec::new() };
        let mut secrets = Vec::new();
        for (section, option, setting) in self.settings(format) {
            if let SettingValue::Secret(value) = &setting.value {
                let is_set_by_user = setting.written_at.is_some();
                secrets.push(SecretOption { file: self, format, section, option, value, is_set_by_user });
            }
        }
        secrets
    }
}

/// Builds config files that contain only what the descriptor sets.
pub fn from_descriptor(files: &ConfigFiles) -> Vec<ConfigFile> {
    let content = |path: &str, file_content: &FileContent| match file_content {
        FileContent::Text(text) => Content::Text(text.clone()),
        FileContent::Options(options) => {
            let (format, mut sections) = (ConfigFormat::of(path), Sections::new());
            let values = if format == ConfigFormat::Python { json!({DEFAULT: options}) } else { json!(options) };
            add_missing_options(&mut sections, &[&values]);
            Content::Options(format, sections)
        }
    };
    files
        .iter()
        .map(|(path, file_content)| ConfigFile { path: path.clone(), content: content(path, file_content) })
        .collect()
}

/// Adds the options of `layers` that `sections` lacks. Each layer holds options by section, and a later layer wins.
pub fn add_missing_options(sections: &mut Sections, layers: &[&Value]) {
    for (section, options) in layers.iter().rev().filter_map(|layer| layer.as_object()).flatten() {
        for (option, value) in options.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let value = match SecretKey::deserialize(value) {
                Ok(key) if value.is_object() => {
                    SettingValue::Secret(SecretValue { key, open_bao_path: None, is_repeated: false })
                }
                _ => SettingValue::Literal(value.clone()),
            };
            let options = sections.entry(section.clone()).or_default();
            options.entry(option.clone()).or_insert(Setting { value, written_at: None });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literal(sections: &Sections, option: &str) -> Option<Value> {
        match &sections.get("api")?.get(option)?.value {
            SettingValue::Literal(value) => Some(value.clone()),
            _ => None,
        }
    }

    #[test]
    fn an_existing_option_wins_over_all_layers_and_a_later_layer_over_an_earlier_one() {
        let mut sections = Sections::new();
        add_missing_options(&mut sections, &[&json!({"api": {"a": 1}})]);
        add_missing_options(&mut sections, &[&json!({"api": {"a": 2, "b": 2}}), &json!({"api": {"b": 3, "c": null}})]);
        assert_eq!(literal(&sections, "a"), Some(json!(1)));
        assert_eq!(literal(&sections, "b"), Some(json!(3)));
        assert_eq!(literal(&sections, "c"), None);
    }

    #[test]
    fn the_case_of_a_section_does_not_change_an_options_name() {
        assert_eq!(OptionName::new("Cache", "enabled").path(), "cache/enabled");
        assert_eq!(OptionName::new("default", "debug").variable(), "OS_DEFAULT__DEBUG");
    }
}
