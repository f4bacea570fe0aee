//! A rendered environment, read back.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Run, yaml};

pub struct Output {
    pub run: Run,
    pub files: BTreeMap<String, String>,
    /// The Kubernetes objects, by their file.
    pub objects: BTreeMap<String, Value>,
}

impl Output {
    pub fn new(run: Run, files: BTreeMap<String, String>) -> Self {
        let manifests =
            files.iter().filter(|(path, _)| path.ends_with(".yaml") && !path.ends_with("/kustomization.yaml"));
        let objects = manifests.map(|(path, text)| (path.clone(), yaml(text))).collect();
        Self { run, files, objects }
    }

    pub fn has(&self, kind: &str) -> bool {
        self.objects.values().any(|object| object["kind"] == kind)
    }

    /// The objects of `kind`. There must be one, so that a loop over them cannot pass by doing nothing.
    #[track_caller]
    pub fn all(&self, kind: &str) -> Vec<&Value> {
        assert!(self.has(kind), "no {kind} was rendered");
        self.objects.values().filter(|object| object["kind"] == kind).collect()
    }

    /// The object whose name, apart from a hash, is `stem`.
    #[track_caller]
    pub fn get(&self, kind: &str, stem: &str) -> &Value {
        &self.objects[self.path(kind, stem)]
    }

    #[track_caller]
    pub fn path(&self, kind: &str, stem: &str) -> &str {
        let file = format!("/{}-{stem}.yaml", kind.to_lowercase());
        // K-ORC has a kind that is called Service too, in a folder that sorts before `serve`.
        let found = self.objects.keys().rfind(|path| path.ends_with(&file));
        found.unwrap_or_else(|| panic!("there is no {kind} {stem}"))
    }

    /// The first container of a service's Deployment.
    pub fn container(&self, service: &str) -> &Value {
        &pod_template(self.get("Deployment", &format!("cloud-{service}")))["spec"]["containers"][0]
    }

    /// A service's config files, one after the other.
    pub fn config(&self, service: &str) -> String {
        let files = self.get("ConfigMap", &format!("cloud-{service}-config"))["data"].as_object().unwrap();
        files.iter().map(|(file, content)| format!("==> {file} <==\n{}\n", text(content))).collect()
    }

    /// The value of an option in a service's INI files.
    pub fn option(&self, service: &str, section: &str, option: &str) -> Option<String> {
        let (config, header) = (self.config(service), format!("[{section}]"));
        let mut lines = config.lines().skip_while(|line| *line != header).take_while(|line| !line.is_empty());
        lines.find_map(|line| Some(line.strip_prefix(option)?.strip_prefix(" =")?.trim_start().to_owned()))
    }

    /// The paths of the files that differ, or that only one side has.
    pub fn changed(&self, other: &Self) -> Vec<String> {
        let paths: BTreeSet<_> = self.files.keys().chain(other.files.keys()).collect();
        paths.into_iter().filter(|path| self.files.get(*path) != other.files.get(*path)).cloned().collect()
    }

    /// The template of each object that runs pods, by the object's file.
    pub fn pod_templates(&self) -> BTreeMap<&str, &Value> {
        let templates = self.objects.iter().map(|(path, object)| (path.as_str(), pod_template(object)));
        let templates: BTreeMap<_, _> =
            templates.filter(|(_, template)| template["spec"]["containers"].is_array()).collect();
        assert!(!templates.is_empty());
        templates
    }
}

pub fn pod_template(object: &Value) -> &Value {
    &object["spec"].get("jobTemplate").unwrap_or(object)["spec"]["template"]
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// The items of a list, which may be absent.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
