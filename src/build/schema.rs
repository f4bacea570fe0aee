//! The two Jobs that install, upgrade and restore a service's schemas. `services/_common/schema.py` is what they run.

use k8s_openapi::api::core::v1::ConfigMap;

use super::draft::{Draft, named, texts};
use super::jobs::{CONTRACT, Run, SYNC, databases, options, script};
use super::pod::{COMPONENT, PodBuilder};
use crate::descriptor::{AccessRule, GeneratedSecret, Pod, PointOfNoReturn, SchemaPlan, SecretKey};
use crate::object::Stage;
use crate::resolve::{Plane, Scale, Service};

const DEADLINE: u32 = 3600;

pub fn drafts(plane: &Plane, service: &Service, plan: &SchemaPlan) -> Vec<Draft> {
    let deadline = service.upgrade.deadline_seconds.unwrap_or(DEADLINE);
    let status = format!("{}-release", service.name);
    let run = |key, part: &str, pod, steps: Vec<String>| {
        let mut command = script("schema.py", service, deadline);
        command.insert(2, part.to_owned());
        command.push(format!("--instance={}", service.name));
        command.extend((service.upgrade.rerun > 0).then(|| format!("--rerun={}", service.upgrade.rerun)));
        command.extend(service.folder.package(service.release).map(|pin| format!("--package={}", pin.package)));
        command.extend(databases(service).chain(steps));
        let Pod { access, .. }: &Pod = pod;
        let mut access = access.clone();
        access.kubernetes.push(AccessRule::core("configmaps", &["get", "patch"], Some(vec![status.clone()])));
        // The script's own time for its commands starts once it has the lease. Before that it may wait as long again,
        // once for the database or for old pods, and once for the lease of a pod that died.
        Run { key, command, deadline: 3 * deadline, pod, access, uses_database: true }
    };
    let phases = plan.phases.as_ref();
    let ends_at_rollout = phases.filter(|phases| phases.point_of_no_return == PointOfNoReturn::Rollout);
    let (restore_options, restore_rights) = restore(service);
    let before = [
        restore_options,
        frozen(service).map(|secret| format!("--key={}={}", secret.name, secret.path)).collect(),
        ends_at_rollout.iter().map(|_| "--irreversible-rollout".to_owned()).collect(),
        service.upgrade.adopt.iter().map(|release| format!("--adopt={release}")).collect(),
        options("sync", &plan.before_rollout),
        options("expand", phases.map_or(&[], |phases| &phases.expand)),
        options("migrate", phases.map_or(&[], |phases| &phases.migrate)),
        options("setup", &plan.setup.steps),
    ];
    let plain = Pod::default();
    let mut sync = run(SYNC, "before-rollout", &plan.setup.pod, before.concat());
    sync.access.kubernetes.extend(restore_rights);
    let workloads = service.descriptor.workloads.iter().filter(|(_, workload)| workload.restart_after_upgrade);
    let restarted: Vec<_> = workloads.map(|(key, _)| service.workload_name(key)).collect();
    let restarts = restarted.iter().map(|name| format!("--restart={name}")).collect();
    let after = [options("contract", phases.map_or(&[], |phases| &phases.contract)), restarts];
    let mut contract = run(CONTRACT, "after-rollout", &plain, after.concat());
    contract.access.kubernetes.push(AccessRule::core("pods", &["list"], None));
    contract.access.kubernetes.extend(deployments(restarted));

    // A pruned Job gets the time to finish its step, since MariaDB cannot roll back DDL.
    let mut drafts = sync.job(plane, service, Stage::Migrate, Some(deadline));
    let held = service.upgrade.hold_before_contract == Some(true);
    let finish = contract.job(plane, service, Stage::Finish, Some(deadline));
    drafts.extend(finish.into_iter().filter(|draft| !held || draft.stage != Stage::Finish));

    let mut status = ConfigMap { metadata: named(&status), ..Default::default() };
    status.metadata.labels = Some(texts([(COMPONENT, "release")]));
    drafts.push(Draft::new(status));
    drafts
}

/// Gives the first Job what its options refer to.
pub fn equip<'a>(mut pod: PodBuilder<'a>, plane: &Plane, service: &Service) -> PodBuilder<'a> {
    for (index, secret) in frozen(service).enumerate() {
        pod.set_secret(&format!("FORGEC_KEY_{index}"), &SecretKey::new(&secret.name, &secret.key));
    }
    if service.restore.as_ref().is_some_and(|restore| restore.dump.is_some()) { pod.bucket(plane) } else { pod }
}

/// The secrets that stored data is encrypted under.
fn frozen<'a>(service: &'a Service) -> impl Iterator<Item = &'a GeneratedSecret> {
    service.descriptor.secrets.iter().filter(|secret| secret.frozen)
}

/// The first Job's options for a restore, and its rights to stop the service's pods meanwhile.
fn restore(service: &Service) -> (Vec<String>, Vec<AccessRule>) {
    let Some((restore, dump)) = service.restore.as_ref().and_then(|restore| Some((restore, restore.dump.as_ref()?)))
    else {
        return Default::default();
    };
    let (mut options, mut stopped) =
        (vec![format!("--restore={dump}"), format!("--restore-id={}", restore.id)], Vec::new());
    for (key, _) in service.descriptor.workloads.iter().filter(|(_, workload)| workload.nodes.is_none()) {
        let name = service.workload_name(key);
        options.push(format!("--stop={name}"));
        // Flux sets the others' replicas again.
        if !matches!(service.workloads[key].size.scale, Scale::Fixed(_)) {
            options.push(format!("--autoscaled={name}"));
        }
        stopped.push(name);
    }
    (options, [AccessRule::core("pods", &["list"], None)].into_iter().chain(deployments(stopped)).collect())
}

fn deployments(names: Vec<String>) -> Option<AccessRule> {
    // A rule without names would hold for all.
    let rule = AccessRule::core("deployments", &["get", "patch"], Some(Some(names).filter(|names| !names.is_empty())?));
    Some(AccessRule { group: "apps".to_owned(), ..rule })
}
