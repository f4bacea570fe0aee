//! Checks that everything in a descriptor takes effect in its pods as it is written.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use serde_json::Value;

use crate::compiler::resolve::{ConfigFile, Content, Plane, Service, SettingValue};
use crate::model::descriptor::{Call, ConfigFormat};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

pub fn check(service: &Service, plane: &Plane, report: &mut Report) {
    probes(service, report);
    misspelt_names(service, plane, report);
    config_files(service, report);
}

fn probes(service: &Service, report: &mut Report) {
    for (name, workload) in service.descriptor.workloads.iter().filter(|(_, workload)| workload.health.is_some()) {
        let at = |word| service.folder.at(&Field::from("workloads").entry(name).join(word));
        if workload.started.is_some() {
            report.add(
                Code::Descriptor,
                at("started"),
                "a container has one startup probe",
                "keep `started` or `health`",
            );
        } else if workload.port.is_none() {
            report.add(
                Code::Descriptor,
                at("health"),
                "this path cannot be probed without a port",
                "add `port`, or use `started`",
            );
        }
    }
}

/// `without` and `calls` may name a section or a service that this plane lacks. So an unknown name is refused only if
/// it is one typo away from a known name.
fn misspelt_names(service: &Service, plane: &Plane, report: &mut Report) {
    let settings = service.config.files().flat_map(|file| file.settings(ConfigFormat::Oslo));
    let sections: BTreeSet<_> = settings.map(|(section, ..)| section).collect();
    let services: BTreeSet<_> = plane.services.iter().map(Service::key).collect();
    let descriptor = &service.descriptor;
    let withheld = descriptor.pods().flat_map(|pod| &pod.without).map(|name| (name, &sections));
    let calls = descriptor.pods().flat_map(|pod| &pod.calls).chain(&descriptor.calls);
    let called = calls.filter_map(|call| if let Call::Service(name) = call { Some((name, &services)) } else { None });
    for (name, known) in withheld.chain(called).filter(|(name, known)| !known.contains(name.as_str())) {
        if let Some(meant) = known.iter().find(|other| strsim::osa_distance(name, other) == 1) {
            let place = service.folder.place_of_text(name).unwrap_or_else(|| service.folder.at(&Field::default()));
            report.add(
                Code::Descriptor,
                place,
                format!("nothing is named `{name}`"),
                format!("did you mean `{meant}`?"),
            );
        }
    }
}

fn config_files(service: &Service, report: &mut Report) {
    let of_workloads = service.config.by_workload.iter();
    let of_workloads = of_workloads.map(|(name, files)| (Field::from("workloads").entry(name).join("config"), files));
    for (field, files) in [(Field::from("config"), &service.config.shared)].into_iter().chain(of_workloads) {
        let mut by_name = BTreeMap::new();
        for file in files {
            let mut refuse = |message: String, help: &str| {
                report.add(Code::Descriptor, service.folder.at(&field.entry(&file.path)), message, help);
            };
            if let Some(other) = by_name.insert(file.name(), &file.path) {
                refuse(format!("this file and {other} would share one key of a ConfigMap"), "rename one of them");
            }
            if let Some(option) = option_with_unindented_line(file) {
                let help = "give the field that it comes from `format: line`, or indent the lines after the first";
                refuse(format!("the value of `{option}` holds a line break, and would set another option"), help);
            }
        }
    }
}

/// Finds an option whose value has a line that is not indented. In an INI file, such a line would end the value.
fn option_with_unindented_line(file: &ConfigFile) -> Option<&String> {
    let Content::Options(ConfigFormat::Oslo | ConfigFormat::Ini, sections) = &file.content else { return None };
    sections.values().flatten().find_map(|(option, setting)| {
        let SettingValue::Literal(value) = &setting.value else { return None };
        let values = value.as_array().map_or(slice::from_ref(value), Vec::as_slice);
        values.iter().filter_map(Value::as_str).any(has_unindented_line).then_some(option)
    })
}

/// The first line does not count, because it follows the option's name.
fn has_unindented_line(value: &str) -> bool {
    value.split(['\n', '\r']).skip(1).any(|line| line.starts_with(|character: char| !character.is_whitespace()))
}

#[cfg(test)]
mod tests {
    use super::has_unindented_line;

    #[test]
    fn only_an_unindented_later_line_ends_a_value() {
        assert!(has_unindented_line("a\ndebug = true"));
        assert!(has_unindented_line("a\rb"));
        assert!(!has_unindented_line("a\n  b\n"));
    }
}
