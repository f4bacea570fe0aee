//! Rules for the `Environment`, most of which set it against the plane.

use crate::diagnostic::{self, Code, Report};
use crate::field::Field;
use crate::parse::Spec;
use crate::scalar::{Release, name};
use crate::source::Source;

pub fn check(spec: &Spec, report: &mut Report) {
    let document = &spec.environment_document;
    let settings = &spec.environment.spec;
    if !name::is_word(&spec.name, "._-") {
        let place = Source::new(&format!("environments/{}", spec.name), "").span(0..0);
        let message = format!("{:?} cannot be an environment's name", spec.name);
        report.add(Code::InvalidValue, place, message, "use letters and digits, with `.`, `_` or `-` between them");
    }
    if spec.environment.metadata.name.as_ref().is_some_and(|name| *name != spec.name) {
        let message = format!("the environment is named after its folder, `{}`", spec.name);
        report.add(Code::NoEffect, document.at("metadata.name"), message, "use the same name here");
    }
    if spec.plane.spec.infrastructure.database.host.is_some() {
        if settings.backup.is_some() {
            let message = "forgec can back up only a database that it manages";
            let help = "remove this, and back the server up by its own means before each upgrade";
            report.add(Code::Conflict, document.at("spec.backup"), message, help);
        }
        if document.has("spec.database") {
            report.add(
                Code::NoEffect,
                document.at("spec.database"),
                "the database is not managed by forgec",
                "remove it",
            );
        }
    }
    if !spec.plane_document.is_refused(&"spec.services".into()) {
        settings.upgrade.services.keys().for_each(|name| controls(spec, name, report));
    }
}

fn controls(spec: &Spec, name: &str, report: &mut Report) {
    let field = Field::from("spec.upgrade.services").property(name);
    let at = |path: &str| spec.environment_document.at(field.join(path));
    let (Some(service), Some(controls)) =
        (spec.plane.spec.services.get(name), spec.environment.spec.upgrade.services.get(name))
    else {
        let help = diagnostic::suggest(name, spec.folders.keys().map(String::as_str));
        return report.add(Code::UnknownField, at(""), format!("the plane has no service `{name}`"), help);
    };
    let Some(pin) = controls.pin else { return };
    let release = spec.plane.spec.open_stack_release;
    if service.image.as_ref().and_then(|image| Release::of_tag(image.tag.as_deref()?)).is_some() {
        report.add(
            Code::Conflict,
            at("pin"),
            "the service's `image.tag` sets its release already",
            "remove one of the two",
        );
    } else if pin == release {
        report.add(
            Code::NoEffect,
            at("pin"),
            format!("the plane is at {release} too"),
            "keep it only if an upgrade is coming",
        );
    } else if pin < Release::FLOOR {
        report.add(Code::ReleaseTooOld, at("pin"), pin.below_floor(), "remove the pin");
    } else if pin.next() != release {
        let message = format!("a service can only stay one release behind the plane's {release}");
        report.add(Code::Conflict, at("pin"), message, "upgrade this service before the plane moves on");
    }
}
