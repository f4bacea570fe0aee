//! What the schema Jobs will do, read off their command lines as `services/_common/schema.py` reads them.

use super::workload::Pods;
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::pair::Pair;
use crate::object::{Object, Stage, Unit, items, text};
use crate::scalar::Release;

/// A service's schema Jobs in the new render.
struct Schema<'a> {
    service: &'a str,
    sync: &'a Object,
    /// Absent while the upgrade is held.
    contract: Option<&'a Pair<'a>>,
    release: Release,
}

pub fn effects(sides: &Sides) -> Vec<Effect> {
    let syncs = sides.pairs.iter().filter(|pair| pair.after().is_some_and(|job| runs(job, "before-rollout")));
    syncs.filter_map(|pair| of_service(sides, pair)).flatten().collect()
}

fn of_service(sides: &Sides, pair: &Pair) -> Option<Vec<Effect>> {
    let sync = pair.after()?;
    let Unit::Service(service, _) = &sync.unit else { return None };
    let is_contract = |job: &Object| is_in(job, service, Stage::Finish) && runs(job, "after-rollout");
    let contract = sides.pairs.iter().find(|pair| pair.after().is_some_and(is_contract));
    let schema = Schema { service, sync, contract, release: release(sync, "--release=")? };
    let from = pair.before().map_or_else(|| release(sync, "--adopt="), |old| release(old, "--release="))?;
    let was_held = pair.before().is_some() && matches!(contract, Some(Pair::Added(_)));

    let effect = |reason| Effect::new(Kind::Upgrade, Subject { label: None, ..Subject::of(sync) }, reason);
    let to = schema.release;
    Some(if from > to && options(sync, "--restore=").next().is_some() {
        vec![effect(format!("{service} goes back, {from} → {to}, with the dump that is restored"))]
    } else if from < to {
        [effect(schema.upgrade(sides, from))].into_iter().chain(schema.restarts(sides, "")).collect()
    } else if from > to {
        vec![effect(format!(
            "{service} goes back, {from} → {to}. This aborts an upgrade that is short of its point of no return. \
             Past that point the Job refuses unless `spec.restore` names a dump"
        ))]
    } else if was_held {
        let reason = format!("{service} is no longer held: an upgrade to {to} that is waiting now runs its contract");
        let reason = if schema.is_phased() && !schema.ends_at_rollout() {
            format!("{reason}, the point of no return")
        } else {
            reason
        };
        let effects = [effect(reason)].into_iter().chain(schema.restarts(sides, ", if an upgrade was held"));
        effects.map(|effect| Effect { conditional: true, ..effect }).collect()
    } else {
        Vec::new()
    })
}

impl Schema<'_> {
    fn is_phased(&self) -> bool {
        options(self.sync, "--expand=").next().is_some()
    }

    fn ends_at_rollout(&self) -> bool {
        options(self.sync, "--irreversible-rollout").next().is_some()
    }

    fn upgrade(&self, sides: &Sides, from: Release) -> String {
        let Self { service, release, .. } = self;
        let has_backup = sides.new.of_kind("Backup").any(|it| is_in(it, service, Stage::Backup));
        let contract = self.contract.and_then(Pair::after);
        let contracts = contract.is_some_and(|job| self.is_phased() || options(job, "--contract=").next().is_some());
        let before = if self.is_phased() { "expand, migrate" } else { "sync" };
        let after = if contracts { ", contract" } else { "" };
        let limit = match (self.is_phased(), contracts) {
            (true, _) if self.ends_at_rollout() => "No way back from the rollout on",
            (true, true) => "No way back from contract on",
            (true, false) => "Held before contract, so it can still be aborted",
            (false, _) => "No way back from sync on",
        };
        let backup = if has_backup { "A backup gates it" } else { "NO BACKUP is taken first" };
        format!("{service} {from} → {release}: {before}, roll out{after}. {limit}. {backup}")
    }

    /// The contract Job rolls the Deployments that it is told to, so that they drop the old RPC version.
    fn restarts(&self, sides: &Sides, condition: &str) -> Vec<Effect> {
        let Some(contract) = self.contract.and_then(Pair::created) else { return Vec::new() };
        let is_named = |it: &&Object| {
            it.namespace() == contract.namespace() && options(contract, "--restart=").any(|name| name == it.name())
        };
        let running = sides.new.of_kind("Deployment").filter(is_named);
        let running = running.filter(|it| Pods::of(sides.new, it) != Pods::Fixed(0));
        let reason = format!("rolls once more after the contract{condition}, to drop the old RPC version");
        running.map(|it| Effect::new(Kind::Rollout, Subject::of(it), &reason)).collect()
    }
}

fn is_in(object: &Object, service: &str, stage: Stage) -> bool {
    matches!(&object.unit, Unit::Service(owner, own_stage) if owner == service && *own_stage == stage)
}

fn runs(job: &Object, part: &str) -> bool {
    job.kind() == "Job" && options(job, part).any(str::is_empty)
}

fn release(job: &Object, option: &str) -> Option<Release> {
    options(job, option).next()?.parse().ok()
}

/// What follows `prefix` in each word of the Job's command that starts with it.
pub fn options<'a>(job: &'a Object, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    job.containers().flat_map(|it| items(&it["command"])).filter_map(move |word| text(word).strip_prefix(prefix))
}
