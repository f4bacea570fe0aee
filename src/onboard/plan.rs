//! The issue that tracks an onboarding: a phase for each layer, and a checkbox for each pull request.

use super::Candidate;
use super::point::{Layer, Point};
use crate::syntax::scalar::version;

const ORDER: &str = "\
```text
0 ─┬─▶ 1
   └─▶ 2 ─▶ 3 ─▶ 4 ─▶ 5
```";

pub fn plan(candidate: &Candidate, points: &[Point]) -> String {
    let name = candidate.name;
    let open = points.iter().filter(|point| point.todo.is_some()).count();
    let phases: String = Layer::ALL.iter().enumerate().map(|(number, layer)| phase(number, *layer, points)).collect();
    format!(
        "# Meta: Onboard {name}\n\n## Background\n\n\
         All of {name} is one folder, `services/{name}/`. {open} of its {} touch points are open, and\n\
         `forgec service check {name}` passes when none is. Each checkbox is one pull request. \
         Each phase is blocked by\n\
         the one that points to it:\n\n{ORDER}\n{phases}\n## Out of scope\n\n\
         Adding {name} to an environment, and publishing its images.\n\n\
         _Written by `forgec service plan {name}`, forgec {}. Answers may add tasks: run it again after phase 0._\n",
        points.len(),
        version::CURRENT,
    )
}

fn phase(number: usize, layer: Layer, points: &[Point]) -> String {
    let own: Vec<_> = points.iter().filter(|point| point.layer == layer).collect();
    let boxes: String = own.chunk_by(|one, next| one.pull_request == next.pull_request).map(checkbox).collect();
    format!("\n## Phase {number}: {}\n\n{boxes}", layer.title())
}

fn checkbox(points: &[&Point]) -> String {
    let step = |point: &&Point| Some(format!("  - `{}`: {}\n", point.place, point.todo.as_ref()?));
    let mut steps: Vec<_> = points.iter().filter_map(step).collect();
    steps.dedup();
    format!("- [{}] {}\n{}", if steps.is_empty() { "x" } else { " " }, points[0].pull_request, steps.concat())
}
