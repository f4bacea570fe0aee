//! A rendered Kubernetes object, and where in the Flux graph it belongs.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Object {
    pub body: Value,
    pub unit: Unit,
    pub lifecycle: Lifecycle,
    /// The name without its hash suffix. The object's file is named after it, so that a new hash shows in a diff as a
    /// modified file and not as a new one.
    pub stem: String,
}

/// A folder of the output, which one Flux Kustomization applies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    /// The part of the platform with this name.
    Platform(String),
    /// The infrastructure that all services of the plane depend on.
    Infra,
    /// The infrastructure on the target cluster with this name.
    RemoteInfra(String),
    Service(String, Stage),
    /// The Kustomizations themselves.
    Flux,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Base,
    Backing,
    Backup,
    Migrate,
    Serve,
    // This stage has no objects. It waits for the runner's contract Job.
    #[schemars(skip)]
    Contract,
    Finish,
    Identity,
    Resources,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lifecycle {
    // The object is created, updated and deleted to match git.
    #[default]
    Ordinary,
    // The object stores or protects data, so it stays in the cluster when it is removed from git.
    Kept,
    // The object is created once and then kept. Something in the cluster fills in its content.
    Placeholder,
    // A ConfigMap with a hash of its content in its name. It exists from before the first stage until after the last.
    #[serde(skip)]
    Mounted,
    // A Job or a Backup. Its spec cannot be changed, so it has a hash of its content in its name.
    #[serde(skip)]
    Immutable,
}

impl Stage {
    /// Whether the stage holds K-ORC's objects, which need the administrator's login.
    pub fn is_for_korc(self) -> bool {
        matches!(self, Self::Identity | Self::Resources)
    }
}

impl Object {
    pub fn kind(&self) -> &str {
        text(&self.body["kind"])
    }

    pub fn api_version(&self) -> &str {
        text(&self.body["apiVersion"])
    }

    /// The API group, which is empty for the core kinds, and the version.
    pub fn group_version(&self) -> (&str, &str) {
        self.api_version().split_once('/').unwrap_or(("", self.api_version()))
    }

    pub fn name(&self) -> &str {
        text(&self.body["metadata"]["name"])
    }

    /// Empty for a cluster-scoped object.
    pub fn namespace(&self) -> &str {
        text(&self.body["metadata"]["namespace"])
    }

    /// The group, kind, namespace and name, which together identify the object to the API server.
    pub fn identity(&self) -> (&str, &str, &str, &str) {
        (self.group_version().0, self.kind(), self.namespace(), self.name())
    }

    pub fn has_annotation(&self, key: &str) -> bool {
        self.body["metadata"]["annotations"].get(key).is_some()
    }

    pub fn annotate(&mut self, key: &str, value: &str) {
        self.body["metadata"]["annotations"][key] = value.into();
    }

    /// The unit that prunes the object. For a mounted ConfigMap, this is the last stage, which runs after the rollout.
    pub fn last_unit(&self) -> Unit {
        match (&self.unit, self.lifecycle) {
            (Unit::Service(service, _), Lifecycle::Mounted) => Unit::Service(service.clone(), Stage::Finish),
            (unit, _) => unit.clone(),
        }
    }

    /// The template of the pods that the object runs, if it runs any.
    pub fn pod_template(&self) -> Option<&Value> {
        pod_template(&self.body)
    }

    pub fn containers(&self) -> impl Iterator<Item = &Value> {
        let pod = self.pod_template().map_or(&Value::Null, |template| &template["spec"]);
        items(&pod["initContainers"]).iter().chain(items(&pod["containers"]))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.kind(), self.name())
    }
}

impl Unit {
    pub fn infra(cluster: Option<&str>) -> Self {
        cluster.map_or(Self::Infra, |cluster| Self::RemoteInfra(cluster.to_owned()))
    }

    /// The key of the service that the unit belongs to.
    pub fn service(&self) -> Option<&str> {
        if let Self::Service(key, _) = self { Some(key) } else { None }
    }

    pub fn stage(&self) -> Option<Stage> {
        if let Self::Service(_, stage) = self { Some(*stage) } else { None }
    }

    /// The folder below `out/<env>/`.
    pub fn path(&self) -> String {
        match self {
            Self::Platform(part) => format!("platform/{part}"),
            Self::Infra => "infra".to_owned(),
            Self::RemoteInfra(cluster) => format!("infra-{cluster}"),
            Self::Service(service, stage) => [service, "/", stage.name()].concat(),
            Self::Flux => "flux".to_owned(),
        }
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Backing => "backing",
            Self::Backup => "backup",
            Self::Migrate => "migrate",
            Self::Serve => "serve",
            Self::Contract => "contract",
            Self::Finish => "finish",
            Self::Identity => "identity",
            Self::Resources => "resources",
        }
    }
}

/// The JSON pointer at which an object such as a Deployment or a CronJob has the template of its pods.
pub fn pod_template_pointer(body: &Value) -> &'static str {
    if body["spec"].get("jobTemplate").is_some() { "/spec/jobTemplate/spec/template" } else { "/spec/template" }
}

pub fn pod_template(body: &Value) -> Option<&Value> {
    body.pointer(pod_template_pointer(body)).filter(|template| template["spec"].get("containers").is_some())
}

/// The text of a JSON value, or "" if it is not a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a JSON value, or an empty slice if it is not a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Calls `visit` with every key inside `value`, at any depth, and with that key's value.
pub fn walk<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    match value {
        Value::Object(map) => {
            for (key, child) in map {
                visit(key, child);
                walk(child, visit);
            }
        }
        Value::Array(items) => {
            for item in items {
                walk(item, visit);
            }
        }
        _ => {}
    }
}

/// Like [`walk`], but `visit` can change the values.
pub fn walk_mut(value: &mut Value, visit: &mut impl FnMut(&str, &mut Value)) {
    match value {
        Value::Object(map) => {
            for (key, child) in map {
                visit(key, child);
                walk_mut(child, visit);
            }
        }
        Value::Array(items) => {
            for item in items {
                walk_mut(item, visit);
            }
        }
        _ => {}
    }
}
