//! Decides which backups, if any, are restored over a service's data.

use super::outline::Outline;
use crate::compiler::parse::Spec;
use crate::kubernetes::digest;
use crate::model::descriptor::Descriptor;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

pub struct Restore {
    /// This ID is stored with the restored data, so that the same restore never runs twice.
    pub id: String,
    /// Either an object key in the bucket, or a time that selects a dump from the service's own folder.
    pub dump: Option<String>,
    pub archive: Option<String>,
}

pub fn of_service(spec: &Spec, service: &Outline, descriptor: &Descriptor, report: &mut Report) -> Option<Restore> {
    let (settings, key) = (spec.environment.spec.restore.as_ref()?, &service.key);
    let has_dumps = descriptor.schema.is_some() && spec.database(key).0.host.is_none();
    let entry = settings.services.get(key);
    let time = entry.and_then(|entry| entry.time.clone()).or(settings.time.clone().filter(|_| entry.is_none()));
    let dump = entry.and_then(|entry| entry.dump.clone());
    let archive = entry.and_then(|entry| entry.archive.clone());

    let mut refuse = |field: &str, why: &str, help: &str| {
        let place = spec.environment_document.at(Field::from("spec.restore.services").property(key).join(field));
        report.add(Code::Conflict, place, format!("{key} {why}"), help);
    };
    if dump.is_some() && descriptor.schema.is_none() {
        refuse("dump", "has no schema", "remove it");
    }
    if archive.is_some() && descriptor.archive.is_none() {
        refuse("archive", "keeps nothing outside the database", "remove it");
    }
    let dump = dump.or(time.clone().filter(|_| has_dumps));
    let archive = archive.or(time.filter(|_| descriptor.archive.is_some()));
    if dump.is_none() && archive.is_none() {
        if entry.is_some() {
            refuse(
                "",
                "has no backup that this entry selects",
                "give it a `time`, a `dump` or an `archive`, or remove it",
            );
        }
        return None;
    }
    let names = [&dump, &archive].map(|name| name.as_deref().unwrap_or_default()).join("\n");
    Some(Restore { id: digest::short(&format!("{names}\n{}", settings.attempt)), dump, archive })
}
