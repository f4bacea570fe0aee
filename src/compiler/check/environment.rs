//! Rules for the `Environment`. Most of them check that it is consistent with the ControlPlane.

use crate::compiler::parse::Spec;
use crate::model::Release;
use crate::syntax::diagnostic::{self, Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::name;
use crate::syntax::source::Source;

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
    databases(spec, report);
    backup_prefix(spec, report);
    restore(spec, report);
    if !spec.plane_document.is_refused(&"spec.services".into()) {
        for name in settings.upgrade.services.keys() {
            upgrade_controls(spec, name, report);
        }
    }
}

/// Checks that `spec.flux.path` equals `folder`, which is the project's path from the root of its git repository.
pub fn flux_path(spec: &Spec, folder: &str, report: &mut Report) {
    let (flux, document, field) = (&spec.environment.spec.flux, &spec.environment_document, "spec.flux.path".into());
    // Only a GitRepository is checked, because other kinds of Flux source can be built from any folder.
    let differs = flux.source_ref.kind == "GitRepository" && flux.path.as_deref().unwrap_or_default() != folder;
    if differs && !document.is_refused(&field) {
        let (message, help) = match folder {
            "" => ("the project is at the top of its repository".to_owned(), "remove it".to_owned()),
            _ => (
                format!("the project is in `{folder}` of its repository, where Flux will not look"),
                format!("set `spec.flux.path: {folder}` in the Environment"),
            ),
        };
        report.add(Code::FluxPath, document.at(field), message, help);
    }
}

fn databases(spec: &Spec, report: &mut Report) {
    let document = &spec.environment_document;
    let is_deployed = |key: &&String| spec.plane.spec.services.get(*key).is_some_and(|service| service.is_deployed());
    let users =
        spec.folders.iter().filter(|(_, folder)| folder.has("databases")).map(|(key, _)| key).filter(is_deployed);
    let (managed, existing): (Vec<_>, Vec<_>) = users.partition(|key| spec.database(key).0.host.is_none());
    if spec.environment.spec.backup.is_some() {
        let help = "back up the existing server yourself before each upgrade";
        match (managed.first(), existing.first()) {
            (None, Some(_)) => {
                let message = "forgec can back up only a database that it manages";
                report.add(Code::Conflict, document.at("spec.backup"), message, format!("remove this, and {help}"));
            }
            (Some(_), Some(key)) => {
                let message = format!("the database of {key} is not managed by forgec, and is not backed up");
                report.add(Code::NoBackup, document.at("spec.backup"), message, help);
            }
            (None, None) => {
                report.add(Code::NoEffect, document.at("spec.backup"), "no service has a database", "remove it")
            }
            (Some(_), None) => {}
        }
    }
    let has_tls = managed.iter().any(|key| spec.database(key).0.active_tls().is_some());
    let settings = [
        (
            "spec.database.maxConnections",
            !managed.is_empty() && spec.standalone.is_none(),
            "the database is not managed by forgec",
        ),
        ("spec.tls.issuerRef", spec.encryption().is_offered(), "the TLS mode is `Disabled`"),
        ("spec.tls.caBundleSecretRef", spec.encryption().is_offered(), "the TLS mode is `Disabled`"),
        ("spec.database.clusterIssuer", has_tls, "no managed database has `tls`"),
    ];
    for (field, has_effect, why) in settings {
        if !has_effect && document.has(field) {
            report.add(Code::NoEffect, document.at(field), why, "remove it");
        }
    }
}

fn backup_prefix(spec: &Spec, report: &mut Report) {
    let prefix = spec.environment.spec.backup.as_ref().and_then(|backup| backup.s3.prefix.as_ref());
    if prefix.is_some_and(|prefix| prefix.contains('.')) {
        let place = spec.environment_document.at("spec.backup.retentionDays");
        let message = "mariadb-operator does not delete old dumps below a folder that has a dot in its name";
        report.add(Code::NoEffect, place, message, "take the dot out of `s3.prefix`");
    }
}

fn restore(spec: &Spec, report: &mut Report) {
    let (settings, document) = (&spec.environment.spec, &spec.environment_document);
    let Some(restore) = &settings.restore else { return };
    if settings.backup.is_none() {
        let help = "set `spec.backup` to the bucket that holds the backups";
        report.add(Code::MissingField, document.at("spec.restore"), "there is no bucket to restore from", help);
    }
    if restore.time.is_none() && restore.services.is_empty() {
        let help = "give a `time` for the whole plane, or list `services`";
        report.add(Code::MissingField, document.at("spec.restore"), "this names no backup", help);
    }
    let known: Vec<_> = spec.declarations().map(|declared| declared.key).collect();
    for name in restore.services.keys().filter(|name| !known.contains(name)) {
        let place = document.at(Field::from("spec.restore.services").property(name));
        let help = diagnostic::suggest(name, known.iter().map(String::as_str));
        report.add(Code::UnknownField, place, format!("the plane has no service `{name}`"), help);
    }
}

/// Checks `spec.upgrade.services.<name>`.
fn upgrade_controls(spec: &Spec, name: &str, report: &mut Report) {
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
    if service.tagged_release().is_some() {
        let message = "the service's `image.tag` sets its release already";
        report.add(Code::Conflict, at("pin"), message, "remove one of the two");
    } else if pin == release {
        let message = format!("the plane is at {release} too");
        report.add(Code::NoEffect, at("pin"), message, "keep it only if an upgrade is coming");
    } else if pin < Release::OLDEST_SUPPORTED {
        report.add(Code::ReleaseTooOld, at("pin"), pin.too_old_message(), "remove the pin");
    } else if pin.next() != release {
        let message = format!("a service can only stay one release behind the plane's {release}");
        report.add(Code::Conflict, at("pin"), message, "upgrade this service before you upgrade the plane again");
    }
}
