//! Whether a service's config files reach its pods as its descriptor wrote them.

use std::collections::BTreeMap;
use std::slice;

use serde_json::Value;

use crate::descriptor::ConfigFormat;
use crate::diagnostic::{Code, Report};
use crate::field::Field;
use crate::resolve::{ConfigFile, Content, Service, Setting};

pub fn check(service: &Service, report: &mut Report) {
    let of_workloads = service.workloads.iter();
    let of_workloads = of_workloads.map(|(name, it)| (Field::from("workloads").entry(name).join("config"), &it.config));
    for (field, files) in [(Field::from("config"), &service.config)].into_iter().chain(of_workloads) {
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
        let Setting::Computed(value) = setting else { return None };
        let values = value.as_array().map_or(slice::from_ref(value), Vec::as_slice);
        values.iter().filter_map(Value::as_str).any(breaks_out).then_some(option)
    })
}
