//! Selects the part of a service's config that its Jobs read.
//!
//! A Job runs again whenever its config changes. So an option that it does not read stays out of that config.

use super::catalog::Lookup;
use super::file::{ConfigFile, Content, OptionName, Sections, Setting, SettingValue};
use super::{Config, references};
use crate::model::descriptor::option_lists::matches;
use crate::model::descriptor::{ConfigFormat, Descriptor};

/// Every service's Jobs read these options: those of the database, the log, the locks and further sources of config.
const READ_BY_ALL: [&str; 6] = [
    "DEFAULT/config_source",
    "DEFAULT/state_path",
    "DEFAULT/use_json",
    "DEFAULT/use_stderr",
    "database/*",
    "oslo_concurrency/*",
];

/// Returns `None` if the descriptor does not say what its Jobs read.
pub fn files(config: &Config, descriptor: &Descriptor) -> Option<Vec<ConfigFile>> {
    let listed = descriptor.jobs_read.as_ref()?;
    let mut patterns = listed.clone();
    patterns.extend(READ_BY_ALL.map(str::to_owned));
    patterns.extend(descriptor.databases.iter().map(|schema| format!("{}/*", schema.section)));
    patterns.extend(options_of_plugins(config));

    let select = |file: &ConfigFile| {
        let content = match file.sections(ConfigFormat::Oslo) {
            Some(sections) => Content::Options(ConfigFormat::Oslo, selected(sections, patterns.clone())),
            None if listed.contains(&file.path) => file.content.clone(),
            None => return None,
        };
        Some(ConfigFile { path: file.path.clone(), content })
    };
    Some(config.shared.iter().filter_map(select).collect())
}

/// The user's options that the catalog does not define. A Job may load the plugin that reads them.
fn options_of_plugins(config: &Config) -> Vec<String> {
    let is_defined =
        |name| config.known.as_ref().is_some_and(|known| matches!(known.look_up(name), Lookup::Defined(_)));
    config.extra.iter().filter(|option| !is_defined(&option.name)).map(|option| option.name.path()).collect()
}

/// The options that match a pattern, and those that their values refer to.
fn selected(sections: &Sections, mut patterns: Vec<String>) -> Sections {
    let mut left = Vec::new();
    for (section, options) in sections {
        left.extend(
            options.iter().map(|(option, setting)| (OptionName::new(section, option).path(), section, option, setting)),
        );
    }
    let mut selected = Sections::new();
    while let Some(pattern) = patterns.pop() {
        for (_, section, option, setting) in left.extract_if(.., |(path, ..)| matches(&pattern, path)) {
            patterns.extend(referred_to(section, option, setting));
            selected.entry(section.clone()).or_default().insert(option.clone(), setting.clone());
        }
    }
    selected
}

fn referred_to(section: &str, option: &str, setting: &Setting) -> Vec<String> {
    let SettingValue::Literal(value) = &setting.value else { return Vec::new() };
    match value.as_str() {
        Some(login) if option == "auth_section" => vec![format!("{login}/*")],
        _ => references::in_value(&value.to_string(), section).iter().flatten().map(OptionName::path).collect(),
    }
}
