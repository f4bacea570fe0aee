//! Predicts which pods restart, start or stop.

use serde_json::Value;

use super::cause;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::fields::FieldChange;
use crate::diff::pair::Pair;
use crate::diff::words::{code, count, listed};
use crate::diff::{Sides, Snapshot};
use crate::kubernetes::object::{Object, items, text};
use crate::model::managed;
use crate::platform;

/// The fields of a server, such as a MariaDB, that its operator does not copy into the pods.
const FIELDS_OUTSIDE_PODS: [&str; 4] =
    ["spec.replicas", "spec.storage", "spec.persistence", "spec.podDisruptionBudget"];
const KEEPS_OLD_PODS: &str = "keeps its old pods until you delete them, after the merge";

#[derive(Clone, Copy, PartialEq)]
pub enum Pods {
    Fixed(usize),
    Autoscaled(usize, usize),
    PerNode,
}

pub fn effects(sides: &Sides, pair: &Pair) -> Vec<Effect> {
    let Some(new) = pair.after().filter(|object| is_workload(object)) else { return Vec::new() };
    let pods = Pods::of(sides.new, new);
    let Some(old) = pair.before() else {
        return vec![Effect::new(Kind::Scale, Subject::of(new), format!("is new, and starts {}", pods.describe()))];
    };
    let before = Pods::of(sides.old, old);
    let restart = if [before, pods].contains(&Pods::Fixed(0)) {
        None
    } else if new.pod_template().is_some() {
        let has_same_template = old.pod_template() == new.pod_template();
        if has_same_template { changed_secrets(sides, new) } else { Some(rollout(sides, pair, new, pods)) }
    } else {
        server_restart(pair, new, pods)
    };
    restart.into_iter().chain(scale(before, pods).map(|why| Effect::new(Kind::Scale, Subject::of(new), why))).collect()
}

pub fn is_workload(object: &Object) -> bool {
    object.group_version().0 == "apps" || platform::Kind::of(object).is_some_and(|kind| kind.is_server)
}

fn rollout(sides: &Sides, pair: &Pair, new: &Object, pods: Pods) -> Effect {
    let causes =
        cause::release(pair).into_iter().chain(cause::options(sides, pair)).chain(cause::fields(pair, "spec.template"));
    let (spec, pods, causes) = (&new.body["spec"], pods.describe(), listed(causes, 3));
    let causes = if causes.is_empty() { "its pod template changes".to_owned() } else { causes };
    let (kind, what) = if updates_on_delete(new) {
        (Kind::Manual, KEEPS_OLD_PODS.to_owned())
    } else if spec["paused"] == true {
        (Kind::Blocked, "keeps its old pods while it is paused".to_owned())
    } else if spec["strategy"]["type"] == "Recreate" {
        (Kind::Rollout, format!("is down while it replaces {pods}"))
    } else {
        (Kind::Rollout, format!("rolls {pods}"))
    };
    Effect::new(kind, Subject::of(new), format!("{what}: {causes}"))
}

fn updates_on_delete(workload: &Object) -> bool {
    workload.body["spec"]["updateStrategy"]["type"] == "OnDelete"
}

/// A Secret keeps its name when its ExternalSecret changes. So pods that read it in an environment variable keep the
/// old value, unless the runner restarts them.
fn changed_secrets(sides: &Sides, workload: &Object) -> Option<Effect> {
    let changed = sides.pairs.iter().filter_map(|pair| changed_secret_name(pair, workload.namespace()));
    let read = changed.filter(|name| reads_secret(workload, name));
    let secrets = listed(read.map(|name| code(text(name))), 3);
    if secrets.is_empty() {
        return None;
    }
    if workload.has_annotation(managed::RELEASE) {
        let reason = format!("is rolled by the runner, if the content of {secrets} changes");
        return Some(Effect { conditional: true, ..Effect::new(Kind::Rollout, Subject::of(workload), reason) });
    }
    let reason = format!("keeps the old content of {secrets} until you delete its pods, after the merge");
    Some(Effect::new(Kind::Manual, Subject::of(workload), reason))
}

/// The name of the target Secret, if `pair` is an ExternalSecret in `namespace` whose change may alter the content.
fn changed_secret_name<'a>(pair: &Pair<'a>, namespace: &str) -> Option<&'a Value> {
    if pair.fields().is_empty() {
        return None;
    }
    let secret = pair.after().filter(|new| new.kind() == "ExternalSecret" && new.namespace() == namespace)?;
    let name = secret.body.pointer("/spec/target/name").unwrap_or(&secret.body["metadata"]["name"]);
    // For a dynamic secret, any change makes External Secrets lease a new login.
    let is_leased = secret.body["spec"]["dataFrom"][0]["sourceRef"]["generatorRef"]["kind"] == "VaultDynamicSecret";
    let content_fields = ["spec.data", "spec.dataFrom", "spec.target.template.data"];
    let content_changes = pair.fields().iter().any(|change| content_fields.iter().any(|path| change.is_in(path)));
    (is_leased || content_changes).then_some(name)
}

/// Whether an environment variable of the workload comes from the Secret `name`.
fn reads_secret(workload: &Object, name: &Value) -> bool {
    let mut variables = workload.containers().flat_map(|container| items(&container["env"]));
    variables.any(|variable| variable.pointer("/valueFrom/secretKeyRef/name") == Some(name))
}

fn server_restart(pair: &Pair, new: &Object, pods: Pods) -> Option<Effect> {
    let affects_pods =
        |change: &&FieldChange| change.is_in("spec") && !FIELDS_OUTSIDE_PODS.iter().any(|path| change.is_in(path));
    let changes: Vec<_> = pair.fields().iter().filter(affects_pods).collect();
    let causes = listed(cause::phrases(&changes), 3);
    if causes.is_empty() {
        return None;
    }
    if updates_on_delete(new) {
        return Some(Effect::new(Kind::Manual, Subject::of(new), format!("{KEEPS_OLD_PODS}: {causes}")));
    }
    let reason = format!("may have {} restarted by its operator: {causes}", pods.describe());
    Some(Effect { conditional: true, ..Effect::new(Kind::Rollout, Subject::of(new), reason) })
}

fn scale(before: Pods, after: Pods) -> Option<String> {
    Some(match (before, after) {
        _ if before == after => return None,
        (Pods::Fixed(from), Pods::Fixed(_)) => format!("scales from {from} to {}", after.describe()),
        // Flux no longer sets `replicas`, so Kubernetes resets the field to its default of 1.
        (Pods::Fixed(from @ 2..), Pods::Autoscaled(..)) => {
            format!(
                "drops from {from} pods to 1 as autoscaling is turned on, until the autoscaler sets {}",
                after.describe()
            )
        }
        (Pods::Autoscaled(..), Pods::Fixed(_)) => format!("is no longer autoscaled, and goes to {}", after.describe()),
        _ => format!("is autoscaled to {}, from {}", after.describe(), before.describe()),
    })
}

impl Pods {
    pub fn of(snapshot: &Snapshot, workload: &Object) -> Self {
        let number = |value: &Value| value.as_u64().and_then(|number| number.try_into().ok()).unwrap_or(1);
        let autoscaler = snapshot.of_kind("HorizontalPodAutoscaler").find(|autoscaler| {
            let target = &autoscaler.body["spec"]["scaleTargetRef"];
            autoscaler.namespace() == workload.namespace()
                && target["kind"] == workload.kind()
                && target["name"] == workload.name()
        });
        match autoscaler.map(|autoscaler| &autoscaler.body["spec"]) {
            _ if workload.kind() == "DaemonSet" => Self::PerNode,
            Some(spec) => Self::Autoscaled(number(&spec["minReplicas"]), number(&spec["maxReplicas"])),
            None => Self::Fixed(number(&workload.body["spec"]["replicas"])),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Fixed(number) => count(number, "pod"),
            Self::Autoscaled(least, most) => format!("{least} to {most} pods"),
            Self::PerNode => "a pod on each of its nodes".to_owned(),
        }
    }
}
