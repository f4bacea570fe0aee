//! Predicts what the schema Jobs do when a service's release changes, or when a held upgrade continues.

use super::workload::Pods;
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::pair::Pair;
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::model::Release;
use crate::model::scripts::{SchemaCommand, SchemaPart};

/// A service's schema Jobs in the new render.
struct SchemaJobs<'a> {
    service: &'a str,
    release: Release,
    sync: SchemaCommand,
    /// This is absent while the upgrade is held.
    contract: Option<(&'a Pair<'a>, SchemaCommand)>,
}

pub fn effects(sides: &Sides) -> Vec<Effect> {
    sides.pairs.iter().filter_map(|pair| of_service(sides, pair)).flatten().collect()
}

/// The effects of a service's schema Jobs, if `pair` is the Job that runs before the rollout.
fn of_service(sides: &Sides, pair: &Pair) -> Option<Vec<Effect>> {
    let job = pair.after()?;
    let Unit::Service(service, _) = &job.unit else { return None };
    let sync = schema_command(job, SchemaPart::BeforeRollout)?;
    let contract = sides.pairs.iter().find_map(|other| {
        let job = other.after().filter(|job| is_in_stage(job, service, Stage::Finish))?;
        Some((other, schema_command(job, SchemaPart::AfterRollout)?))
    });
    let from: Release = match pair.before() {
        Some(old) => SchemaCommand::of(old)?.release.parse().ok()?,
        None => sync.adopt.as_ref()?.parse().ok()?,
    };
    let to = sync.release.parse().ok()?;
    let was_held = pair.before().is_some() && matches!(contract, Some((Pair::Added(_), _)));
    let jobs = SchemaJobs { service, release: to, sync, contract };

    let effect = |reason| Effect::new(Kind::Upgrade, Subject { label: None, ..Subject::of(job) }, reason);
    Some(if from > to && jobs.sync.restore.is_some() {
        vec![effect(format!("{service} goes back, {from} → {to}, with the dump that is restored"))]
    } else if from < to {
        [effect(jobs.describe_upgrade(sides, from))].into_iter().chain(jobs.restarts(sides, "")).collect()
    } else if from > to {
        vec![effect(format!(
            "{service} goes back, {from} → {to}. This aborts an upgrade that has not reached its point of no return. \
             Past that point the Job refuses unless `spec.restore` names a dump"
        ))]
    } else if was_held {
        let mut reason =
            format!("{service} is no longer held: an upgrade to {to} that is waiting now runs its contract");
        if jobs.has_phases() && !jobs.sync.irreversible_rollout {
            reason += ", the point of no return";
        }
        let effects = [effect(reason)].into_iter().chain(jobs.restarts(sides, ", if an upgrade was held"));
        effects.map(|effect| Effect { conditional: true, ..effect }).collect()
    } else {
        Vec::new()
    })
}

impl SchemaJobs<'_> {
    fn has_phases(&self) -> bool {
        !self.sync.expand.is_empty()
    }

    fn describe_upgrade(&self, sides: &Sides, from: Release) -> String {
        let Self { service, release, .. } = self;
        let has_backup = sides.new.of_kind("Backup").any(|backup| is_in_stage(backup, service, Stage::Backup));
        let contracts =
            self.contract.as_ref().is_some_and(|(_, command)| self.has_phases() || !command.contract.is_empty());
        let before = if self.has_phases() { "expand, migrate" } else { "sync" };
        let after = if contracts { ", contract" } else { "" };
        let limit = match (self.has_phases(), contracts) {
            (true, _) if self.sync.irreversible_rollout => "No way back from the rollout on",
            (true, true) => "No way back from contract on",
            (true, false) => "Held before contract, so it can still be aborted",
            (false, _) => "No way back from sync on",
        };
        let backup = if has_backup { "A backup gates it" } else { "NO BACKUP is taken first" };
        format!("{service} {from} → {release}: {before}, roll out{after}. {limit}. {backup}")
    }

    /// The contract Job rolls the Deployments that its command names, so that they drop the old RPC version.
    fn restarts(&self, sides: &Sides, condition: &str) -> Vec<Effect> {
        let Some((pair, command)) = &self.contract else { return Vec::new() };
        let Some(job) = pair.created() else { return Vec::new() };
        let is_rolled = |deployment: &&Object| {
            deployment.namespace() == job.namespace()
                && command.restart.iter().any(|name| name == deployment.name())
                && Pods::of(sides.new, deployment) != Pods::Fixed(0)
        };
        let reason = format!("rolls once more after the contract{condition}, to drop the old RPC version");
        let rolled = sides.new.of_kind("Deployment").filter(is_rolled);
        rolled.map(|deployment| Effect::new(Kind::Rollout, Subject::of(deployment), &reason)).collect()
    }
}

fn schema_command(job: &Object, part: SchemaPart) -> Option<SchemaCommand> {
    SchemaCommand::of(job).filter(|command| command.part == part)
}

fn is_in_stage(object: &Object, service: &str, stage: Stage) -> bool {
    object.unit.service() == Some(service) && object.unit.stage() == Some(stage)
}
