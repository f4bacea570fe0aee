//! Looks up one option of `extraConfig` in the service's option catalog, and reports what is wrong with it.

use super::{substitution, value};
use crate::compiler::resolve::{ExtraOption, KnownOptions, Layer, Lookup, OptionName, Service};
use crate::model::descriptor::option_lists::Definition;
use crate::syntax::diagnostic::{self, Code, Place, Report};

pub fn check(option: &ExtraOption, service: &Service, known: &KnownOptions, report: &mut Report) {
    let program = format!("{} {}", service.folder.follows().unwrap_or(&service.folder.name), service.software.release);
    substitution::check(option, known, report);
    match known.look_up(&option.name) {
        Lookup::Defined(definitions) => {
            if let Some(drivers) = known.driver_section_without(&option.name) {
                let message =
                    format!("{program} has `{}`, but not among the options of `{drivers}`", option.name.option);
                let help = "move it to its own section, unless this backend's driver reads it";
                report.add(Code::UncheckedOptions, option.name_place.clone(), message, help);
            }
            let accepting = definitions.iter().find(|definition| value::check(&option.value, definition).is_ok());
            if let Some(definition) = accepting.or(definitions.first()) {
                check_defined(option, definition, report);
            }
        }
        Lookup::Open => {}
        Lookup::Unlisted => {
            let message =
                format!("{program} declares `{}`, but forgec cannot tell in which section", option.name.option);
            let help = format!(
                "look the section up in its reference, and then add `{}` to `spec.uncheckedOptions` in the Environment",
                option.name.path()
            );
            report.add(Code::UncheckedOptions, option.name_place.clone(), message, help);
        }
        Lookup::Unknown => report_unknown(option, &program, known, report),
    }
}

fn check_defined(option: &ExtraOption, definition: &Definition, report: &mut Report) {
    let name = &option.name;
    let place = if definition.secret { option.place.clone().private() } else { option.place.clone() };
    if let Err((wanted, help)) = value::check(&option.value, definition) {
        report.add(Code::InvalidOption, place.clone(), format!("{name} takes {wanted}"), help);
    }
    if let Some(successor) = &definition.renamed {
        report.add(Code::DeprecatedOption, place, format!("{name} is an old name"), format!("use `{successor}`"));
    } else if definition.deprecated {
        let help = "a later release will ignore it; the service's release notes say what replaces it";
        report.add(Code::DeprecatedOption, place, format!("{name} is deprecated for removal"), help);
    }
}

fn report_unknown(extra: &ExtraOption, program: &str, known: &KnownOptions, report: &mut Report) {
    let OptionName { section, option } = &extra.name;
    let is_current = |definition: &Definition| definition.renamed.is_none();
    let sections_with_option =
        known.list.sections.iter().filter(|(_, options)| options.get(option).is_some_and(is_current));
    let sections_with_option: Vec<_> = sections_with_option.map(|(name, _)| name.as_str()).collect();
    let siblings = known.options_of(section);

    let (what, near) = if siblings.is_empty() {
        let described = || known.described.keys().map(String::as_str);
        let with_prefix = described().find(|name| name.ends_with(&format!("-{section}")));
        let candidates =
            sections_with_option.iter().copied().chain(described().filter(|_| !sections_with_option.is_empty()));
        (format!("section `{section}`"), with_prefix.or_else(|| diagnostic::nearest(section, candidates)))
    } else {
        let current = siblings.iter().filter(|(_, definition)| is_current(definition)).map(|(name, _)| *name);
        (
            format!("option {}", extra.name),
            diagnostic::nearest(option, current).filter(|_| sections_with_option.len() != 1),
        )
    };
    let how_to_exempt = format!("add `{}` to `spec.uncheckedOptions` in the Environment", extra.name.path());
    let is_declared =
        known.list.sections.values().chain([&known.list.login]).any(|options| options.contains_key(option));
    let help = match (near, &sections_with_option[..]) {
        (Some(name), _) => format!("did you mean `{name}`?"),
        (None, [only]) => format!("it belongs in the section `{only}`"),
        (None, _) if extra.layer == Layer::Global => {
            "a global option must suit every service; move it to the `extraConfig` of those that have it".to_owned()
        }
        (None, _) if is_declared => {
            format!("other sections have it; if the service reads it here too, {how_to_exempt}")
        }
        (None, _) => {
            format!("nothing in {} declares it; if a plugin in your image does, {how_to_exempt}", known.list.package)
        }
    };
    let private = near.is_some_and(diagnostic::secret::is_secret_name);
    report.add(
        Code::UnknownOption,
        Place { private, ..extra.name_place.clone() },
        format!("{program} has no {what}"),
        help,
    );
}
