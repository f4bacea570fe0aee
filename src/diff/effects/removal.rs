//! Predicts which objects Flux deletes, and which it leaves in the cluster as orphans.

use super::blocked;
use crate::compiler::handover;
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::pair::Pair;
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::platform::{flux, korc};

pub fn removed(sides: &Sides, pair: &Pair) -> Option<Effect> {
    let old = if let Pair::Removed(old) = pair { old } else { pair.replaced()? };
    if !is_pruned(sides, old) {
        let reason = "stays in the cluster with its data, and Flux no longer manages it";
        return Some(Effect::new(Kind::Orphan, Subject::of(old), reason));
    }
    if let Some(new) = pair.after().filter(|new| handover::is_for_runner(old) != handover::is_for_runner(new)) {
        let successor = if handover::is_for_runner(new) { "the runner" } else { "Flux" };
        let reason = format!(
            "is deleted, since {successor} takes it over. If it still runs, it stops after its current command"
        );
        return Some(Effect { conditional: true, ..Effect::new(Kind::Delete, Subject::of(old), reason) });
    }
    let is_detached = korc::outlives_its_object(&old.body["spec"]);
    let what = match old.kind() {
        "PersistentVolumeClaim" | "Namespace" | "RabbitmqCluster" => "is deleted with its data",
        _ => "is deleted",
    };
    // When a Kustomization's folder is gone, Flux fails and prunes nothing.
    let when = if sides.new.files.is_empty() { " once its stage is deleted" } else { "" };
    let but = if is_detached { ", but its resource stays in OpenStack" } else { "" };
    // An object that has a successor is reported as a change, because nothing is lost.
    pair.after().is_none().then(|| Effect::new(Kind::Delete, Subject::of(old), format!("{what}{when}{but}")))
}

/// The effect for an object that stays in git, but that Flux may delete and create again.
pub fn recreated(sides: &Sides, pair: &Pair) -> Option<Effect> {
    let (old, new) = pair.before().zip(pair.after()).filter(|_| pair.created().is_none())?;
    if let Some(fields) = blocked::immutable_changes(pair) {
        let reason = format!("is deleted and created again, by force: {fields}");
        return Some(Effect::new(Kind::Delete, Subject::of(new), reason));
    }
    let moves = sides.old.owner(old)?.identity() != sides.new.owner(new)?.identity();
    let is_adopted_before_pruning = match (old.last_unit(), new.last_unit()) {
        // Only among these stages does the later one wait until the earlier one has applied the moved object.
        (Unit::Service(from, later), Unit::Service(to, earlier)) => {
            from == to && Stage::Backup <= earlier && earlier < later && later <= Stage::Finish
        }
        _ => false,
    };
    let reason = "moves to another Kustomization, and the old one may delete it before the new one takes it over";
    (moves && !is_adopted_before_pruning && is_pruned(sides, old))
        .then(|| Effect { conditional: true, ..Effect::new(Kind::Delete, Subject::of(new), reason) })
}

/// Flux reads the annotations from the live object, so the annotations of the old render decide.
fn is_pruned(sides: &Sides, old: &Object) -> bool {
    let is_exempt = ["prune", "reconcile"].iter().any(|policy| flux::policy(old, policy) == "disabled")
        || flux::policy(old, "ssa") == "ignore";
    !is_exempt && sides.old.owner(old).is_none_or(|owner| prunes(sides, owner))
}

fn prunes(sides: &Sides, owner: &Object) -> bool {
    let successor =
        sides.new.of_kind(owner.kind()).find(|new| new.unit == owner.unit && new.identity() == owner.identity());
    let spec = &successor.unwrap_or(owner).body["spec"];
    let by_policy = match spec["deletionPolicy"].as_str().filter(|_| successor.is_none()) {
        Some("Orphan") => false,
        Some("Delete" | "WaitForTermination") => true,
        _ => spec["prune"] == true,
    };
    by_policy && spec["suspend"] != true && (successor.is_some() || is_pruned(sides, owner))
}
