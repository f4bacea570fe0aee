//! Checks `extraConfig` and policy rules against the options and rules that exist in each service's release.

mod lookup;
mod policy;
mod policy_syntax;
mod substitution;
mod value;

use crate::compiler::parse::Spec;
use crate::compiler::resolve::{ExtraOption, KnownOptions, Layer, Lookup, Plane, Service};
use crate::model::descriptor::option_lists::matches;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

pub fn check(spec: &Spec, plane: &Plane, report: &mut Report) {
    let exemptions = &spec.environment.spec.unchecked_options;
    for service in &plane.services {
        let leader = service.folder.follows().and_then(|key| plane.service(key));
        check_service(service, leader, exemptions, report);
    }
    policy::check(plane, report);
    if report.has_errors() {
        return;
    }
    for (index, pattern) in exemptions.iter().enumerate() {
        let mut options = plane.services.iter().flat_map(|service| &service.config.extra);
        if !options.any(|option| matches(pattern, &option.name.path())) {
            let place = spec.environment_document.at(Field::from("spec.uncheckedOptions").entry(index));
            report.add(Code::NoEffect, place, "no `extraConfig` sets such an option", "remove it");
        }
    }
}

fn check_service(service: &Service, leader: Option<&Service>, exemptions: &[String], report: &mut Report) {
    let known = service.config.known.as_ref();
    let written = service.config.extra.iter().filter(|option| !option.is_copy);
    for option in written.clone() {
        value::check_form(option, known.and_then(|known| known.definition(&option.name)), report);
        if let Some(Lookup::Defined(definitions)) = known.map(|known| known.look_up(&option.name)) {
            value::check_secrecy(option, &definitions, report);
        }
    }

    let is_exempt = |option: &ExtraOption| exemptions.iter().any(|pattern| matches(pattern, &option.name.path()));
    // An inherited option is already checked for the service's leader, unless the leader runs another release.
    let is_checked_for_leader = |option: &ExtraOption| {
        option.layer != Layer::Own && leader.is_some_and(|leader| leader.software.release == service.software.release)
    };
    let mut to_check = written.filter(|option| !is_exempt(option) && !is_checked_for_leader(option));
    let reason = match known {
        None => format!("there is no option catalog for its release, {}", service.software.release),
        Some(KnownOptions { doubt: Some(doubt), .. }) => doubt.clone(),
        Some(known) => {
            for option in to_check {
                lookup::check(option, service, known, report);
            }
            return;
        }
    };
    if let Some(first) = to_check.next() {
        let message = format!("the options of {} are not checked, since {reason}", service.key());
        let help = "look them up in the service's configuration reference: it ignores one that is misspelt";
        report.add(Code::UncheckedOptions, first.place.clone(), message, help);
    }
}
