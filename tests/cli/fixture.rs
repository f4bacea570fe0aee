//! The specs of `tests/platform/specs`, as projects whose documents a test can change.

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Output, PLANE, Project, SETTINGS, items, repository_file, text, yaml};

/// The first document is the plane. Those that are neither it nor the Environment are in files named after them.
pub fn fixture(name: &str) -> Project {
    let (project, stream) = (Project::small(), repository_file(&format!("tests/platform/specs/{name}.yaml")));
    for (index, document) in serde_yaml::Deserializer::from_str(&stream).enumerate() {
        let document = Value::deserialize(document).unwrap();
        let path = match (index, text(&document["kind"])) {
            (0, _) => PLANE.to_owned(),
            (_, "Environment") => SETTINGS.to_owned(),
            _ => file_of(text(&document["metadata"]["name"])),
        };
        project.write(&path, document.to_string());
    }
    project
}

pub fn file_of(document: &str) -> String {
    format!("environments/test/{document}.yaml")
}

impl Project {
    /// Changes the `spec` of a fixture's document.
    pub fn document(&self, name: &str, change: &str) -> &Self {
        self.edit(&file_of(name), &serde_json::json!({"spec": yaml(change)}))
    }

    /// The fields that `check` reports with this severity.
    pub fn fields(&self, severity: &str) -> Vec<String> {
        let report = yaml(&self.run(&["check", "--format=json"]).stdout);
        let found = items(&report["diagnostics"]).iter().filter(|diagnostic| diagnostic["severity"] == severity);
        found.map(|diagnostic| text(&diagnostic["field"]).to_owned()).collect()
    }
}

impl Output {
    /// The object of this kind and name in `namespace`.
    #[track_caller]
    pub fn within(&self, namespace: &str, kind: &str, name: &str) -> &Value {
        let is_wanted =
            |object: &&Value| object["metadata"]["namespace"] == namespace && object["metadata"]["name"] == name;
        self.all(kind).into_iter().find(is_wanted).unwrap_or_else(|| panic!("{namespace} has no {kind} {name}"))
    }

    /// One file of the ConfigMap `<instance>-config`.
    pub fn file(&self, instance: &str, file: &str) -> &str {
        text(&self.get("ConfigMap", &format!("{instance}-config"))["data"][file])
    }
}

/// Each `(change, field)` alone must make `check` report that field, and no other, with this severity.
#[track_caller]
pub fn reports(severity: &str, project: impl Fn(&str) -> Project, cases: &[(&str, &str)]) {
    let before = project("{}").fields(severity);
    for (change, field) in cases {
        let mut found = project(change).fields(severity);
        found.retain(|reported| !before.contains(reported));
        found.dedup();
        assert_eq!(found, [*field], "{change}");
    }
}

/// Makes projects from `start` with a change to the plane's spec.
pub fn changing(start: impl Fn() -> Project) -> impl Fn(&str) -> Project {
    move |change| {
        let project = start();
        project.spec(change);
        project
    }
}
