//! The Flux Kustomizations, which put a service's stages in order.
//!
//! An ordinary `dependsOn` holds for each commit: it blocks hotfixes while its far end is sick, and adds a wait.
//! So only the edges that order an upgrade are ordinary. The others hold the first time only.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::draft::Draft;
use crate::digest;
use crate::managed::{self, HELD, READY, SCHEMA_READY};
use crate::object::{Object, Stage, Unit};
use crate::resolve::Plane;

const FIRST_TIME: &str = "has(dep.status.lastAppliedRevision)";
/// The stages that an upgrade passes through, each of which waits for the one before it on every commit.
const UPGRADE_ORDER: [Stage; 5] = [Stage::Backup, Stage::Migrate, Stage::Serve, Stage::Contract, Stage::Finish];

pub fn kustomizations(plane: &Plane, objects: &[Object]) -> Vec<Object> {
    let mut kinds = BTreeMap::<_, BTreeSet<_>>::new();
    for object in objects {
        kinds.entry(object.unit.clone()).or_default().insert((object.api_version(), object.kind()));
        kinds.entry(object.last_unit()).or_default();
    }
    // This stage applies nothing, and only waits for the resource that an earlier one applied.
    let mut awaited = BTreeMap::new();
    for object in objects.iter().filter(|object| object.kind() == managed::KIND) {
        let Unit::Service(service, Stage::Migrate) = &object.unit else { continue };
        let (unit, api_version) = (Unit::Service(service.clone(), Stage::Contract), object.api_version());
        kinds.insert(unit.clone(), BTreeSet::from([(api_version, object.kind())]));
        let (kind, name, namespace) = (object.kind(), object.name(), object.namespace());
        awaited.insert(unit, [json!({"apiVersion": api_version, "kind": kind, "name": name, "namespace": namespace})]);
    }
    let flux = &plane.settings.flux;
    let root = flux.path.as_ref().map_or_else(|| ".".to_owned(), |path| format!("./{path}"));
    let kustomization = |(unit, kinds_here): (&Unit, &BTreeSet<(&str, &str)>)| {
        let health: Vec<_> =
            kinds_here.iter().filter_map(|(api_version, kind)| health(unit, api_version, kind)).collect();
        let depends_on = depends_on(plane, unit, |unit| kinds.contains_key(unit));
        let spec = json!({
            "path": format!("{root}/out/{}/{}", plane.environment, unit.path()),
            "sourceRef": flux.source_ref,
            "dependsOn": (!depends_on.is_empty()).then_some(depends_on),
            "kubeConfig": cluster(plane, unit).map(|name| json!({"secretRef": {"name": name, "key": "kubeconfig"}})),
            "suspend": plane.suspend.then_some(true),
            "prune": true,
            "wait": !awaited.contains_key(unit),
            "healthChecks": awaited.get(unit),
            "healthCheckExprs": (!health.is_empty()).then_some(health),
            "interval": "10m",
            "retryInterval": "15s",
            // A wait holds one of Flux's few workers. After a timeout the work goes on, and a retry sees it done.
            "timeout": if matches!(unit, Unit::Service(_, Stage::Serve)) { "3m" } else { "1m" },
        });
        let draft = Draft::custom("kustomize.toolkit.fluxcd.io/v1", "Kustomization", &name(plane, unit), spec);
        draft.into_object(Unit::Flux, &flux.namespace, &BTreeMap::from([("forgec.dev/plane", plane.namespace)]))
    };
    kinds.par_iter().map(kustomization).collect()
}

/// The environment's name is no part of this, since renaming a Kustomization deletes what it holds.
fn name(plane: &Plane, unit: &Unit) -> String {
    digest::fit(&format!("{}-{}", plane.namespace, unit.path().replace('/', "-")), 63)
}

/// The target cluster that a unit is applied to. K-ORC's objects stay with the plane.
fn cluster<'a>(plane: &'a Plane, unit: &'a Unit) -> Option<&'a str> {
    match unit {
        Unit::RemoteInfra(cluster) => Some(cluster),
        Unit::Infra | Unit::Flux | Unit::Service(_, Stage::Identity) => None,
        Unit::Service(key, _) => plane.cluster_of(&plane.services.iter().find(|it| it.key() == key)?.namespace),
    }
}

fn depends_on(plane: &Plane, unit: &Unit, exists: impl Fn(&Unit) -> bool) -> Vec<Value> {
    let Unit::Service(service, stage) = unit else { return Vec::new() };
    let own = |stage| Unit::Service(service.clone(), stage);
    let earlier = UPGRADE_ORDER.iter().position(|it| it == stage).map_or(&[][..], |index| &UPGRADE_ORDER[..index]);
    let each_commit = match stage {
        // K-ORC gives up for good on a refused connection.
        Stage::Identity => plane.identity().map(|it| Unit::Service(it.key().to_owned(), Stage::Serve)).filter(&exists),
        _ => earlier.iter().rev().map(|stage| own(*stage)).find(&exists),
    };
    let infra = Some(Unit::infra(cluster(plane, unit))).filter(&exists);
    let first_time = match stage {
        Stage::Serve | Stage::Contract | Stage::Finish if each_commit.is_some() => None,
        Stage::Base => infra,
        _ => Some(own(Stage::Base)).filter(&exists).or(infra),
    };
    // A follower, such as a pool of compute nodes, rolls out after its service and before that service's contract.
    let leader = plane.services.iter().find(|it| it.key() == service).and_then(|it| it.folder.follows());
    let followers = plane.services.iter().filter(|it| it.folder.follows() == Some(service)).map(|it| it.key());
    let across: Vec<_> = match stage {
        Stage::Serve => leader.into_iter().collect(),
        Stage::Finish => followers.collect(),
        _ => Vec::new(),
    };
    let across = across.into_iter().map(|other| Unit::Service(other.to_owned(), Stage::Serve)).filter(&exists);
    let first_time = first_time.map(|unit| json!({"name": name(plane, &unit), "readyExpr": FIRST_TIME}));
    let each_commit = each_commit.into_iter().chain(across).map(|unit| json!({"name": name(plane, &unit)}));
    first_time.into_iter().chain(each_commit).collect()
}

/// Flux takes a custom resource without a status for healthy, and cannot read conditions other than `Ready`.
fn health(unit: &Unit, api_version: &str, kind: &str) -> Option<Value> {
    let has = |test: &str| format!("status.conditions.exists(c, {test})");
    let is = |condition: &str| has(&format!("c.type == '{condition}' && c.status == 'True'"));
    let group = api_version.split('/').next().unwrap_or_default();
    let (current, failed) = match (group, kind) {
        ("external-secrets.io", "ExternalSecret") => {
            let once = "(has(spec.refreshPolicy) && spec.refreshPolicy == 'CreatedOnce')";
            let synced = "status.syncedResourceVersion.startsWith(string(metadata.generation) + '-')";
            (format!("{} && ({once} || {synced})", is("Ready")), None)
        }
        // `Complete` is true after a failed dump as well. While the server is not ready it is false, with the reason
        // `Failed`, and the dump is still to come. A scheduled Backup never completes, and is not waited for.
        ("k8s.mariadb.com", "Backup") => {
            let ended = |reason| has(&format!("c.type == 'Complete' && c.status == 'True' && c.reason == '{reason}'"));
            matches!(unit, Unit::Service(_, Stage::Backup)).then(|| (ended("JobComplete"), Some(ended("JobFailed"))))?
        }
        ("cert-manager.io" | "external-secrets.io" | "k8s.mariadb.com", _) => (is("Ready"), None),
        (managed::GROUP, _) => {
            let seen = |test: String| format!("status.observedGeneration == metadata.generation && {test}");
            let says = |name, test: &str| seen(has(&format!("c.type == '{name}' && {test}")));
            match unit {
                Unit::Service(_, Stage::Migrate) => {
                    (seen(is(SCHEMA_READY)), Some(says(SCHEMA_READY, "c.status == 'False'")))
                }
                _ => (says(READY, &format!("(c.status == 'True' || c.reason == '{HELD}')")), None),
            }
        }
        ("rabbitmq.com", _) => (format!("{} && {}", is("AllReplicasReady"), is("ReconcileSuccess")), None),
        ("openbao.org", "OpenBaoCluster") => (is("Available"), None),
        ("openstack.k-orc.cloud", _) => {
            let now = |test: &str| has(&format!("{test} && c.observedGeneration == metadata.generation"));
            let settled = has("c.type == 'Progressing' && c.reason == 'Success'");
            (
                format!("{} && {settled}", now("c.type == 'Available' && c.status == 'True'")),
                Some(now("c.type == 'Progressing' && c.reason in ['InvalidConfiguration', 'UnrecoverableError']")),
            )
        }
        _ => return None,
    };
    let mut entry = json!({"apiVersion": api_version, "kind": kind, "current": current});
    failed.into_iter().for_each(|failed| entry["failed"] = failed.into());
    Some(entry)
}
