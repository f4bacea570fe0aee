//! Whether all that a descriptor says reaches its pods as it is written.

use std::collections::BTreeMap;
use std::slice;

use serde_json::Value;

use crate::descriptor::ConfigFormat;
use crate::diagnostic::{Code, Report};
use crate::field::Field;
use crate::resolve::{ConfigFile, Content, Service, SettingValue};

pub fn check(service: &Service, report: &mut Report) {
    for (name, _) in service
        .descriptor
        .workloads
        .iter()
        .filter(|(_, workload)| workload.started.is_some() && workload.health.is_some())
    {
        let place = service.folder.at(&Field::from("workloads").entry(name).join("started"));
        report.add(Code::Descriptor, place, "a container has one startup probe", "keep `started` or `health`");
    }
    for (name, _) in
        service.descriptor.workloads.iter().filter(|(_, workload)| workload.health.is_some() && workload.port.is_none())
    {
        let place = service.folder.at(&Field::from("workloads").entry(name).join("health"));
        report.add(Code::Descriptor, place, "this path cannot be asked without a port", "add `port`, or use `started`");
    }
    config_files(service, report);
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
            if let Some(option) = broken_option(file) {
                let help = "give the field that it comes from `format: line`, or indent the further lines";
                refuse(format!("the value of `{option}` holds a line break, and would set another option"), help);
            }
        }
    }
}

/// An INI value goes on only in a line that is indented.
fn broken_option(file: &ConfigFile) -> Option<&String> {
    let Content::Options(ConfigFormat::Oslo | ConfigFormat::Ini, sections) = &file.content else { return None };
    let breaks_out =
        |text: &str| text.split(['\n', '\r']).skip(1).any(|it| it.starts_with(|it: char| !it.is_whitespace()));
    sections.values().flatten().find_map(|(option, setting)| {
        let SettingValue::Literal(value) = &setting.value else { return None };
        let values = value.as_array().map_or(slice::from_ref(value), Vec::as_slice);
        values.iter().filter_map(Value::as_str).any(breaks_out).then_some(option)
    })
}
