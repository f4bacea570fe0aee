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

/// The one section of a format that has none.
pub const DEFAULT: &str = "DEFAULT";

#[derive(Debug)]
pub struct ConfigFile {
    pub path: String,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Options(ConfigFormat, Sections),
    Text(String),
}

pub type Sections = BTreeMap<String, BTreeMap<String, Setting>>;

#[derive(Clone, Debug)]
pub struct Setting {
    pub value: SettingValue,
    /// Where the user wrote it. In such a value `$my_ip` is meant to expand; a derived one must arrive as it is.
    pub written_at: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum SettingValue {
    /// In an INI file, a list stands for one line for each item.
    Literal(Value),
    /// A dictionary whose keys are laid over the program's own default for this setting.
    OverDefault(Value),
    Secret(SecretValue),
}

/// A value that stays out of the file, and reaches the pod from a Secret.
#[derive(Clone, Debug)]
pub struct SecretValue {
    pub key: SecretKey,
    /// If the value is in OpenBao, `key.secret` only serves to name the Secret that it is copied to.
    pub open_bao_path: Option<String>,
    /// Each line is one value of the option. oslo.config cannot read such an option from a variable.
    pub is_repeated: bool,
}

/// A secret value, and the place that it has in a file.
pub struct SecretOption<'a> {
    pub file: &'a ConfigFile,
    pub format: ConfigFormat,
    pub section: &'a str,
    pub option: &'a str,
    pub value: &'a SecretValue,
    pub is_users: bool,
}

/// An option as oslo.config tells it from others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OptionName {
    pub section: String,
    pub option: String,
}

impl OptionName {
    pub fn new(section: &str, option: &str) -> Self {
        Self { section: section_name(section), option: option.to_owned() }
    }

    /// The variable that oslo.config prefers to any file.
    pub fn variable(&self) -> String {
        format!("OS_{}__{}", self.section, self.option).to_uppercase()
    }

    /// `section/option`, which is how patterns name it.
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

    /// Its options, if it has this format.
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
                let is_users = setting.written_at.is_some();
                secrets.push(SecretOption { file: self, format, section, option, value, is_users });
            }
        }
        secrets
    }
}

/// Files that hold only what the descriptor says.
pub fn described(files: &ConfigFiles) -> Vec<ConfigFile> {
    let content = |path: &str, described: &FileContent| match described {
        FileContent::Text(text) => Content::Text(text.clone()),
        FileContent::Options(options) => {
            let (format, mut sections) = (ConfigFormat::of(path), Sections::new());
            let values = if format == ConfigFormat::Python { json!({DEFAULT: options}) } else { json!(options) };
            underlay(&mut sections, &[&values]);
            Content::Options(format, sections)
        }
    };
    files.iter().map(|(path, described)| ConfigFile { path: path.clone(), content: content(path, described) }).collect()
}

/// Adds the options of `layers` that `sections` lacks. Each layer holds options by section, and a later one wins.
pub fn underlay(sections: &mut Sections, layers: &[&Value]) {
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
