//! The Flux Kustomizations, which put a service's stages in order.
//!
//! An ordinary `dependsOn` applies to every commit. It blocks hotfixes while its dependency is unhealthy, and it adds a
//! wait. So the stages up to a rollout wait only for each other's contents, and most others for the first install.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::ObjectBuilder;
use super::needs::SUPPLY_ANNOTATION;
use super::platform::Supply;
use super::runner;
use crate::compiler::resolve::Plane;
use crate::kubernetes::digest;
use crate::kubernetes::kinds::group_of;
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::kubernetes::references::KeyRef;
use crate::model::{Part, managed};
use crate::platform::flux::{Dependency, HealthCheck, HealthExpression, KubeConfig, Kustomization, PLANE_LABEL};
use crate::platform::{Operator, components};

/// The stages that an upgrade passes through. Each waits for the one before it.
const UPGRADE_ORDER: [Stage; 5] = [Stage::Backup, Stage::Migrate, Stage::Serve, Stage::Contract, Stage::Finish];

/// What one Kustomization waits for.
#[derive(Default)]
struct Contents<'a> {
    /// The API versions and kinds of its objects.
    kinds: BTreeSet<(&'a str, &'a str)>,
    /// The `contract` stage applies nothing. It waits for the ManagedService that an earlier stage applied.
    awaited: Option<&'a Object>,
}

pub fn kustomizations(plane: &Plane, objects: &[Object], supply: &Supply) -> Vec<Object> {
    let mut units = BTreeMap::<Unit, Contents>::new();
    for object in objects {
        let kind = (object.api_version(), object.kind());
        units.entry(object.unit.clone()).or_default().kinds.insert(kind);
        units.entry(object.last_unit()).or_default();
        if let Unit::Service(service, Stage::Migrate) = &object.unit
            && object.kind() == managed::KIND
        {
            let contents = Contents { kinds: BTreeSet::from([kind]), awaited: Some(object) };
            units.insert(Unit::Service(service.clone(), Stage::Contract), contents);
        }
    }
    let exists = |unit: &Unit| units.contains_key(unit);
    let build = |(unit, contents): (&Unit, &Contents)| {
        let parts: Vec<_> = match unit {
            Unit::Infra => supply.awaited().collect(),
            Unit::Platform(name) => {
                let before = Part::named(name).map_or(&[][..], components::parts_before).iter().copied();
                before.filter(|part| exists(&Unit::Platform(part.name().to_owned()))).collect()
            }
            _ => Vec::new(),
        };
        let mut awaited = dependencies(plane, unit, &exists);
        awaited.extend(parts.into_iter().map(|part| Dependency::the_first_time(part.stage_name())));
        let mut object = kustomization(plane, unit, contents, awaited);
        if *unit == Unit::Infra && !supply.parts.is_empty() {
            object.annotate(SUPPLY_ANNOTATION, &supply.annotation());
        }
        object
    };
    units.iter().map(build).collect()
}

fn kustomization(plane: &Plane, unit: &Unit, contents: &Contents, dependencies: Vec<Dependency>) -> Object {
    let settings = &plane.settings.flux;
    let health: Vec<_> =
        contents.kinds.iter().filter_map(|(api_version, kind)| health(unit, api_version, kind)).collect();
    let spec = Kustomization {
        path: path(plane, unit),
        source_ref: &settings.source_ref,
        depends_on: (!dependencies.is_empty()).then_some(dependencies),
        kube_config: cluster(plane, unit).map(|name| KubeConfig { secret_ref: KeyRef { name, key: "kubeconfig" } }),
        suspend: plane.suspend.then_some(true),
        prune: true,
        wait: contents.awaited.is_none(),
        health_checks: contents.awaited.map(|object| vec![HealthCheck::of(object)]),
        health_check_exprs: (!health.is_empty()).then_some(health),
        interval: "10m",
        retry_interval: "15s",
        // A wait occupies one of Flux's few workers. After a timeout the work goes on, and a retry finds it done.
        timeout: if unit.stage() == Some(Stage::Serve) { "3m" } else { "1m" },
    };
    let object = ObjectBuilder::custom(&name(plane, unit), spec).label(PLANE_LABEL, plane.namespace);
    object.build(Unit::Flux, &settings.namespace)
}

fn path(plane: &Plane, unit: &Unit) -> String {
    let root = plane.settings.flux.path.as_ref().map_or_else(|| ".".to_owned(), |path| format!("./{path}"));
    format!("{root}/out/{}/{}", plane.environment, unit.path())
}

/// The stage of a service that this Kustomization applies, unless a patch has changed its path.
pub fn stage_of(plane: &Plane, kustomization: &Object) -> Option<Unit> {
    let written = kustomization.body["spec"]["path"].as_str().filter(|_| kustomization.unit == Unit::Flux)?;
    let service = written.rsplit('/').nth(1)?;
    let mut units = UPGRADE_ORDER.into_iter().map(|stage| Unit::Service(service.to_owned(), stage));
    units.find(|unit| path(plane, unit) == written)
}

/// The environment's name is left out, because renaming a Kustomization deletes what it holds.
fn name(plane: &Plane, unit: &Unit) -> String {
    if let Unit::Platform(part) = unit
        && let Some(part) = Part::named(part)
    {
        return part.stage_name();
    }
    digest::fit(&format!("{}-{}", plane.namespace, unit.path().replace('/', "-")), 63)
}

/// The target cluster that a unit is applied to. K-ORC's objects stay in the plane's own cluster.
fn cluster<'a>(plane: &'a Plane, unit: &'a Unit) -> Option<&'a str> {
    match unit {
        Unit::RemoteInfra(cluster) => Some(cluster),
        Unit::Platform(_) | Unit::Infra | Unit::Flux | Unit::Service(_, Stage::Identity | Stage::Resources) => None,
        Unit::Service(key, _) => plane.cluster_of(&plane.service(key)?.namespace),
    }
}

fn dependencies(plane: &Plane, unit: &Unit, exists: &impl Fn(&Unit) -> bool) -> Vec<Dependency> {
    let Unit::Service(service, stage) = unit else { return Vec::new() };
    let own = |stage: &Stage| Unit::Service(service.clone(), *stage);
    let serve_stage_of = |service: &str| Unit::Service(service.to_owned(), Stage::Serve);

    // K-ORC does not retry after a refused connection, so its stages wait for the API that it calls.
    let previous = match stage {
        Stage::Identity => plane.identity().map(|identity| serve_stage_of(identity.key())).filter(exists),
        Stage::Resources => Some(own(&Stage::Serve)).filter(exists),
        _ => {
            let position = UPGRADE_ORDER.iter().position(|ordered| ordered == stage).unwrap_or(0);
            UPGRADE_ORDER[..position].iter().rev().map(own).find(exists)
        }
    };
    let infra = Some(Unit::infra(cluster(plane, unit))).filter(exists);
    // The services of another region share one `base` stage here.
    let base = Unit::Service(plane.region_with(service).map_or(service, |region| &region.key).clone(), Stage::Base);
    let first_time = match stage {
        Stage::Serve | Stage::Contract | Stage::Finish if previous.is_some() => None,
        Stage::Base => infra,
        Stage::Resources if exists(&own(&Stage::Identity)) => Some(own(&Stage::Identity)),
        _ => Some(base).filter(exists).or(infra),
    };
    // A follower, such as a pool of compute nodes, rolls out after its leader and before that leader's contract.
    let other_services = match stage {
        Stage::Serve => Vec::from_iter(plane.service(service).and_then(|service| service.folder.follows())),
        Stage::Finish => plane.followers_of(service).map(|follower| follower.key()).collect(),
        _ => Vec::new(),
    };
    let awaited = previous.into_iter().chain(other_services.into_iter().map(serve_stage_of).filter(exists));
    // `finish` prunes the old config, so it needs the rollout of this very commit. K-ORC needs an API that is up now.
    let wait = match stage {
        Stage::Migrate | Stage::Serve => Dependency::on_contents,
        _ => Dependency::on_every_commit,
    };

    let first_time = first_time.map(|unit| Dependency::the_first_time(name(plane, &unit)));
    first_time.into_iter().chain(awaited.map(|unit| wait(name(plane, &unit)))).collect()
}

fn health<'a>(unit: &Unit, api_version: &'a str, kind: &'a str) -> Option<HealthExpression<'a>> {
    let health = match group_of(api_version) {
        managed::GROUP => runner::health(unit.stage()),
        group => (Operator::of_group(group)?.health)(kind, unit.stage())?,
    };
    Some(HealthExpression { api_version, kind, health })
}
