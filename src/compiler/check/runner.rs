//! Rules for the upgrade-runner, and for the leased logins that need it.

use crate::compiler::parse::Spec;
use crate::model::{CredentialsMode, Runner};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::duration;

pub fn check(spec: &Spec, report: &mut Report) {
    let shared = Field::from("spec.infrastructure.database");
    let mut asked =
        vec![(spec.plane.spec.infrastructure.database.credentials_mode, shared.join("credentialsMode"), None)];
    for (key, service) in &spec.plane.spec.services {
        let (database, field) = spec.database(key);
        let own = Field::from("spec.services").property(key).property("databaseCredentialsMode");
        asked.push((service.database_credentials_mode, own, Some(key.as_str())));
        asked.extend(
            (!field.overlaps(&shared))
                .then(|| (database.credentials_mode, field.join("credentialsMode"), Some(key.as_str()))),
        );
    }
    asked.retain(|(mode, ..)| *mode == Some(CredentialsMode::Dynamic));
    for (_, field, service) in &asked {
        if let Some((message, help)) = obstacle(spec, *service) {
            report.add(Code::Conflict, spec.plane_document.at(field.clone()), message, help);
        }
    }
    if let Some(runner) = &spec.environment.spec.runner {
        settings(spec, runner, report);
    }
    for field in ["spec.runner.databaseLease", "spec.openBao.databaseMount"] {
        if asked.is_empty() && spec.environment_document.has(field) {
            report.add(
                Code::NoEffect,
                spec.environment_document.at(field),
                "no database login is `Dynamic`",
                "remove it",
            );
        }
    }
}

/// Why `Dynamic` cannot be had for one service, or for all that use the shared database.
fn obstacle(spec: &Spec, service: Option<&str>) -> Option<(&'static str, &'static str)> {
    let shared = &spec.plane.spec.infrastructure.database;
    let is_dedicated = service.and_then(|key| spec.dedicated(key)).is_some_and(|it| it.database.is_some());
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
    // Half of it must be enough for a rollout, and OpenBao's own limit is 768h.
    if duration::parse(&runner.database_lease).is_ok_and(|lease| !(120..=720 * 3600).contains(&lease.as_secs())) {
        report.add(Code::InvalidValue, at("databaseLease"), "the lease is too short or too long", "use `2m` to `720h`");
    }
    if let Some((key, _)) = spec.plane.spec.services.iter().find(|(_, service)| service.cluster().is_some()) {
        let message = format!("the runner has rights only in the plane's cluster, and {key} runs in another");
        report.add(Code::Conflict, at(""), message, "remove the runner; Flux alone upgrades such a plane");
    }
}
