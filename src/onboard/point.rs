//! A touch point is one thing that a service needs before it is onboarded.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// The questions that come before the five layers.
    Profile,
    Image,
    Workload,
    Tests,
    Integration,
    Docs,
}

pub struct Point {
    pub layer: Layer,
    /// The title of the pull request that closes this point. Points with the same title are closed together.
    pub pull_request: String,
    /// What is true once the point is done.
    pub goal: String,
    /// The file to edit, with a line number if one is known.
    pub place: String,
    /// What is left to do. This is absent once the point is done.
    pub todo: Option<String>,
}

/// The layer and the title of a pull request, which closes one or more points.
pub struct PullRequest(pub Layer, pub String);

impl PullRequest {
    pub fn point(&self, goal: impl Into<String>, place: String, todo: Option<String>) -> Point {
        Point { layer: self.0, pull_request: self.1.clone(), goal: goal.into(), place, todo }
    }
}

impl Layer {
    pub const ALL: [Self; 6] = [Self::Profile, Self::Image, Self::Workload, Self::Tests, Self::Integration, Self::Docs];

    pub fn title(self) -> &'static str {
        match self {
            Self::Profile => "Profile",
            Self::Image => "Image",
            Self::Workload => "Workload",
            Self::Tests => "Tests",
            Self::Integration => "ControlPlane integration",
            Self::Docs => "Docs",
        }
    }
}

/// Returns `todo` while the point is open, and `None` once it is done.
pub fn todo_unless(is_done: bool, todo: impl Into<String>) -> Option<String> {
    (!is_done).then(|| todo.into())
}

pub fn checklist(points: &[Point]) -> String {
    let line = |Point { goal, place, todo, .. }: &Point| match todo {
        None => format!("  [DONE] {goal}\n"),
        Some(todo) => format!("  [TODO] {goal}\n         {place}: {todo}\n"),
    };
    let layer =
        |points: &[Point]| format!("{}\n{}", points[0].layer.title(), points.iter().map(line).collect::<String>());
    points.chunk_by(|one, next| one.layer == next.layer).map(layer).collect()
}
