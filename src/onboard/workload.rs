//! The second layer: the workloads, the schema commands and the maintenance tasks.
//!
//! These checks read the descriptor before its expressions are evaluated, so they work before the service renders.

use super::Candidate;
use super::point::{Layer, Point, PullRequest, todo_unless};
use crate::model::descriptor::MAIN;
use crate::syntax::yaml::{Entry, Node};

pub fn points(candidate: &Candidate) -> Vec<Point> {
    let (folder, main) = (candidate.folder, || candidate.path(MAIN));
    let has_entries =
        |field| folder.written(field).is_some_and(|node| !node.entries().is_empty() || !node.items().is_empty());
    let pull_request = PullRequest(Layer::Workload, "Describe what runs".to_owned());
    let mut points = Vec::new();
    // A service with a document of its own needs no workload, because it may only hold data for another service.
    if folder.header.document.is_none() {
        let todo = todo_unless(has_entries("workloads"), "add `workloads`, with an `api` if users reach it");
        points.push(pull_request.point("it has a workload", main(), todo));
    }
    if has_entries("databases") {
        let has_schema = folder.written("schema").is_some();
        let todo = todo_unless(has_schema, "add `schema`, with the commands that install and upgrade it");
        points.push(pull_request.point("its database has schema commands", main(), todo));
    }

    let reason = folder.written("maintenance.none").and_then(Node::text);
    let has_reason = reason.is_some_and(|reason| !reason.trim().is_empty());
    let todo = "add `maintenance`, with `tasks`, or with `none` and the reason";
    let pull_request = PullRequest(Layer::Workload, "Decide the recurring maintenance".to_owned());
    points.push(pull_request.point(
        "maintenance is decided",
        main(),
        todo_unless(has_reason || has_entries("maintenance.tasks"), todo),
    ));
    points.extend(folder.written("maintenance.tasks").into_iter().flat_map(Node::entries).map(task));
    points
}

fn task(Entry { key, key_span, value }: &Entry) -> Point {
    // The fields of a computed task are known only after a render, so they are not checked here.
    let is_computed = value.text().is_some() || value.get("extends").is_some();
    let lacks = |word: &&str| !is_computed && value.get(word).is_none_or(Node::is_null);
    let missing: Vec<_> = ["schedule", "deadline", "steps"].into_iter().filter(lacks).collect();
    let todo = todo_unless(missing.is_empty(), format!("add `{}`", missing.join("`, `")));
    let place = format!("{}:{}", key_span.source.path, key_span.position().0);
    let goal = format!("the task `{key}` has a schedule, a deadline and steps");
    PullRequest(Layer::Workload, format!("Run the task `{key}`")).point(goal, place, todo)
}
