//! Predicts which Jobs and unscheduled Backups run. Each of them runs once, when it is created.

use super::cause;
use crate::compiler::handover;
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::pair::Pair;
use crate::diff::words::{code, listed};
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::platform::mariadb;

pub fn effect(sides: &Sides, pair: &Pair) -> Option<Effect> {
    let new = pair.created()?;
    let reason = match (new.group_version().0, new.kind()) {
        ("batch", "Job") if new.body["spec"]["suspend"] == true => return None,
        // The runner starts a contract Job only for an upgrade.
        ("batch", "Job") if is_runners_contract(new) && cause::release(pair).is_none() => return None,
        ("batch", "Job") if pair.before().is_none() => "runs, since it is new".to_owned(),
        ("batch", "Job") => format!("runs again: {}", cause::release(pair).unwrap_or_else(|| causes(sides, pair))),
        (_, "Backup") if mariadb::OPERATOR.owns(new) && new.body["spec"].get("schedule").is_none() => {
            "dumps the service's databases, and its schema Job waits for that".to_owned()
        }
        _ => return None,
    };
    Some(Effect::new(Kind::Job, Subject::of_pair(pair), reason))
}

fn is_runners_contract(job: &Object) -> bool {
    matches!(job.unit, Unit::Service(_, Stage::Finish)) && handover::is_for_runner(job)
}

/// The effect for the rollout already lists the changed options, so here the ConfigMap's name is enough.
fn causes(sides: &Sides, pair: &Pair) -> String {
    let config_maps = cause::config_maps(sides, pair).into_iter().filter_map(Pair::after);
    let changed = config_maps.map(|config_map| format!("{} changes", code(&config_map.stem)));
    let causes = listed(changed.chain(cause::fields(pair, "spec")), 3);
    if causes.is_empty() { "it has a new name".to_owned() } else { causes }
}
