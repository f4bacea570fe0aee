//! Flux's kustomize-controller, which applies the output.

use serde::Serialize;
use serde_json::Value;

use super::{Operator, custom_spec};
use crate::kubernetes::digest;
use crate::kubernetes::object::{Lifecycle, Object, text};
use crate::kubernetes::references::KeyRef;
use crate::model::SourceRef;

pub const OPERATOR: Operator = Operator::new("kustomize.toolkit.fluxcd.io");

pub const KUSTOMIZATIONS: &str = "kustomizations.kustomize.toolkit.fluxcd.io";
/// Flux gives each object that it applies these labels, which name its Kustomization.
pub const OWNER_NAME: &str = "kustomize.toolkit.fluxcd.io/name";
pub const OWNER_NAMESPACE: &str = "kustomize.toolkit.fluxcd.io/namespace";
/// On each stage, this label holds the namespace of its plane.
pub const PLANE_LABEL: &str = "forgec.dev/plane";

/// A `readyExpr` that holds once the dependency has been applied successfully, at any revision.
const WAS_EVER_READY: &str = "has(dep.status.lastAppliedRevision)";
/// A `readyExpr` that holds once the dependency has succeeded with the spec that it has now. Flux advances
/// `observedGeneration` on success, but also for a Kustomization that is suspended or stalled.
const HAS_APPLIED_ITS_SPEC: &str = "dep.status.observedGeneration == dep.metadata.generation && !has(dep.spec.suspend) \
    && !dep.status.conditions.exists(c, c.type == 'Stalled')";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Kustomization<'a> {
    pub path: String,
    pub source_ref: &'a SourceRef,
    pub depends_on: Option<Vec<Dependency>>,
    pub kube_config: Option<KubeConfig<'a>>,
    pub suspend: Option<bool>,
    pub prune: bool,
    pub wait: bool,
    pub health_checks: Option<Vec<HealthCheck<'a>>>,
    pub health_check_exprs: Option<Vec<HealthExpression<'a>>>,
    pub interval: &'a str,
    pub retry_interval: &'a str,
    pub timeout: &'a str,
}
custom_spec!(Kustomization<'_>, "kustomize.toolkit.fluxcd.io/v1", "Kustomization");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    name: String,
    ready_expr: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KubeConfig<'a> {
    pub secret_ref: KeyRef<'a>,
}

/// An object that a Kustomization waits for, although it does not apply it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthCheck<'a> {
    api_version: &'a str,
    kind: &'a str,
    name: &'a str,
    namespace: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthExpression<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    #[serde(flatten)]
    pub health: Health,
}

/// Two CEL expressions. Without them, Flux takes a custom resource that has no status for healthy, and it reads no
/// condition other than `Ready`.
#[derive(Serialize)]
pub struct Health {
    pub current: String,
    pub failed: Option<String>,
}

impl Dependency {
    pub fn on_every_commit(name: String) -> Self {
        Self { name, ready_expr: None }
    }

    pub fn the_first_time(name: String) -> Self {
        Self { name, ready_expr: Some(WAS_EVER_READY) }
    }

    /// [`wait_for_fingerprint`] completes this dependency.
    pub fn on_contents(name: String) -> Self {
        Self { name, ready_expr: Some(HAS_APPLIED_ITS_SPEC) }
    }
}

pub fn waits_for_contents(dependency: &Value) -> bool {
    text(&dependency["readyExpr"]).ends_with(HAS_APPLIED_ITS_SPEC)
}

/// Makes an entry of `dependsOn` wait for a stage with this fingerprint. Without one, it waits on every commit.
pub fn wait_for_fingerprint(dependency: &mut Value, fingerprint: Option<&str>) {
    if let Some(fingerprint) = fingerprint {
        dependency["readyExpr"] = format!("dep.spec.path.endsWith('.{fingerprint}') && {HAS_APPLIED_ITS_SPEC}").into();
    } else if let Some(fields) = dependency.as_object_mut() {
        fields.remove("readyExpr");
    }
}

pub fn with_fingerprint(path: &str, fingerprint: &str) -> String {
    format!("{path}.{fingerprint}")
}

/// The folder that holds the objects of the stage with this path.
pub fn without_fingerprint(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((folder, suffix)) if digest::is_short(suffix) => folder,
        _ => path,
    }
}

/// Takes the fingerprints out of a Kustomization's spec.
pub fn remove_fingerprints(spec: &mut Value) {
    if let Some(Value::String(path)) = spec.get_mut("path") {
        path.truncate(without_fingerprint(path).len());
    }
    for dependency in spec.get_mut("dependsOn").and_then(Value::as_array_mut).into_iter().flatten() {
        if waits_for_contents(dependency) {
            dependency["readyExpr"] = HAS_APPLIED_ITS_SPEC.into();
        }
    }
}

impl<'a> HealthCheck<'a> {
    pub fn of(object: &'a Object) -> Self {
        Self {
            api_version: object.api_version(),
            kind: object.kind(),
            name: object.name(),
            namespace: object.namespace(),
        }
    }
}

impl Health {
    /// The object is healthy when `current` holds, and Flux waits until it does.
    pub fn when(current: String) -> Self {
        Self { current, failed: None }
    }

    pub fn when_ready() -> Self {
        Self::when(condition_is_true("Ready"))
    }
}

/// CEL for "some condition `c` passes `test`".
pub fn has_condition(test: &str) -> String {
    format!("status.conditions.exists(c, {test})")
}

pub fn condition_is_true(condition: &str) -> String {
    has_condition(&format!("c.type == '{condition}' && c.status == 'True'"))
}

/// Adds the annotations that tell Flux how to treat the object.
pub fn annotate(object: &mut Object) {
    // Any object may hold a user's text or a script, and a patch can turn on Flux's `${VAR}` substitution.
    object.annotate(&policy_annotation("substitute"), "disabled");
    for (key, value) in lifecycle_annotations(object.lifecycle) {
        object.annotate(&key, value);
    }
}

/// The annotations that keep Flux from destroying an object's data.
pub fn lifecycle_annotations(lifecycle: Lifecycle) -> Vec<(String, &'static str)> {
    let never_prune = (policy_annotation("prune"), "disabled");
    match lifecycle {
        Lifecycle::Kept => vec![never_prune],
        Lifecycle::Placeholder => vec![never_prune, (policy_annotation("ssa"), "IfNotPresent")],
        Lifecycle::Ordinary | Lifecycle::Mounted | Lifecycle::Immutable => Vec::new(),
    }
}

/// The key of the annotation for one of Flux's policies, such as `prune` or `force`.
pub fn policy_annotation(name: &str) -> String {
    format!("{}/{name}", OPERATOR.group)
}

/// The object's value for one of those policies, in lower case.
pub fn policy(object: &Object, name: &str) -> String {
    text(&object.body["metadata"]["annotations"][policy_annotation(name)]).to_lowercase()
}
