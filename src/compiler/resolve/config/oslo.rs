//! Puts the user's options into the shared file, and removes every setting that oslo.config would prefer to them.
//!
//! Three things can override a user's option: the same option under its newer name, the same option in a workload's own
//! file, and an `OS_*` environment variable.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::Config;
use super::catalog::KnownOptions;
use super::extra::{ExtraOption, ExtraValue, Layer};
use super::file::{OptionName, SecretValue, Setting, SettingValue};
use crate::compiler::resolve::outline::Outline;
use crate::model::descriptor::option_lists::{ListForm, section_name};
use crate::model::descriptor::{ConfigFormat, Descriptor, EnvValue};
use crate::syntax::diagnostic::{Code, Report};

type Names = BTreeSet<OptionName>;

pub fn apply(
    config: &mut Config,
    extra: Vec<ExtraOption>,
    service: &Outline,
    descriptor: &mut Descriptor,
    report: &mut Report,
) {
    let known = config.known.as_ref();
    let derived = derived_options(config);
    let mut overridden = Names::new();
    let mut settings = Vec::new();
    for option in winners(&extra, known, report) {
        let names = affected_names(&option.name, known, descriptor);
        if let Some(help) = refusal_help(&names, &derived, descriptor) {
            refuse(option, help, service, report);
            continue;
        }
        let removed_variable = remove_variables(descriptor, &names);
        let replaces = removed_variable || names.iter().any(|name| derived.contains_key(name));
        if replaces {
            let message = format!("this replaces the value that forgec computes for {}", service.key);
            let help = "keep it only if you mean to maintain it yourself";
            report.add(Code::OverriddenOption, option.place.clone(), message, help);
        }
        overridden.extend(names);
        settings.extend(settings_of(option, known));
        config.extra.push(option.clone());
    }

    let all_files = config.shared.iter_mut().chain(config.by_workload.values_mut().flatten());
    for (section, options) in all_files.filter_map(|file| file.sections_mut(ConfigFormat::Oslo)).flatten() {
        let is_overridden = |option: &str| {
            current_names(&OptionName::new(section, option), known).iter().any(|name| overridden.contains(name))
        };
        options.retain(|option, _| !is_overridden(option));
    }
    for sections in config.shared.iter_mut().filter_map(|file| file.sections_mut(ConfigFormat::Oslo)) {
        for (section, option, setting) in &settings {
            let existing = sections.keys().find(|name| section_name(name) == section_name(section));
            let options = sections.entry(existing.unwrap_or(section).clone()).or_default();
            options.insert(option.clone(), setting.clone());
        }
    }
}

/// Removes the environment variables of these options from every pod. Returns whether any pod had one.
fn remove_variables(descriptor: &mut Descriptor, names: &Names) -> bool {
    let mut removed = false;
    for pod in descriptor.pods_mut() {
        for name in names {
            removed |= pod.env.remove(&name.variable()).is_some();
        }
    }
    removed
}

fn current_names(name: &OptionName, known: Option<&KnownOptions>) -> Vec<OptionName> {
    known.map_or_else(|| vec![name.clone()], |known| known.current_names(name))
}

/// Each option that forgec computes, and whether it is a secret.
fn derived_options(config: &Config) -> BTreeMap<OptionName, bool> {
    let mut derived = BTreeMap::new();
    for (section, option, setting) in config.files().flat_map(|file| file.settings(ConfigFormat::Oslo)) {
        for name in current_names(&OptionName::new(section, option), config.known.as_ref()) {
            *derived.entry(name).or_default() |= matches!(setting.value, SettingValue::Secret(_));
        }
    }
    derived
}

/// The options that no later layer overrides. A layer may set an option only once, under any of its names.
fn winners<'a>(extra: &'a [ExtraOption], known: Option<&KnownOptions>, report: &mut Report) -> Vec<&'a ExtraOption> {
    let mut taken = BTreeMap::<OptionName, &ExtraOption>::new();
    let mut winners = Vec::new();
    for option in extra.iter().rev() {
        let names = current_names(&option.name, known);
        if let Some(later) = names.iter().find_map(|name| taken.get(name)).filter(|later| later.layer == option.layer) {
            let message = format!("`[{}] {}` sets the same option", later.written_section, later.name.option);
            report.add(Code::Conflict, option.name_place.clone(), message, "keep one of the two");
        } else if !names.iter().all(|name| taken.contains_key(name)) {
            taken.extend(names.into_iter().map(|name| (name, option)));
            winners.push(option);
        }
    }
    winners.reverse();
    winners
}

/// The names of this option, and of every option that the service would read instead of it.
fn affected_names(name: &OptionName, known: Option<&KnownOptions>, descriptor: &Descriptor) -> Names {
    let mut names = Names::from_iter(current_names(name, known));
    names.insert(name.clone());
    for name in names.clone() {
        let sections = descriptor.defaults_for.get(&name.section).into_iter().flatten();
        names.extend(sections.map(|section| OptionName::new(section, &name.option)));
    }
    names
}

/// Returns the help text for the error, if the user may not set an option with these names.
fn refusal_help(names: &Names, derived: &BTreeMap<OptionName, bool>, descriptor: &Descriptor) -> Option<&'static str> {
    // A name with dashes or capitals also matches here, although oslo.config would not find the option under it.
    let variables: Vec<_> = names.iter().map(|name| name.variable().replace('-', "_")).collect();
    let sets_this_option = |variable: &str| variables.contains(&variable.replace('-', "_"));
    let mut protected = descriptor
        .protected
        .iter()
        .flat_map(|(section, options)| options.iter().map(move |option| OptionName::new(section, option).variable()));
    let mut workers = descriptor.workloads.values().filter_map(|workload| workload.workers.as_deref());
    let pod_variables: Vec<_> =
        descriptor.pods().flat_map(|pod| &pod.env).filter(|(name, _)| sets_this_option(name)).collect();
    let is_secret = derived.iter().any(|(name, is_secret)| *is_secret && sets_this_option(&name.variable()))
        || pod_variables.iter().any(|(_, value)| matches!(value, EnvValue::Secret(_)));

    if is_secret {
        Some("remove it: forgec provides this secret")
    } else if workers.any(sets_this_option) {
        Some("set `workers` under `spec.sizing` instead, so that the pods' memory is sized for them")
    } else if pod_variables.iter().any(|(_, value)| matches!(value, EnvValue::Field { .. })) {
        Some("remove it: each pod has a value of its own")
    } else if protected.any(|variable| sets_this_option(&variable)) {
        Some("remove it: forgec depends on its value, or another field controls it")
    } else {
        None
    }
}

fn refuse(option: &ExtraOption, help: &str, service: &Outline, report: &mut Report) {
    let (name, key, place) = (&option.name.option, &service.key, option.place.clone().private());
    if option.layer == Layer::Own || service.is_in_plane() {
        report.add(Code::ProtectedOption, place, format!("`{name}` of {key} cannot be set here"), help);
    } else {
        // This is only a warning, because the option may be meant for the other services that inherit it.
        let message = format!("`{name}` does not reach {key}, where it cannot be set");
        report.add(Code::NoEffect, place, message, format!("if it is meant for {key}, {help}"));
    }
}

/// The section, name and setting of each line that the option becomes.
fn settings_of(option: &ExtraOption, known: Option<&KnownOptions>) -> Vec<(String, String, Setting)> {
    let form = known.and_then(|known| known.definition(&option.name)).and_then(|definition| definition.list);
    let value = match (&option.value, form) {
        (ExtraValue::Text(text), _) => SettingValue::Literal(json!(text)),
        (ExtraValue::Repeated(items), _) | (ExtraValue::List(items), Some(ListForm::Repeated) | None) => {
            SettingValue::Literal(json!(items))
        }
        (ExtraValue::List(items), Some(form)) => {
            let (open, close) = form.delimiters();
            SettingValue::Literal(json!(format!("{open}{}{close}", items.join(","))))
        }
        (ExtraValue::Secret(secret), _) => {
            SettingValue::Secret(SecretValue { is_repeated: form == Some(ListForm::Repeated), ..secret.clone() })
        }
    };
    let setting = Setting { value, written_at: Some(option.place.clone()) };
    if matches!(option.value, ExtraValue::Secret(_)) {
        // oslo.config looks for an environment variable only under the option's current name.
        let names = current_names(&option.name, known).into_iter();
        return names.map(|name| (name.section, name.option, setting.clone())).collect();
    }
    vec![(option.written_section.clone(), option.name.option.clone(), setting)]
}
