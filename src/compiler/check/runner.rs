//! Rules for the upgrade-runner, and for the `Dynamic` database logins that need it.

use crate::compiler::parse::Spec;
use crate::model::{CredentialsMode, Runner};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::duration;

pub fn check(spec: &Spec, report: &mut Report) {
    let dynamic_logins = dynamic_login_fields(spec);
    for (field, service) in &dynamic_logins {
        if let Some((message, help)) = dynamic_login_error(spec, *service) {
            report.add(Code::Conflict, spec.plane_document.at(field.clone()), message, help);
        }
    }
    if let Some(runner) = &spec.environment.spec.runner {
        settings(spec, runner, report);
    }
    let document = &spec.environment_document;
    for field in ["spec.runner.databaseLease", "spec.openBao.databaseMount"] {
        if dynamic_logins.is_empty() && document.has(field) {
            report.add(Code::NoEffect, document.at(field), "no database login is `Dynamic`", "remove it");
        }
    }
}

/// Each field that is set to `Dynamic`, with the service that it applies to. The shared database's field has none.
fn dynamic_login_fields<'a>(spec: &'a Spec) -> Vec<(Field, Option<&'a str>)> {
    let is_dynamic = |mode: Option<CredentialsMode>| mode == Some(CredentialsMode::Dynamic);
    let shared = Field::from("spec.infrastructure.database");
    let mut fields = Vec::new();
    if is_dynamic(spec.plane.spec.infrastructure.database.credentials_mode) {
        fields.push((shared.join("credentialsMode"), None));
    }
    for (key, service) in &spec.plane.spec.services {
        if is_dynamic(service.database_credentials_mode) {
            let field = Field::from("spec.services").property(key).property("databaseCredentialsMode");
            fields.push((field, Some(key.as_str())));
        }
        let (database, field) = spec.database(key);
        if !field.overlaps(&shared) && is_dynamic(database.credentials_mode) {
            fields.push((field.join("credentialsMode"), Some(key.as_str())));
        }
    }
    fields
}

/// If `service` cannot use `Dynamic` logins, returns a message and a help text. Without a `service`, this checks the
/// shared database.
fn dynamic_login_error(spec: &Spec, service: Option<&str>) -> Option<(&'static str, &'static str)> {
    let shared = &spec.plane.spec.infrastructure.database;
    let is_dedicated =
        service.and_then(|key| spec.dedicated_servers(key)).is_some_and(|servers| servers.database.is_some());
    if is_dedicated {
        Some(("a dedicated database has no `Dynamic` logins", "use `Static`"))
    } else if shared.host.is_some() || spec.standalone.is_some() {
        Some(("`Dynamic` logins need a database that forgec manages", "use `Static`"))
    } else if shared.active_tls().is_some() {
        Some(("forgec cannot give OpenBao the certificates of a database with `tls`", "use `Static`"))
    } else if spec.environment.spec.runner.is_none() && !spec.environment_document.has("spec.runner") {
        let help = "set `spec.runner` in the Environment, or use `Static`";
        Some(("a `Dynamic` login expires unless the upgrade-runner restarts the pods", help))
    } else {
        None
    }
}

fn settings(spec: &Spec, runner: &Runner, report: &mut Report) {
    let at = |path: &str| spec.environment_document.at(Field::from("spec.runner").join(path));
    super::service::image(&runner.image, &at, report);
    // Half of the lease must be long enough for a rollout, and OpenBao allows at most 768h.
    if duration::parse(&runner.database_lease).is_ok_and(|lease| !(120..=720 * 3600).contains(&lease.as_secs())) {
        report.add(Code::InvalidValue, at("databaseLease"), "the lease is too short or too long", "use `2m` to `720h`");
    }
    if let Some((key, _)) = spec.plane.spec.services.iter().find(|(_, service)| service.cluster().is_some()) {
        let message = format!("the runner has rights only in the plane's cluster, and {key} runs in another");
        report.add(Code::Conflict, at(""), message, "remove the runner; Flux alone upgrades such a plane");
    }
}
