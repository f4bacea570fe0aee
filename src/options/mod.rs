//! Checks `extraConfig` against the options that each service's release really has.

mod lookup;
mod value;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::descriptor::option_lists::{OptionList, matches, section_name};
use crate::descriptor::{ConfigFormat, FileContent};
use crate::diagnostic::{Code, Place, Report};
use crate::field::Field;
use crate::parse::{Declaration, Spec};
use crate::resolve::{Content, Plane, Service, Setting, same_name};
use crate::source::Span;

/// One line of `extraConfig`.
struct Given<'a> {
    section: String,
    option: &'a str,
    value: &'a str,
    place: Place,
    /// Where its name is written.
    key: Option<Span>,
    is_global: bool,
}

pub fn check(spec: &Spec, plane: &Plane, report: &mut Report) {
    let exemptions = &spec.environment.spec.unchecked_options;
    let mut used = vec![false; exemptions.len()];
    for declared in spec.declarations().filter(|it| it.folder.config_format() == Some(ConfigFormat::Oslo)) {
        let Some(service) = plane.services.iter().find(|service| service.key() == declared.key) else { continue };
        let mut given = given(spec, &declared, service);
        given.retain(|line| {
            let name = format!("{}/{}", line.section, line.option);
            let exemption = exemptions.iter().position(|pattern| matches(pattern, &name));
            exemption.map(|index| used[index] = true).is_none()
        });
        let Some(first) = given.first() else { continue };
        match list(spec, &declared, service, report) {
            Ok(Some(list)) => given.iter().for_each(|line| lookup::check(line, service, list, report)),
            Ok(None) => {}
            Err(why) => {
                let message = format!("the options of {} are not checked, since {why}", service.key());
                let help = "look them up in the service's configuration reference: it ignores one that is misspelt";
                report.add(Code::UncheckedOptions, first.place.clone(), message, help);
            }
        }
    }
    for index in (0..used.len()).filter(|index| !used[*index] && !report.has_errors()).collect::<Vec<_>>() {
        let place = spec.environment_document.at(Field::from("spec.uncheckedOptions").entry(index));
        report.add(Code::NoEffect, place, "no `extraConfig` sets such an option", "remove it");
    }
}

/// The lines that reach the service's config file. A protected option does not, and has its own error.
fn given<'a>(spec: &'a Spec, declared: &Declaration<'a>, service: &Service) -> Vec<Given<'a>> {
    let rendered_in = |section: &str, option: &str| {
        service.config.iter().find_map(|file| {
            let Content::Options(_, sections) = &file.content else { return None };
            let mut same = sections.iter().filter(|(name, _)| same_name(name, section));
            Some(section_name(same.find(|(_, options)| matches!(options.get(option), Some(Setting::Extra(_))))?.0))
        })
    };
    let own = (false, declared.field.join("extraConfig"), &declared.given.extra_config);
    let global = (true, Field::from("spec.globalExtraConfig"), &spec.plane.spec.global_extra_config);
    let mut lines = Vec::new();
    for (is_global, block, sections) in [own].into_iter().chain(declared.is_in_plane().then_some(global)) {
        for (section, options) in sections {
            for (option, value) in options.as_object().into_iter().flatten() {
                let Some(rendered) = rendered_in(section, option) else { continue };
                let place = declared.document.at(block.entry(section).entry(option));
                let key = declared.document.root().locate_key(&place.field).cloned();
                let value = Value::as_str(value).unwrap_or_default();
                lines.push(Given { section: rendered, option, value, place, key, is_global });
            }
        }
    }
    lines
}

/// The list that fits the service, or why none does. A broken one goes to `report`.
fn list<'a>(
    spec: &'a Spec,
    declared: &Declaration<'a>,
    service: &Service,
    report: &mut Report,
) -> Result<Option<&'a OptionList>, String> {
    // As in CobaltCore, where the identity service has no release but its tag. Such images tend to carry plugins.
    if declared.folder.is_identity() && declared.given.image.is_some() && declared.given.tagged_release().is_none() {
        return Err("its image names no release".to_owned());
    }
    let leader = declared.folder.follows().and_then(|leader| spec.folders.get(leader));
    let lists = [Some(&declared.folder), leader].into_iter().flatten().map(|folder| &folder.options);
    let found = lists.into_iter().find_map(|lists| lists.get(service.release));
    match found.ok_or_else(|| format!("there is no option catalog for its release, {}", service.release))? {
        Ok(list) => Ok(Some(list)),
        Err(problem) => {
            report.push(problem.clone());
            Ok(None)
        }
    }
}

/// The options that the descriptor itself writes, by section.
fn described<'a>(service: &'a Service) -> BTreeMap<String, Vec<&'a str>> {
    let of_workloads = service.descriptor.workloads.values().map(|workload| &workload.config);
    let mut described = BTreeMap::<_, Vec<_>>::new();
    for (path, content) in [&service.descriptor.config].into_iter().chain(of_workloads).flatten() {
        let (FileContent::Options(sections), ConfigFormat::Oslo) = (content, ConfigFormat::of(path)) else { continue };
        for (section, options) in sections {
            let names = options.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
            described.entry(section_name(section)).or_default().extend(names);
        }
    }
    described
}
