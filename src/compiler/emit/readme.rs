//! The page that tells whoever runs this plane what to prepare and what to type.

use std::collections::BTreeSet;

use serde_json::json;

use super::needs::{self, Needs};
use crate::compiler::resolve::{ConfigFile, Plane, Service};
use crate::kubernetes::object::{Object, Unit, items};

pub fn text(plane: &Plane, objects: &[Object]) -> String {
    let of_kind = |kind| objects.iter().filter(move |object| object.kind() == kind);
    let Needs { secrets, others } = Needs::of(objects.iter());
    let given: Vec<_> = secrets
        .into_iter()
        .map(|((namespace, name), keys)| json!({"namespace": namespace, "name": name, "keys": keys}))
        .collect();
    let pushes = of_kind("PushSecret").flat_map(|object| items(&object.body["spec"]["data"]));
    let generated: Vec<_> = pushes
        .filter_map(|item| item.pointer("/match/remoteRef"))
        .map(|it| [&it["remoteKey"], &it["property"]])
        .collect();
    let options = plane.services.iter().flat_map(|service| service.config.files()).flat_map(ConfigFile::secrets);
    let in_open_bao: BTreeSet<_> =
        options.filter_map(|option| Some([option.value.open_bao_path.as_ref()?, &option.value.key.key])).collect();
    let services = plane
        .services
        .iter()
        .filter(|it| it.api.port.is_some())
        .map(|it| json!({"key": it.key(), "release": it.software.release, "url": it.api.url.public}));
    let made: BTreeSet<_> = of_kind("Namespace").map(Object::name).collect();
    let used = objects.iter().filter(|object| object.unit != Unit::Flux).map(Object::namespace);
    let existing = plane.services.iter().filter_map(Service::managed_database).filter(|mariadb| mariadb.exists);
    let servers = existing.map(|mariadb| ("MariaDB", mariadb.server.namespace.as_str(), mariadb.server.name.as_str()));
    let namespaces = used.filter(|name| !name.is_empty() && !made.contains(name)).map(|name| ("Namespace", "", name));
    let store_namespace = if plane.store.kind == "ClusterSecretStore" { "" } else { plane.namespace };
    let store = plane.store_is_given.then_some((plane.store.kind.as_str(), store_namespace, plane.store.name.as_str()));
    let needed: BTreeSet<_> = others.into_iter().chain(servers).chain(namespaces).chain(store).collect();
    let needed = needed.into_iter().map(|(kind, namespace, name)| {
        json!({"kind": kind, "name": name, "path": format!("{namespace}/{name}").trim_start_matches('/')})
    });
    let with_schemas = plane.services.iter().filter(|service| service.descriptor.schema.is_some());
    let flux = &plane.settings.flux;
    let names = json!({
        "name": plane.name,
        "namespace": plane.namespace,
        "folder": format!("{}out/{}", flux.path.as_ref().map(|path| format!("{path}/")).unwrap_or_default(), plane.environment),
        "flux": {"namespace": flux.namespace, "source": flux.source_ref},
        "bao": plane.settings.open_bao,
        "services": services.collect::<Vec<_>>(),
        "operators": needs::operators(objects.iter()),
        "needed": needed.collect::<Vec<_>>(),
        "policies": plane.services.iter().filter_map(|service| service.config.policy_config_map.as_ref()).collect::<Vec<_>>(),
        "clusters": plane.services.iter().filter_map(|it| it.spec.cluster()).collect::<BTreeSet<_>>(),
        "withSchemas": with_schemas.map(|it| &it.namespace).collect::<BTreeSet<_>>(),
        "runner": plane.settings.runner.is_some(),
        "given": given,
        "generated": generated,
        "inOpenBao": in_open_bao,
        "login": plane.identity().map(|it| {
            let is_inside = it.api.url.public == it.api.url.internal && !it.spec.is_external();
            json!({"namespace": plane.namespace, "clouds": plane.admin.clouds, "isInside": is_inside})
        }),
        "cronJobs": of_kind("CronJob").map(|object| [object.namespace(), object.name()]).collect::<Vec<_>>(),
    });
    super::fill("README.md", &names)
}
