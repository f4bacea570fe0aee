//! Pods that restart, start or stop.

use serde_json::Value;

use super::cause;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::pair::Pair;
use crate::diff::words::{code, count, listed};
use crate::diff::{Sides, Snapshot};
use crate::kubernetes::object::{Object, items, text};
use crate::model::managed;
use crate::platform;

/// What the operators of servers do not put into the pods.
const OUTSIDE_PODS: [&str; 4] = ["spec.replicas", "spec.storage", "spec.persistence", "spec.podDisruptionBudget"];

#[derive(Clone, Copy, PartialEq)]
pub enum Pods {
    Fixed(usize),
    Autoscaled(usize, usize),
    PerNode,
}

pub fn effects(sides: &Sides, pair: &Pair) -> Vec<Effect> {
    let Some(new) = pair.after().filter(|it| is_workload(it)) else { return Vec::new() };
    let pods = Pods::of(sides.new, new);
    let Some(old) = pair.before() else {
        return vec![Effect::new(Kind::Scale, Subject::of(new), format!("is new, and starts {}", pods.words()))];
    };
    let before = Pods::of(sides.old, old);
    let restart = if [before, pods].contains(&Pods::Fixed(0)) {
        None
    } else if new.pod_template().is_some() {
        if old.pod_template() == new.pod_template() { stale(sides, new) } else { Some(rollout(sides, pair, new, pods)) }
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
    let (spec, pods, causes) = (&new.body["spec"], pods.words(), listed(causes, 3));
    let causes = if causes.is_empty() { "its pod template changes".to_owned() } else { causes };
    let (kind, what) = if spec["updateStrategy"]["type"] == "OnDelete" {
        (Kind::Manual, "keeps its old pods until you delete them, after the merge".to_owned())
    } else if spec["paused"] == true {
        (Kind::Blocked, "keeps its old pods while it is paused".to_owned())
    } else if spec["strategy"]["type"] == "Recreate" {
        (Kind::Rollout, format!("is down while it replaces {pods}"))
    } else {
        (Kind::Rollout, format!("rolls {pods}"))
    };
    Effect::new(kind, Subject::of(new), format!("{what}: {causes}"))
}

/// A Secret keeps its name when its recipe changes, so only the runner restarts the pods that have it in a variable.
fn stale(sides: &Sides, workload: &Object) -> Option<Effect> {
    let is_read = |name: &Value| {
        let variables = workload.containers().flat_map(|container| items(&container["env"]));
        variables.filter_map(|it| it.pointer("/valueFrom/secretKeyRef/name")).any(|it| it == name)
    };
    let changed = |pair: &Pair| {
        let secret =
            pair.after().filter(|it| it.kind() == "ExternalSecret" && it.namespace() == workload.namespace())?;
        let name = secret.body.pointer("/spec/target/name").unwrap_or(&secret.body["metadata"]["name"]);
        let recipe = ["spec.data", "spec.dataFrom", "spec.target.template.data"];
        // Any change makes External Secrets lease a new login.
        let is_leased = secret.body["spec"]["dataFrom"][0]["sourceRef"]["generatorRef"]["kind"] == "VaultDynamicSecret";
        let is_new = is_leased || pair.fields().iter().any(|change| recipe.iter().any(|path| change.is_in(path)));
        (is_new && is_read(name)).then(|| code(text(name)))
    };
    let secrets = Some(listed(sides.pairs.iter().filter(|it| !it.fields().is_empty()).filter_map(changed), 3))
        .filter(|it| !it.is_empty())?;
    if workload.has_annotation(managed::RELEASE) {
        let reason = format!("is rolled by the runner, if the content of {secrets} changes");
        return Some(Effect { conditional: true, ..Effect::new(Kind::Rollout, Subject::of(workload), reason) });
    }
    let reason = format!("keeps the old content of {secrets} until you delete its pods, after the merge");
    Some(Effect::new(Kind::Manual, Subject::of(workload), reason))
}

fn server_restart(pair: &Pair, new: &Object, pods: Pods) -> Option<Effect> {
    let inside = pair.fields().iter().filter(|it| it.is_in("spec") && !OUTSIDE_PODS.iter().any(|path| it.is_in(path)));
    let causes = Some(listed(cause::phrases(&inside.collect::<Vec<_>>()), 3)).filter(|it| !it.is_empty())?;
    let reason = format!("may have {} restarted by its operator: {causes}", pods.words());
    Some(Effect { conditional: true, ..Effect::new(Kind::Rollout, Subject::of(new), reason) })
}

fn scale(before: Pods, after: Pods) -> Option<String> {
    Some(match (before, after) {
        _ if before == after => return None,
        (Pods::Fixed(from), Pods::Fixed(_)) => format!("scales from {from} to {}", after.words()),
        // Flux gives up `replicas`, and Kubernetes fills in its default.
        (Pods::Fixed(from @ 2..), Pods::Autoscaled(..)) => {
            format!(
                "drops from {from} pods to 1 as autoscaling is turned on, until the autoscaler sets {}",
                after.words()
            )
        }
        (Pods::Autoscaled(..), Pods::Fixed(_)) => format!("is no longer autoscaled, and goes to {}", after.words()),
        _ => format!("is autoscaled to {}, from {}", after.words(), before.words()),
    })
}

impl Pods {
    pub fn of(snapshot: &Snapshot, workload: &Object) -> Self {
        let number = |value: &Value| value.as_u64().and_then(|it| it.try_into().ok()).unwrap_or(1);
        let autoscaler = snapshot.of_kind("HorizontalPodAutoscaler").find(|it| {
            let target = &it.body["spec"]["scaleTargetRef"];
            it.namespace() == workload.namespace()
                && target["kind"] == workload.kind()
                && target["name"] == workload.name()
        });
        match autoscaler.map(|it| &it.body["spec"]) {
            _ if workload.kind() == "DaemonSet" => Self::PerNode,
            Some(spec) => Self::Autoscaled(number(&spec["minReplicas"]), number(&spec["maxReplicas"])),
            None => Self::Fixed(number(&workload.body["spec"]["replicas"])),
        }
    }

    pub fn words(self) -> String {
        match self {
            Self::Fixed(number) => count(number, "pod"),
            Self::Autoscaled(least, most) => format!("{least} to {most} pods"),
            Self::PerNode => "a pod on each of its nodes".to_owned(),
        }
    }
}
