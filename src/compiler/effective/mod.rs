//! The config that one workload's program reads: its files and its variables, after the patches.

mod log_files;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::compiler::generate;
use crate::compiler::resolve::{OptionName, Plane, Service};
use crate::kubernetes::object::{Object, Unit, items, text};
use crate::model::descriptor::ConfigFormat;
use crate::syntax::diagnostic::{Code, Place, Report, secret};
use crate::syntax::option_text;

/// One option, as the program reads it.
pub struct Entry {
    /// Python settings have the section "".
    pub name: OptionName,
    /// One for each line. A secret is masked, or named by where it is kept.
    pub values: Vec<String>,
    pub origin: Origin,
}

pub enum Origin {
    Derived,
    Spec(Place),
    Patch,
}

/// The options of `workload`. `built` are the plane's objects before the patches, and `patched` those after them.
pub fn entries(service: &Service, workload: &str, built: &[Object], patched: &[Object]) -> Vec<Entry> {
    let (before, after) = (read(service, workload, built), read(service, workload, patched));
    let written = written(service, workload);
    let entry = |(name, values): (OptionName, Vec<String>)| {
        let origin = match written.get(&name) {
            _ if before.get(&name) != Some(&values) => Origin::Patch,
            Some(place) => Origin::Spec(Place::clone(place)),
            None => Origin::Derived,
        };
        let values = values.iter().map(|value| secret::mask_value(&name.option.to_lowercase(), value)).collect();
        Entry { name, values, origin }
    };
    after.into_iter().map(entry).collect()
}

/// Warns of each option of the spec that a patch changes. It may mean to, for one workload.
pub fn check_patches(plane: &Plane, built: &[Object], patched: &[Object], report: &mut Report) {
    for service in &plane.services {
        for workload in service.sizing.workloads.keys() {
            let (before, after) = (read(service, workload, built), read(service, workload, patched));
            for (name, place) in written(service, workload) {
                if before.get(&name) != after.get(&name) && !after.is_empty() {
                    let message = format!("a patch overrules this in {}", service.workload_name(workload));
                    let help =
                        "remove one of the two, unless that workload is meant to differ; `forgec config` shows it";
                    report.add(Code::OverriddenOption, place.clone(), message, help);
                }
            }
        }
    }
}

/// Checks the options that depend on what else a pod has.
pub fn check_pods(plane: &Plane, objects: &[Object], report: &mut Report) {
    for service in plane.services.iter().filter(|service| !service.config.extra.is_empty()) {
        let names: Vec<_> =
            service.sizing.workloads.keys().map(|workload| generate::container_name(service, workload)).collect();
        let own = objects.iter().filter(|object| matches!(&object.unit, Unit::Service(key, _) if key == service.key()));
        for container in
            own.flat_map(Object::containers).filter(|container| names.iter().any(|name| container["name"] == *name))
        {
            log_files::check(service, container, report);
        }
    }
}

/// Where the user has set each option.
fn written<'a>(service: &'a Service, workload: &str) -> BTreeMap<OptionName, &'a Place> {
    let mut places = BTreeMap::new();
    for file in service.config.files_of(workload) {
        let python = file.settings(ConfigFormat::Python).map(|(_, option, setting)| ("", option, setting));
        for (section, option, setting) in file.settings(ConfigFormat::Oslo).chain(python) {
            places.extend(setting.written_at.as_ref().map(|place| (OptionName::new(section, option), place)));
        }
    }
    places
}

fn read(service: &Service, workload: &str, objects: &[Object]) -> BTreeMap<OptionName, Vec<String>> {
    let own = objects.iter().filter(|object| matches!(&object.unit, Unit::Service(key, _) if key == service.key()));
    let find =
        |name: String, kinds: &[&str]| own.clone().find(|object| object.stem == name && kinds.contains(&object.kind()));
    let Some(pods) = find(service.workload_name(workload), &["Deployment", "DaemonSet"]) else {
        return BTreeMap::new();
    };

    let mut options = BTreeMap::new();
    let config_maps = [
        (generate::config_name(service), &service.config.shared[..]),
        (generate::workload_config_name(service, workload), &service.config.by_workload[workload]),
    ];
    for (name, files) in config_maps {
        let Some(config_map) = find(name, &["ConfigMap"]) else { continue };
        for file in files
            .iter()
            .filter(|file| file.sections(ConfigFormat::Oslo).or(file.sections(ConfigFormat::Python)).is_some())
        {
            let lines = option_text::read(text(&config_map.body["data"][file.name()])).unwrap_or_default();
            options.extend(
                lines.into_iter().map(|((section, option), values)| (OptionName::new(&section, &option), values)),
            );
        }
    }

    let main = generate::container_name(service, workload);
    let variables =
        pods.containers().filter(|container| container["name"] == main).flat_map(|container| items(&container["env"]));
    let variables: Vec<_> = variables.map(|variable| (text(&variable["name"]), variable_value(variable))).collect();
    // The file says which variable a secret is in, and the pod says where that comes from.
    let sources = pods.containers().flat_map(|container| items(&container["env"]));
    for variable in sources.filter(|variable| variable["valueFrom"].is_object()) {
        let name = text(&variable["name"]);
        let spellings = [format!("(from {name})"), format!("os.environ[\"{name}\"]")];
        for value in options.values_mut().flatten().filter(|value| spellings.contains(value)) {
            *value = variable_value(variable);
        }
    }
    // A secret that the pod is not given leaves its option unset.
    options.retain(|_, values| !values.iter().any(|value| value.starts_with("(from OS_")));
    for (variable, value) in variables {
        let Some((section, option)) = variable.strip_prefix("OS_").and_then(|rest| rest.split_once("__")) else {
            continue;
        };
        let known = options.keys().find(|name| name.variable() == variable).cloned();
        options.insert(known.unwrap_or_else(|| OptionName::new(section, &option.to_lowercase())), vec![value]);
    }
    options
}

fn variable_value(variable: &Value) -> String {
    let source = &variable["valueFrom"];
    let key_of = |kind: &str, reference: &Value| {
        format!("(from {kind} {}, key {})", text(&reference["name"]), text(&reference["key"]))
    };
    if let Some(reference) = source.get("secretKeyRef") {
        key_of("the Secret", reference)
    } else if let Some(reference) = source.get("configMapKeyRef") {
        key_of("the ConfigMap", reference)
    } else if let Some(reference) = source.get("fieldRef") {
        format!("(from the pod's {})", text(&reference["fieldPath"]))
    } else if let Some(reference) = source.get("resourceFieldRef") {
        format!("(from the container's {})", text(&reference["resource"]))
    } else {
        // Kubernetes reduces `$$` to `$`.
        text(&variable["value"]).replace("$$", "$")
    }
}
