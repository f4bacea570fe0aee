//! The effective config of a workload: the options that its program reads from files and environment variables, after
//! the patches are applied.

mod log_files;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::compiler::generate;
use crate::compiler::resolve::{OptionName, Plane, Service};
use crate::kubernetes::object::{Object, items, text};
use crate::model::descriptor::ConfigFormat;
use crate::syntax::diagnostic::{Code, Place, Report, secret};
use crate::syntax::option_text;

type Options = BTreeMap<OptionName, Vec<String>>;

/// One option, as the program reads it.
pub struct Entry {
    /// Python settings have the section "".
    pub name: OptionName,
    /// One value for each line that sets the option. A secret is masked, or replaced by where it is stored.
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
    let places = places_in_spec(service, workload);
    let entry = |(name, values): (OptionName, Vec<String>)| {
        let origin = match places.get(&name) {
            _ if before.get(&name) != Some(&values) => Origin::Patch,
            Some(place) => Origin::Spec(Place::clone(place)),
            None => Origin::Derived,
        };
        let values = values.iter().map(|value| secret::mask_value(&name.option.to_lowercase(), value)).collect();
        Entry { name, values, origin }
    };
    after.into_iter().map(entry).collect()
}

/// Warns about each option that is set in the spec and changed by a patch. This is not an error, because the patch may
/// be meant to make one workload differ.
pub fn check_patches(plane: &Plane, built: &[Object], patched: &[Object], report: &mut Report) {
    for service in &plane.services {
        for workload in service.sizing.workloads.keys() {
            let places = places_in_spec(service, workload);
            if places.is_empty() {
                continue;
            }
            let (before, after) = (read(service, workload, built), read(service, workload, patched));
            for (name, place) in places {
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

/// Checks the options that depend on other parts of the pod, such as its volume mounts.
pub fn check_pods(plane: &Plane, objects: &[Object], report: &mut Report) {
    for service in plane.services.iter().filter(|service| !service.config.extra.is_empty()) {
        let names: Vec<_> =
            service.sizing.workloads.keys().map(|workload| generate::container_name(service, workload)).collect();
        let containers = objects.iter().filter(|object| belongs_to(object, service)).flat_map(Object::containers);
        for container in containers.filter(|container| names.iter().any(|name| container["name"] == *name)) {
            log_files::check(service, container, report);
        }
    }
}

/// The source position of each option that the user has set.
fn places_in_spec<'a>(service: &'a Service, workload: &str) -> BTreeMap<OptionName, &'a Place> {
    let mut places = BTreeMap::new();
    for file in service.config.files_of(workload) {
        let python = file.settings(ConfigFormat::Python).map(|(_, option, setting)| ("", option, setting));
        for (section, option, setting) in file.settings(ConfigFormat::Oslo).chain(python) {
            if let Some(place) = setting.written_at.as_ref() {
                places.insert(OptionName::new(section, option), place);
            }
        }
    }
    places
}

fn belongs_to(object: &Object, service: &Service) -> bool {
    object.unit.service() == Some(service.key())
}

/// Finds an object of the service by its name without the hash suffix.
fn find_object<'a>(service: &Service, objects: &'a [Object], stem: &str, kinds: &[&str]) -> Option<&'a Object> {
    objects.iter().find(|object| belongs_to(object, service) && object.stem == stem && kinds.contains(&object.kind()))
}

fn read(service: &Service, workload: &str, objects: &[Object]) -> Options {
    let name = service.workload_name(workload);
    let Some(workload_object) = find_object(service, objects, &name, &["Deployment", "DaemonSet"]) else {
        return Options::new();
    };
    let mut options = read_config_files(service, workload, objects);
    resolve_secret_sources(&mut options, workload_object);
    let main_name = generate::container_name(service, workload);
    for container in workload_object.containers().filter(|container| container["name"] == main_name) {
        apply_variables(&mut options, container);
    }
    options
}

fn read_config_files(service: &Service, workload: &str, objects: &[Object]) -> Options {
    let mut options = Options::new();
    let config_maps = [
        (generate::config_name(service), &service.config.shared[..]),
        (generate::workload_config_name(service, workload), &service.config.by_workload[workload]),
    ];
    for (name, files) in config_maps {
        let Some(config_map) = find_object(service, objects, &name, &["ConfigMap"]) else { continue };
        let files_with_options = files
            .iter()
            .filter(|file| file.sections(ConfigFormat::Oslo).or(file.sections(ConfigFormat::Python)).is_some());
        for file in files_with_options {
            let file_options = option_text::read(text(&config_map.body["data"][file.name()])).unwrap_or_default();
            for ((section, option), values) in file_options {
                options.insert(OptionName::new(&section, &option), values);
            }
        }
    }
    options
}

/// A config file only names the variable that holds a secret. This replaces that name with the variable's source.
fn resolve_secret_sources(options: &mut Options, workload_object: &Object) {
    let variables = workload_object.containers().flat_map(|container| items(&container["env"]));
    for variable in variables.filter(|variable| variable["valueFrom"].is_object()) {
        let name = text(&variable["name"]);
        let spellings = [format!("(from {name})"), format!("os.environ[\"{name}\"]")];
        for value in options.values_mut().flatten().filter(|value| spellings.contains(value)) {
            *value = variable_value(variable);
        }
    }
    // If the pod does not have a secret's variable, the option is unset.
    options.retain(|_, values| !values.iter().any(|value| value.starts_with("(from OS_")));
}

/// Applies the container's `OS_<SECTION>__<OPTION>` variables, which override the config files.
fn apply_variables(options: &mut Options, container: &Value) {
    for variable in items(&container["env"]) {
        let variable_name = text(&variable["name"]);
        let Some((section, option)) = variable_name.strip_prefix("OS_").and_then(|rest| rest.split_once("__")) else {
            continue;
        };
        let known = options.keys().find(|name| name.variable() == variable_name).cloned();
        let name = known.unwrap_or_else(|| OptionName::new(section, &option.to_lowercase()));
        options.insert(name, vec![variable_value(variable)]);
    }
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
