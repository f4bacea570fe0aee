//! Predicts what Flux, Kubernetes and the schema Jobs do with a change. Each file predicts one kind of effect.

mod access;
mod blocked;
mod cause;
mod job;
mod manual;
mod moves;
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
    let was_kustomization = |pair: &Pair| pair.before().is_some_and(|old| old.unit == Unit::Flux);
    let stages_change = sides.pairs.iter().any(|pair| !is_same(pair) && was_kustomization(pair));
    // Most objects are unchanged. They can be affected only through their Kustomization, autoscaler or Secrets.
    let may_have_effects =
        |pair: &&Pair| stages_change || !is_same(pair) || pair.after().is_some_and(workload::is_workload);
    for pair in sides.pairs.iter().filter(may_have_effects) {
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
    effects.extend(moves::effects(sides));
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
