//! The rules for a platform that several planes share.

use crate::compiler::parse::{Linked, Spec};
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;

pub fn check(spec: &Spec, linked: &Linked, report: &mut Report) {
    let Some(settings) = &spec.environment.spec.platform else { return };
    let (document, block) = (&spec.environment_document, Field::from("spec.platform"));
    if let Some(name) = &settings.shared_from {
        for field in ["leaveOut", "openBaoReplicas", "gatewayIssuer", "sharedWith"].map(|field| block.property(field)) {
            if document.has(field.clone()) {
                report.add(
                    Code::NoEffect,
                    document.at(field),
                    format!("`{name}` renders the platform"),
                    "set it there",
                );
            }
        }
    }
    if let Some(owner) = &linked.platform_owner {
        check_pair(owner, spec, &document.at(block.property("sharedFrom")), report);
    }
    for sharer in &linked.platform_sharers {
        check_pair(spec, &sharer.spec, &sharer.place, report);
    }
}

fn check_pair(owner: &Spec, sharer: &Spec, place: &Place, report: &mut Report) {
    let (ours, theirs) = (&owner.environment.spec, &sharer.environment.spec);
    let (owner, sharer) = (&owner.name, &sharer.name);
    let mut refuse = |message: String, help: String| report.add(Code::Platform, place.clone(), message, help);
    if !ours.platform.as_ref().is_some_and(|own| own.shared_from.is_none() && own.shared_with.contains(sharer)) {
        let help = format!("in the Environment of `{owner}`, write `platform: {{sharedWith: [{sharer}]}}`");
        refuse(format!("`{owner}` does not render a platform for `{sharer}`"), help);
    }
    if theirs.platform.as_ref().and_then(|platform| platform.shared_from.as_ref()) != Some(owner) {
        let help = format!("in the Environment of `{sharer}`, write `platform: {{sharedFrom: {owner}}}`");
        refuse(format!("`{sharer}` does not use the platform of `{owner}`"), help);
    }
    let use_one_openbao = ours.open_bao.address == theirs.open_bao.address;
    for (field, differs) in [
        ("cluster", ours.cluster.as_ref().unwrap_or(owner) != theirs.cluster.as_ref().unwrap_or(sharer)),
        ("flux.namespace", ours.flux.namespace != theirs.flux.namespace),
        ("openBao.issuerRef", use_one_openbao && ours.open_bao.issuer_ref.name != theirs.open_bao.issuer_ref.name),
    ] {
        if differs {
            let message = format!("`{owner}` and `{sharer}` share a platform, but differ in `spec.{field}`");
            refuse(message, "give both the same value".to_owned());
        }
    }
}
