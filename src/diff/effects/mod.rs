//! What Flux, Kubernetes and the schema Jobs do with a change. Each file predicts one kind of thing.

mod access;
mod blocked;
mod cause;
mod job;
mod manual;
mod removal;
mod restore;
mod upgrade;
mod workload;

pub use access::widens;

use super::Sides;
use super::effect::Effect;
use super::pair::Pair;
use crate::kubernetes::object::Unit;
use crate::platform::flux;

pub fn all(sides: &Sides) -> Vec<Effect> {
    let mut effects = Vec::new();
    let is_same = |pair: &Pair| matches!(pair, Pair::Same(_));
    let stages_change =
        sides.pairs.iter().any(|it| !is_same(it) && it.before().is_some_and(|it| it.unit == Unit::Flux));
    // Most objects are the same. Something happens to those only through their Kustomization, autoscaler or Secrets.
    let matters = |pair: &&Pair| stages_change || !is_same(pair) || pair.after().is_some_and(workload::is_workload);
    for pair in sides.pairs.iter().filter(matters) {
        let blocked = blocked::effect(sides, pair);
        if blocked.is_none() && is_applied(pair) {
            effects.extend(workload::effects(sides, pair));
            effects.extend(job::effect(sides, pair));
            effects.extend(restore::effects(sides, pair));
            effects.extend(removal::recreated(sides, pair));
        }
        effects.extend(blocked);
        effects.extend(removal::removed(sides, pair));
    }
    effects.extend(upgrade::effects(sides));
    effects.extend(manual::effects(sides));
    effects.sort_by_key(|effect| effect.kind);
    effects
}

/// Whether Flux writes the new state of the object to the cluster.
fn is_applied(pair: &Pair) -> bool {
    pair.after().is_some_and(|new| match flux::policy(new, "ssa").as_str() {
        "ignore" => false,
        "ifnotpresent" => pair.created().is_some(),
        _ => flux::policy(new, "reconcile") != "disabled",
    })
}
