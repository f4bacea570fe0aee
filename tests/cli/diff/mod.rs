//! `forgec diff`.

mod comment;
mod effects;
mod repository;
mod snapshots;

use serde_json::Value;

use crate::support::{Project, SMALL, items, text, yaml};

const GLANCE: &str = "services: {glance: {backends: [{name: main, type: S3, isDefault: true,
    s3: {endpoint: 'https://s3.test', bucket: images, credentialsSecretRef: {name: bucket}}}]}}";

impl Project {
    /// Renders and commits, which makes the present inputs the base.
    fn land(&self) -> &Self {
        self.run(&["render"]).exits(0);
        self.commit()
    }

    #[track_caller]
    fn diff(&self, arguments: &[&str]) -> String {
        self.run(&[&["diff"], arguments].concat()).exits(0).stdout
    }

    /// The first environment of the JSON form.
    #[track_caller]
    fn prediction(&self) -> Value {
        yaml(&self.diff(&["--format=json"]))["environments"][0].clone()
    }

    /// Each effect of a kind, as its object and its reason.
    #[track_caller]
    fn effects(&self, kind: &str) -> Vec<String> {
        let prediction = self.prediction();
        let effects = items(&prediction["effects"]).iter().filter(|effect| effect["kind"] == kind);
        effects.map(|effect| format!("{} {}", text(&effect["object"]), text(&effect["reason"]))).collect()
    }

    /// Makes these JSON 6902 operations the Environment's only patch.
    fn patch(&self, kind: &str, name: &str, operations: &str) -> &Self {
        self.settings(&format!("patches: [{{target: {{kind: {kind}, name: {name}}}, patch: {operations:?}}}]"))
    }

    /// Writes the environments `region-N`, each with a plane and a namespace of its own name.
    fn regions(&self, number: usize, release: &str, appended: impl Fn(usize) -> String) -> &Self {
        for index in 1..=number {
            let names = format!("name: r{index}\n  namespace: openstack-r{index}");
            let plane = SMALL.replace("name: cloud", &names).replace("2026.1", release);
            let plane = plane.replace("      extraConfig: {}\n", &appended(index));
            self.write(&format!("environments/region-{index}/plane.yaml"), plane);
        }
        self
    }
}

fn landed() -> Project {
    let project = Project::small();
    project.land();
    project
}

#[track_caller]
fn assert_has(lines: &[String], words: &[&str]) {
    assert!(lines.iter().any(|line| words.iter().all(|word| line.contains(word))), "{words:?} are not in {lines:#?}");
}
