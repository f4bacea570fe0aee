//! What the catalog says of one line of `extraConfig`.

use super::{Given, described, value};
use crate::descriptor::option_lists::{Definition, OptionList};
use crate::diagnostic::{self, Code, Report};
use crate::resolve::Service;

pub fn check(line: &Given, service: &Service, list: &OptionList, report: &mut Report) {
    let Given { section, option, .. } = line;
    let described = described(service);
    let is_described = |option: &str| described.get(section).is_some_and(|names| names.contains(&option));
    let options = match list.options(section, is_described("auth_type")) {
        Some(options) => options,
        // A backend's section is named by the user, and takes the options of its driver.
        None if described.contains_key(section) => list.all(),
        None => Vec::new(),
    };
    let definitions: Vec<_> = options.iter().filter(|(name, _)| name == option).map(|(_, it)| *it).collect();
    let accepts = |definition: &&&Definition| value::check(line.value, definition).is_ok();
    if let Some(definition) = definitions.iter().find(accepts).or(definitions.first()) {
        return known(line, definition, report);
    }
    if list.is_open(section) || is_described(option) {
        return;
    }

    let homes = list.sections.iter().filter(|(_, it)| it.get(*option).is_some_and(|it| it.renamed.is_none()));
    let homes: Vec<_> = homes.map(|(name, _)| name.as_str()).collect();
    let (what, near) = if options.is_empty() {
        let named_after = described.keys().map(String::as_str).find(|name| name.ends_with(&format!("-{section}")));
        let candidates =
            homes.iter().copied().chain(described.keys().map(String::as_str).filter(|_| !homes.is_empty()));
        (format!("section `{section}`"), named_after.or_else(|| diagnostic::nearest(section, candidates)))
    } else {
        let current = options.iter().filter(|(_, definition)| definition.renamed.is_none()).map(|(name, _)| *name);
        (format!("option `[{section}] {option}`"), diagnostic::nearest(option, current).filter(|_| homes.len() != 1))
    };
    let help = match (near, &homes[..]) {
        (Some(name), _) => format!("did you mean `{name}`?"),
        (None, [home]) => format!("it belongs in the section `{home}`"),
        (None, _) if line.is_global => {
            "a global option must suit every service; move it to the `extraConfig` of those that have it".to_owned()
        }
        (None, _) => format!(
            "{} would ignore it; if a plugin in your image reads it, add `{section}/{option}` to \
             `spec.uncheckedOptions` in the Environment",
            list.package
        ),
    };
    let mut place = line.place.clone();
    place.span = line.key.clone().unwrap_or(place.span);
    report.add(Code::UnknownOption, place, format!("{} {} has no {what}", service.folder.name, service.release), help);
}

fn known(line: &Given, definition: &Definition, report: &mut Report) {
    let name = format!("`[{}] {}`", line.section, line.option);
    let place = if definition.secret { line.place.clone().private() } else { line.place.clone() };
    if let Err((wanted, help)) = value::check(line.value, definition) {
        report.add(Code::InvalidOption, place.clone(), format!("{name} takes {wanted}"), help);
    }
    if let Some(successor) = &definition.renamed {
        report.add(
            Code::DeprecatedOption,
            place.clone(),
            format!("{name} is an old name"),
            format!("use `{successor}`"),
        );
    } else if definition.deprecated {
        let help = "a later release will ignore it; the service's release notes say what replaces it";
        report.add(Code::DeprecatedOption, place.clone(), format!("{name} is deprecated for removal"), help);
    }
    if definition.secret && !line.value.is_empty() && !line.value.starts_with('$') {
        let variable = format!("OS_{}__{}", line.section, line.option).to_uppercase();
        let help = format!("keep it in a Secret, and patch it into the pods as the variable `{variable}`");
        report.add(Code::SecretOption, place, format!("{name} holds a secret, which this puts into git"), help);
    }
}
