//! A service's config files: the derived options, then the descriptor's, then `extraConfig`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::outline::Outline;
use crate::descriptor::{ConfigFiles, ConfigFormat, Descriptor, FileContent, SecretKey};
use crate::diagnostic::{Code, Report};
use crate::field::Field;
use crate::parse::Spec;
use crate::spec::Policy;
use crate::yaml;

/// The one section of a format that has none.
const DEFAULT: &str = "DEFAULT";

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

#[derive(Debug)]
pub enum Setting {
    /// A value that must arrive exactly as it is.
    Computed(Value),
    /// From `extraConfig`, where `$my_ip` is meant to expand.
    Extra(Value),
    /// Reaches the process through its environment.
    Secret(SecretKey),
}

impl ConfigFile {
    pub fn directory(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(directory, _)| directory)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The file's format, and the section, option and source of each secret value.
    pub fn secrets(&self) -> Vec<(ConfigFormat, &str, &str, &SecretKey)> {
        let Content::Options(format, sections) = &self.content else { return Vec::new() };
        let options =
            sections.iter().flat_map(|(section, options)| options.iter().map(move |option| (section, option)));
        let secrets = options.filter_map(|(section, (option, setting))| match setting {
            Setting::Secret(key) => Some((*format, section.as_str(), option.as_str(), key)),
            Setting::Computed(_) | Setting::Extra(_) => None,
        });
        secrets.collect()
    }
}

/// Where the user's ConfigMap of policy rules is mounted.
pub fn policy_directory(service: &str) -> String {
    format!("/etc/{service}-policy")
}

/// The files that every pod of the service gets, and the name of the user's ConfigMap of policy rules.
pub fn shared(
    spec: &Spec,
    service: &Outline,
    descriptor: &Descriptor,
    derived: &Value,
    report: &mut Report,
) -> (Vec<ConfigFile>, Option<String>) {
    let (mut files, mut policy_files, mut policy_config_map) = (plain(&descriptor.config), Vec::new(), None);
    for ConfigFile { path, content } in &mut files {
        let Content::Options(format, sections) = content else { continue };
        if *format == ConfigFormat::Oslo {
            let described = std::mem::take(sections);
            overlay(sections, derived);
            let policy = policy(spec, service, descriptor);
            policy_files.extend(apply_policy(sections, &policy, path, &service.key));
            policy_config_map = policy.config_map_ref.map(|reference| reference.name);
            described.into_iter().for_each(|(name, options)| sections.entry(name).or_default().extend(options));
        }
        if *format != ConfigFormat::Ini {
            apply_extra(sections, *format, spec, service, descriptor, report);
        }
    }
    files.extend(policy_files);
    (files, policy_config_map)
}

/// Files that hold only what the descriptor says.
pub fn plain(files: &ConfigFiles) -> Vec<ConfigFile> {
    let content = |path: &str, described: &FileContent| match described {
        FileContent::Text(text) => Content::Text(text.clone()),
        FileContent::Options(options) => {
            let (format, mut sections) = (ConfigFormat::of(path), Sections::new());
            overlay(&mut sections, &sectioned(format, options));
            Content::Options(format, sections)
        }
    };
    files.iter().map(|(path, described)| ConfigFile { path: path.clone(), content: content(path, described) }).collect()
}

fn sectioned(format: ConfigFormat, options: &Map<String, Value>) -> Value {
    if format == ConfigFormat::Python { json!({DEFAULT: options}) } else { json!(options) }
}

fn overlay(sections: &mut Sections, values: &Value) {
    for (section, options) in values.as_object().into_iter().flatten() {
        for (option, value) in options.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let secret = SecretKey::deserialize(value).ok().filter(|_| value.is_object());
            let setting = secret.map_or_else(|| Setting::Computed(value.clone()), Setting::Secret);
            sections.entry(section.clone()).or_default().insert(option.clone(), setting);
        }
    }
}

fn policy(spec: &Spec, service: &Outline, descriptor: &Descriptor) -> Policy {
    let mut policy =
        spec.plane.spec.global_policy_overrides.clone().filter(|_| service.is_in_plane()).unwrap_or_default();
    let own = service.given.policy_overrides.clone().unwrap_or_default();
    policy.rules = descriptor.policy.clone().into_iter().chain(policy.rules).chain(own.rules).collect();
    Policy { config_map_ref: own.config_map_ref.or(policy.config_map_ref), ..policy }
}

/// Points oslo.policy at the rules, and returns the file of those that are in the spec.
fn apply_policy(sections: &mut Sections, policy: &Policy, config_path: &str, service: &str) -> Option<ConfigFile> {
    let mounted = policy_directory(service);
    let beside_config = format!("{}/policy.yaml", config_path.rsplit_once('/').map_or("", |(directory, _)| directory));
    let (options, path) = match (&policy.config_map_ref, policy.rules.is_empty()) {
        (None, true) => return None,
        (None, false) => (json!({"policy_file": beside_config}), Some(beside_config)),
        (Some(_), true) => (json!({"policy_file": format!("{mounted}/policy.yaml")}), None),
        // Rules in a policy directory win over those in the policy file.
        (Some(_), false) => (
            json!({"policy_file": format!("{mounted}/policy.yaml"), "policy_dirs": format!("{mounted}.d")}),
            Some(format!("{mounted}.d/policy.yaml")),
        ),
    };
    overlay(sections, &json!({"oslo_policy": options}));
    Some(ConfigFile { path: path?, content: Content::Text(yaml::write(&json!(policy.rules))) })
}

/// oslo.config folds the case of sections, and takes dashes in an option's name for underscores.
pub fn same(ours: &str, theirs: &str) -> bool {
    ours.eq_ignore_ascii_case(&theirs.replace('-', "_")) || ours.eq_ignore_ascii_case(theirs)
}

fn apply_extra(
    sections: &mut Sections,
    format: ConfigFormat,
    spec: &Spec,
    service: &Outline,
    descriptor: &Descriptor,
    report: &mut Report,
) {
    let key = &service.folder.name;
    let global = (format == ConfigFormat::Oslo && service.is_in_plane())
        .then(|| (Field::from("spec.globalExtraConfig"), &spec.plane.spec.global_extra_config));
    for (block, given) in global.into_iter().chain([(service.field.join("extraConfig"), &service.given.extra_config)]) {
        let given = sectioned(format, &given.clone().into_iter().collect());
        for (section, options) in given.as_object().into_iter().flatten() {
            let name = sections.keys().find(|ours| same(ours, section)).unwrap_or(section).clone();
            let block = if format == ConfigFormat::Python { block.clone() } else { block.entry(section) };
            let computed = sections.get(&name).into_iter().flatten().filter(|(_, it)| !matches!(it, Setting::Extra(_)));
            let computed: Vec<_> =
                computed.map(|(ours, it)| (ours.clone(), matches!(it, Setting::Secret(_)))).collect();
            for (option, value) in options.as_object().into_iter().flatten() {
                let place = service.document.at(block.entry(option));
                let protected =
                    descriptor.protected.iter().filter(|(ours, _)| same(ours, section)).flat_map(|(_, names)| names);
                let is_secret = computed.iter().find(|(ours, _)| same(ours, option)).map(|(_, is_secret)| *is_secret);
                if protected.into_iter().any(|ours| same(ours, option)) || is_secret == Some(true) {
                    let message = format!("`{option}` of {key} cannot be set here");
                    let help = "remove it: it holds a secret, which must stay out of git, or another field controls it";
                    report.add(Code::ProtectedOption, place.private(), message, help);
                    continue;
                }
                if is_secret.is_some() {
                    let message = format!("this replaces the value that forgec computes for {key}");
                    report.add(
                        Code::OverriddenOption,
                        place,
                        message,
                        "keep it only if you mean to maintain it yourself",
                    );
                }
                sections.entry(name.clone()).or_default().insert(option.clone(), Setting::Extra(value.clone()));
            }
        }
    }
}
