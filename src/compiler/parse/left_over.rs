//! Reports why a document is not compiled.

use super::documents::{ENVIRONMENT, PLANE, SIZING_PROFILE, STAGE_ANNOTATION, api_version_and_kind, at};
use crate::model::descriptor::Catalog;
use crate::platform::kinds;
use crate::syntax::diagnostic::{self, Code, Report};
use crate::syntax::yaml::Node;

pub fn has_cobaltcore_or_forgec_group(document: &Node) -> bool {
    let group = group(document);
    group == "c5c3.io" || group.ends_with(".c5c3.io") || group == "forgec.dev"
}

fn group(document: &Node) -> &str {
    api_version_and_kind(document).0.and_then(|api_version| api_version.split('/').next()).unwrap_or_default()
}

pub fn explain(document: &Node, catalog: &Catalog, report: &mut Report) {
    let (api_version, Some(kind)) = api_version_and_kind(document) else {
        let help = "start it with `apiVersion` and `kind`; a patch file must be named in the Environment's `patches`";
        return report.add(Code::Document, at(document, "kind").private(), "this document has no `kind`", help);
    };
    // Another operator may define a kind that has the same name as a service's kind.
    let is_of_other_operator = group(document).contains('.') && !has_cobaltcore_or_forgec_group(document);
    let service_kinds = catalog.document_kinds();
    let mut known_kinds = vec![PLANE, ENVIRONMENT, SIZING_PROFILE];
    if !is_of_other_operator {
        known_kinds.extend(&service_kinds);
    }
    let nearest = diagnostic::nearest(kind, known_kinds.iter().map(|(_, kind)| *kind));
    match known_kinds.iter().find(|(_, name)| Some(*name) == nearest) {
        Some((correct, name)) if kind == *name => {
            let message = format!("there is no {kind} in `{}`", api_version.unwrap_or_default());
            report.add(Code::Document, at(document, "apiVersion"), message, format!("write `apiVersion: {correct}`"));
        }
        Some((_, name)) if alternative_to(kind).is_none() => {
            let message = format!("unknown kind `{kind}`");
            report.add(Code::Document, at(document, "kind"), message, format!("did you mean `{name}`?"));
        }
        _ if has_cobaltcore_or_forgec_group(document) => {
            let help = alternative_to(kind).unwrap_or(
                "declare services under `spec.services` of the ControlPlane, and move this out of the environment",
            );
            report.add(Code::Unsupported, at(document, "kind"), format!("the kind `{kind}` is not supported"), help);
        }
        _ => {
            let service_version = service_kinds.iter().find(|(_, name)| *name == kind).map(|(version, _)| *version);
            let render = format!("annotate it with `{STAGE_ANNOTATION}: infra`, or a stage such as `keystone/base`");
            let help = match (service_version, kinds::corrected_api_version(api_version.unwrap_or_default(), kind)) {
                (Some(correct), _) => format!("if it is meant for forgec, write `apiVersion: {correct}`"),
                (None, Some(correct)) => format!("to render it, write `apiVersion: {correct}`, and {render}"),
                (None, None) if kind == "Secret" => "apply it by other means, and keep it out of git".to_owned(),
                (None, None) => format!("to render it, {render}; otherwise move it out of the environment"),
            };
            // The source line is not shown, because the document may be a Secret that is written on one line.
            let place = at(document, "kind").private();
            report.add(Code::ForeignDocument, place, format!("this {kind} is not rendered"), help);
        }
    }
}

/// Advice for the CobaltCore kinds that work only with a running controller.
fn alternative_to(kind: &str) -> Option<&'static str> {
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
