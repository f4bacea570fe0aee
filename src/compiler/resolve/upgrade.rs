//! The Environment's upgrade settings for one service.

use super::outline::Outline;
use crate::compiler::parse::Spec;
use crate::kubernetes::object::Stage;
use crate::model::ServiceUpgrade;
use crate::model::descriptor::Descriptor;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

/// Returns the service's upgrade settings, and warns about each setting that has no effect on this service.
pub fn of_service(spec: &Spec, outline: &Outline, descriptor: &Descriptor, report: &mut Report) -> ServiceUpgrade {
    let (key, document) = (&outline.key, &spec.environment_document);
    let has_schema = descriptor.schema.is_some();
    let has_phases = descriptor.schema.as_ref().is_some_and(|schema| schema.phases.is_some());
    let has_identity_manifests = descriptor.manifests.iter().any(|manifest| manifest.stage == Some(Stage::Identity));
    let has_accounts = descriptor.account.is_some() || !descriptor.other_accounts.is_empty();
    let has_registration_job = has_accounts || has_identity_manifests || outline.folder.header.catalog.is_some();
    let has_jobs = has_schema || has_registration_job || !descriptor.jobs.is_empty();
    for (setting, applies, reason) in [
        ("holdBeforeContract", has_phases, "upgrades in a single pass"),
        ("adopt", has_schema, "has no schema"),
        ("deadlineSeconds", has_schema, "has no schema"),
        ("rerun", has_jobs, "has no Jobs"),
    ] {
        let field = Field::from("spec.upgrade.services").property(key).property(setting);
        if !applies && document.has(field.clone()) {
            report.add(Code::NoEffect, document.at(field), format!("{key} {reason}"), "remove it");
        }
    }
    let hold = outline.upgrade.hold_before_contract.unwrap_or(spec.environment.spec.upgrade.hold_before_contract);
    ServiceUpgrade { hold_before_contract: Some(hold && has_phases), ..outline.upgrade.clone() }
}
