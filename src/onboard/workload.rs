//! The second layer: what runs. It is judged as written, so that it has answers before the service renders.

use super::Candidate;
use super::point::{Change, Layer, Point, unless};
use crate::model::descriptor::MAIN;
use crate::syntax::yaml::{Entry, Node};

pub fn points(candidate: &Candidate) -> Vec<Point> {
    let (folder, main) = (candidate.folder, || candidate.path(MAIN));
    let has_entries =
        |field| folder.written(field).is_some_and(|it| !it.entries().is_empty() || !it.items().is_empty());
    let change = Change(Layer::Workload, "Describe what runs".to_owned());
    let mut points = Vec::new();
    // A document may be only data for another service.
    if folder.header.document.is_none() {
        let todo = unless(has_entries("workloads"), "add `workloads`, with an `api` if users reach it");
        points.push(change.point("it has a workload", main(), todo));
    }
    if has_entries("databases") {
        let todo =
            unless(folder.written("schema").is_some(), "add `schema`, with the commands that install and upgrade it");
        points.push(change.point("its database has schema commands", main(), todo));
    }

    let has_reason = folder.written("maintenance.none").and_then(Node::text).is_some_and(|it| !it.trim().is_empty());
    let todo = "add `maintenance`, with `tasks`, or with `none` and the reason";
    let change = Change(Layer::Workload, "Decide the recurring maintenance".to_owned());
    points.push(change.point(
        "maintenance is decided",
        main(),
        unless(has_reason || has_entries("maintenance.tasks"), todo),
    ));
    points.extend(folder.written("maintenance.tasks").into_iter().flat_map(Node::entries).map(task));
    points
}

fn task(Entry { key, key_span, value }: &Entry) -> Point {
    // The render shows what a computed task has.
    let is_computed = value.text().is_some() || value.get("extends").is_some();
    let lacks = |word: &&str| !is_computed && value.get(word).is_none_or(Node::is_null);
    let missing: Vec<_> = ["schedule", "deadline", "steps"].into_iter().filter(lacks).collect();
    let todo = unless(missing.is_empty(), format!("add `{}`", missing.join("`, `")));
    let place = format!("{}:{}", key_span.source.path, key_span.position().0);
    let goal = format!("the task `{key}` has a schedule, a deadline and steps");
    Change(Layer::Workload, format!("Run the task `{key}`")).point(goal, place, todo)
}
