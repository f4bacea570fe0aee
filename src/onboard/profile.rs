//! The files that a new service starts with, and the questions in them that are still open.

use super::Candidate;
use super::point::{Layer, Point, PullRequest};
use crate::model::Release;
use crate::model::descriptor::{FIELDS, MAIN};
use crate::syntax::diagnostic::Report;

const FILES: [(&str, &str); 3] = [
    (MAIN, include_str!("profile/service.yaml")),
    (FIELDS, include_str!("profile/fields.yaml")),
    (super::example::FILE, include_str!("profile/example.yaml")),
];

pub fn starter_files(name: &str) -> Vec<(String, String)> {
    let fill = |text: &str| {
        let (floor, next) = (Release::OLDEST_SUPPORTED.to_string(), Release::OLDEST_SUPPORTED.next().to_string());
        text.replace("@NAME@", name)
            .replace("@MODULE@", &name.replace('-', "_"))
            .replace("@OLDEST_SUPPORTED@", &floor)
            .replace("@NEXT@", &next)
    };
    FILES.iter().map(|(file, text)| (format!("services/{name}/{file}"), fill(text))).collect()
}

/// Returns a touch point for each open question. A question is a comment that starts with `TODO(topic):`.
pub fn points(candidate: &Candidate) -> Vec<Point> {
    let pull_request = PullRequest(Layer::Profile, "Answer the profile's questions".to_owned());
    let mut points = Vec::new();
    for source in FILES.iter().filter_map(|(file, _)| candidate.source(file, &mut Report::default())) {
        for (line, number) in source.text.lines().zip(1..) {
            let Some((topic, question)) = line.split_once("# TODO(").and_then(|(_, rest)| rest.split_once("):")) else {
                continue;
            };
            let place = format!("{}:{number}", source.path);
            points.push(pull_request.point(format!("decided: {topic}"), place, Some(question.trim().to_owned())));
        }
    }
    if points.is_empty() {
        points.push(pull_request.point("no question is open", candidate.path(MAIN), None));
    }
    points
}
