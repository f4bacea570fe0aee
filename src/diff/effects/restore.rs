//! Predicts which data a restore replaces, and so what is lost.

use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::pair::Pair;
use crate::diff::words::code;
use crate::kubernetes::object::{Object, Unit, items, text};
use crate::model::scripts::{SchemaCommand, variables};

pub fn effects(sides: &Sides, pair: &Pair) -> Vec<Effect> {
    let Some(job) = pair.created() else { return Vec::new() };
    let id = restore_id(job);
    if id.is_none() || id == pair.before().and_then(restore_id) {
        return Vec::new();
    }
    let Unit::Service(service, _) = &job.unit else { return Vec::new() };
    let command = SchemaCommand::of(job).unwrap_or_default();
    let reason = match &command.restore {
        Some(dump) => format!(
            "RESTORE: the schemas of {service} are replaced with {}. ALL THAT WAS WRITTEN SINCE IS LOST, except in the \
             dump that is taken first. The service is down meanwhile",
            describe_backup("dump", dump),
        ),
        None => {
            let source = items(&job.body["spec"]["template"]["spec"]["initContainers"])
                .iter()
                .find_map(|container| items(&container["command"]).last());
            format!(
                "RESTORE: what {service} keeps outside the database is loaded from {}. What was written since may \
                 be lost",
                describe_backup("archive", source.map_or("", text)),
            )
        }
    };
    let loss = Effect::new(Kind::Delete, Subject::named(format!("Data/{}/{service}", job.namespace())), reason);
    let stopped = sides.new.of_kind("Deployment").filter(|deployment| {
        deployment.namespace() == job.namespace() && command.stop.iter().any(|name| name == deployment.name())
    });
    let restarts = stopped.map(|deployment| {
        Effect::new(Kind::Rollout, Subject::of(deployment), "stops for the restore, and starts again")
    });
    // A Deployment that does not exist yet has nothing to stop.
    [loss].into_iter().chain(restarts.map(|effect| Effect { conditional: true, ..effect })).collect()
}

/// Identifies the restore that a Job carries out, if there is one.
fn restore_id(job: &Object) -> Option<String> {
    let mut environment = job.containers().flat_map(|container| items(&container["env"]));
    let of_archive =
        environment.find(|variable| variable["name"] == variables::RESTORE).map(|variable| text(&variable["value"]));
    SchemaCommand::of(job).and_then(|command| command.restore_id).or(of_archive.map(str::to_owned))
}

fn describe_backup(kind: &str, source: &str) -> String {
    if source.parse::<jiff::Timestamp>().is_ok() { format!("its last {kind} up to {source}") } else { code(source) }
}
