//! Says why a document is not compiled.

use super::documents::{ENVIRONMENT, PLANE, SIZING_PROFILE, STAGE_ANNOTATION, at, identity};
use crate::model::descriptor::Catalog;
use crate::platform::kinds;
use crate::syntax::diagnostic::{self, Code, Report};
use crate::syntax::yaml::Node;

/// Whether its API group is CobaltCore's or forgec's.
pub fn has_our_group(document: &Node) -> bool {
    let group = group(document);
    group == "c5c3.io" || group.ends_with(".c5c3.io") || group == "forgec.dev"
}

fn group(document: &Node) -> &str {
    identity(document).0.and_then(|api_version| api_version.split('/').next()).unwrap_or_default()
}

pub fn explain(document: &Node, catalog: &Catalog, report: &mut Report) {
    let (api_version, Some(kind)) = identity(document) else {
        let help = "start it with `apiVersion` and `kind`; a patch file must be named in the Environment's `patches`";
        return report.add(Code::Document, at(document, "kind").private(), "this document has no `kind`", help);
    };
    // Another operator may have a kind that is named like one of a service's.
    let is_of_other_operator = group(document).contains('.') && !has_our_group(document);
    let (mut ours, of_services) = (vec![PLANE, ENVIRONMENT, SIZING_PROFILE], catalog.document_kinds());
    if !is_of_other_operator {
        ours.extend(&of_services);
    }
    let meant = diagnostic::nearest(kind, ours.iter().map(|(_, kind)| *kind));
    match ours.iter().find(|(_, name)| Some(*name) == meant) {
        Some((right, name)) if kind == *name => {
            let message = format!("there is no {kind} in `{}`", api_version.unwrap_or_default());
            report.add(Code::Document, at(document, "apiVersion"), message, format!("write `apiVersion: {right}`"));
        }
        Some((_, name)) if instead_of(kind).is_none() => {
            let message = format!("unknown kind `{kind}`");
            report.add(Code::Document, at(document, "kind"), message, format!("did you mean `{name}`?"));
        }
        _ if has_our_group(document) => {
            let help = instead_of(kind).unwrap_or(
                "declare services under `spec.services` of the ControlPlane, and move this out of the environment",
            );
            report.add(Code::Unsupported, at(document, "kind"), format!("the kind `{kind}` is not supported"), help);
        }
        _ => {
            let of_service = of_services.iter().find(|(_, name)| *name == kind).map(|(right, _)| *right);
            let render = format!("annotate it with `{STAGE_ANNOTATION}: infra`, or a stage such as `keystone/base`");
            let help = match (of_service, kinds::corrected_api_version(api_version.unwrap_or_default(), kind)) {
                (Some(right), _) => format!("if it is meant for forgec, write `apiVersion: {right}`"),
                (None, Some(right)) => format!("to render it, write `apiVersion: {right}`, and {render}"),
                (None, None) if kind == "Secret" => "apply it by other means, and keep it out of git".to_owned(),
                (None, None) => format!("to render it, {render}; otherwise move it out of the environment"),
            };
            // It may be a Secret, written on one line.
            report.add(
                Code::ForeignDocument,
                at(document, "kind").private(),
                format!("this {kind} is not rendered"),
                help,
            );
        }
    }
}

/// What to do in place of a kind of CobaltCore's that only a live controller can honour.
fn instead_of(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "CredentialRotation" => "it asks a controller for a one-off action; docs/from-cobaltcore.md has the steps",
        "KeystoneUser" | "KeystoneProject" | "KeystoneRoleAssignment" | "KeystoneCatalogEntry" => {
            "tenants' orders need a live controller; declare a KeystoneService with an `account` or a `catalog`"
        }
        "KeystoneApplicationCredential" => {
            "tenants' orders need a live controller; declare a KeystoneService, and create the credential as its user"
        }
        "MariaDBDatabase" => {
            "tenants' orders need a live controller; apply mariadb-operator's Database, User and Grant"
        }
        "RabbitMQVhost" => "tenants' orders need a live controller; use RabbitMQ's messaging-topology-operator",
        "SecretAggregate" => "it has no controller in CobaltCore either; remove it",
        _ => return None,
    })
}
