//! The objects with which a plane manages the accounts, catalog rows and resources of the regions that use its identity
//! service. They are applied in this plane's cluster, so that the administrator's password never reaches a region.

use k8s_openapi::api::core::v1::Namespace;
use serde_json::json;

use super::builder::{ObjectBuilder, named};
use super::plan::ServicePlan;
use super::pods::registration;
use super::secrets::Origin;
use super::{access, identity, store};
use crate::compiler::resolve::{Plane, Region, STORE, Service};
use crate::kubernetes::labels::StringMap;
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::platform::external_secrets::{PushData, PushSecret, PushSource, PushTarget, store_ref};
use crate::syntax::go_template;

const CA_KEY: &str = "ca.crt";

pub fn objects(plane: &Plane) -> Vec<Object> {
    let mut objects = Vec::new();
    for region in &plane.regions {
        let mut managed: Vec<_> =
            region.plane.services.iter().flat_map(|service| of_service(plane, &region.plane, service)).collect();
        let declared = region.plane.manifests.iter().map(|manifest| super::users_object(&manifest.object));
        managed.extend(declared.filter(|object| object.unit.stage().is_some_and(Stage::is_for_korc)));
        for object in &mut managed {
            move_to_provider(region, object);
        }
        objects.extend(base(plane, region, &managed));
        objects.extend(managed);
    }
    objects
}

fn of_service(provider: &Plane, region: &Plane, service: &Service) -> Vec<Object> {
    let mut plan = ServicePlan::new(region, service);
    if !service.folder.is_identity() {
        plan.add(identity::objects(region, service));
    }
    plan.add_manifests();
    plan.objects.retain(|object| object.stage.is_for_korc());
    registration::add(&mut plan, provider);
    plan.into_objects()
}

fn move_to_provider(region: &Region, object: &mut Object) {
    if let Unit::Service(key, _) = &mut object.unit {
        *key = region.key_of(key);
    }
    if !object.namespace().is_empty() {
        object.body["metadata"]["namespace"] = region.namespace.as_str().into();
    }
    if let Some(store) = object.body.pointer_mut("/spec/secretStoreRef")
        && *store == json!(region.plane.store)
    {
        *store = json!(store_ref(STORE));
    }
}

/// The region's namespace, with the administrator's login and a store that reads the region's service passwords.
fn base(plane: &Plane, region: &Region, managed: &[Object]) -> Vec<Object> {
    let Some(identity) = plane.identity() else { return Vec::new() };
    let (namespace, unit) = (&region.namespace, Unit::Service(region.key.clone(), Stage::Base));
    let (login, local_store) = (&plane.admin.clouds.secret_name, store::local_name(namespace));

    let mut keys = vec!["password"];
    keys.extend(identity.spec.ca_bundle_secret_ref.as_ref().map(|_| "cacert"));
    let mut templates: StringMap = keys.iter().map(|key| ((*key).to_owned(), go_template::print(key))).collect();
    templates.insert("clouds.yaml".to_owned(), identity::clouds_for_korc(plane, identity, &region.plane, "password"));

    let mut builders = store::local_store(&local_store, plane.namespace);
    builders.extend([
        ObjectBuilder::new(Namespace { metadata: named(namespace), ..Default::default() }).cluster_scoped().kept(),
        Origin::Secret { owner: namespace, name: login }.external_secret(login, &keys, templates).into(),
    ]);
    builders.extend(publish_ca(&region.plane));
    let mut objects: Vec<_> = builders.into_iter().map(|object| object.build(unit.clone(), namespace)).collect();
    let store = store::openbao_store(plane, namespace, &Vec::from_iter(objects.iter().chain(managed)));
    objects.extend(store.into_iter().map(|object| object.build(unit.clone(), namespace)));
    let role = access::role(&local_store, &[store::read_secrets([login.clone()])], &local_store, Some(namespace));
    objects.extend(role.into_iter().map(|object| object.build(unit.clone(), plane.namespace)));
    objects
}

/// Copies the CA from the administrator's Secret to OpenBao, where the services of `reader` find it.
pub fn publish_ca(reader: &Plane) -> Option<ObjectBuilder> {
    reader.services.iter().find_map(Service::identity_ca_secret)?;
    let remote_ref = PushTarget { remote_key: &ca_path(reader), property: CA_KEY };
    let push = PushSecret {
        refresh_interval: "5m",
        update_policy: "Replace",
        deletion_policy: "None",
        secret_store_refs: [store_ref(STORE)],
        selector: PushSource::Secret { name: reader.admin.clouds.secret_name.clone() },
        data: [PushData::Match { secret_key: "cacert", remote_ref }],
    };
    Some(ObjectBuilder::custom(&format!("{}-identity-ca", reader.name), push))
}

/// The service's copy of that CA. Running pods may still mount it after it has left git.
pub fn read_ca(plane: &Plane, service: &Service) -> Option<ObjectBuilder> {
    let (name, path) = (service.identity_ca_secret()?, ca_path(plane));
    let templates = StringMap::from([(CA_KEY.to_owned(), go_template::print(CA_KEY))]);
    Some(Origin::OpenBao { path: &path }.external_secret(&name, &[CA_KEY], templates).orphaning().into())
}

fn ca_path(plane: &Plane) -> String {
    format!("openstack/identity-ca/{}/{}", plane.namespace, plane.name)
}
