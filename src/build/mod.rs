//! A plane becomes objects, each in its stage.

mod access;
mod alerts;
mod archive;
mod autoscaler;
mod backup;
mod config;
mod database;
mod draft;
mod extra_mounts;
mod flux;
mod identity;
mod images;
mod infra;
mod jobs;
mod lease;
mod memcached;
mod messaging;
mod network;
mod pod;
mod program;
mod python;
mod registration;
mod repeated_secrets;
mod runner;
mod schema;
mod secrets;
mod server_policies;
mod servers;
mod store;
mod workload;

pub use access::{OPENBAO_PATHS, openbao_shared_name, role_prefix, shared_prefix};
pub use config::{config_name, workload_config_name};
pub use images::{SERVER_IMAGES, image_pointers};
pub use lease::logins as leased_logins;
pub use pod::SCRIPTS;
pub use store::{STORE_ACCOUNT, reads};
pub use workload::container_name;

use std::collections::BTreeMap;

use serde_json::json;

use crate::descriptor::Manifest;
use crate::object::{Object, Stage, Unit};
use crate::parallel::largest_first;
use crate::resolve::{Plane, Service};
use draft::Draft;

pub fn build(plane: &Plane) -> Vec<Object> {
    let built = largest_first(&plane.services, |it| it.folder.size(), |it| service(plane, it));
    let users = plane.manifests.iter().map(|manifest| users_object(&manifest.object));
    let services: Vec<_> = built.into_iter().flatten().chain(users).collect();
    let mut objects = infra::objects(plane, &services);
    if let Some(settings) = &plane.settings.runner {
        objects.extend(runner::objects(plane, settings));
        let served = plane.services.iter().filter(|service| service.descriptor.runs_pods());
        objects.extend(served.flat_map(|service| runner::for_service(plane, service, &services)));
    }
    objects.extend(services);
    for object in &mut objects {
        store::use_given(plane, object);
        images::locate(&plane.settings.images, object);
    }
    objects.extend(flux::kustomizations(plane, &objects));
    objects
}

fn service(plane: &Plane, service: &Service) -> Vec<Object> {
    let mut drafts = Vec::new();
    drafts.extend(config::config_maps(service));
    drafts.extend(extra_mounts::config_maps(service));
    drafts.extend(database::drafts(plane, service));
    drafts.extend(lease::drafts(plane, service));
    drafts.extend(messaging::draft(service));
    drafts.extend(secrets::drafts(plane, service));
    drafts.extend(identity::drafts(plane, service));
    drafts.extend(workload::drafts(plane, service));
    drafts.extend(jobs::drafts(plane, service));
    drafts.extend(backup::drafts(plane, service));
    drafts.extend(archive::drafts(plane, service));
    drafts.extend(alerts::draft(plane, service));
    drafts.extend(service.descriptor.manifests.iter().map(manifest));
    drafts.extend(config::scripts(service, &drafts));
    drafts.extend(network::drafts(plane, service, &drafts));
    drafts.extend(registration::drafts(plane, service, &drafts));

    // K-ORC's objects stay in the plane's namespace, so that no other gets the administrator's password.
    let namespace = |draft: &Draft| if draft.stage == Stage::Identity { plane.namespace } else { &service.namespace };
    let readers = |wanted: &str| drafts.iter().filter(|draft| namespace(draft) == wanted).collect::<Vec<_>>();
    let mut stores = store::local(&service.name, &service.namespace, &readers(&service.namespace));
    if service.namespace != plane.namespace {
        let at_home = store::local(&service.name, plane.namespace, &readers(plane.namespace));
        stores.extend(at_home.into_iter().map(|draft| draft.stage(Stage::Identity)));
    }
    drafts.extend(stores);

    let labels = BTreeMap::from([(pod::NAME, service.folder.name.as_str()), (pod::INSTANCE, service.name.as_str())]);
    let place = |draft: Draft| {
        let unit = Unit::Service(service.key().to_owned(), draft.stage);
        let namespace = namespace(&draft);
        draft.into_object(unit, namespace, &labels)
    };
    drafts.into_iter().map(place).collect()
}

fn users_object(object: &Object) -> Object {
    // It has its namespace already, if it is to have one.
    let draft = Draft::of_json(object.body.clone()).lifecycle(object.lifecycle).cluster_scoped();
    draft.into_object(object.unit.clone(), object.namespace(), &BTreeMap::new())
}

fn manifest(manifest: &Manifest) -> Draft {
    let mut body = json!(manifest.object);
    if let Some(metadata) = body["metadata"].as_object_mut() {
        metadata.retain(|_, value| *value != json!({}));
    }
    let draft = Draft::of_json(body).stage(manifest.stage.unwrap_or(Stage::Base)).lifecycle(manifest.lifecycle);
    if manifest.cluster_scoped { draft.cluster_scoped() } else { draft }
}
