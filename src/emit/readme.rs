//! The page that tells whoever runs this plane what to prepare and what to type.

use std::collections::BTreeSet;

use serde_json::json;

use super::needs::{self, Needs};
use crate::object::{Object, Unit, items};
use crate::resolve::{DatabaseServer, MariaDb, Plane, Service};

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
    let gateways = plane.services.iter().filter_map(|service| {
        let parent = &service.gateway?.parent_ref;
        Some(format!("{}/{}", parent.namespace.as_ref().unwrap_or(&service.namespace), parent.name))
    });
    let policies =
        plane.services.iter().filter_map(|it| Some(format!("{}/{}", it.namespace, it.policy_config_map.as_ref()?)));
    let services = plane
        .services
        .iter()
        .filter(|it| it.folder.api_port().is_some())
        .map(|it| json!({"key": it.key(), "release": it.release, "url": it.url.public}));
    let made: BTreeSet<_> = of_kind("Namespace").map(Object::name).collect();
    let used = objects.iter().filter(|object| object.unit != Unit::Flux).map(Object::namespace);
    let servers = plane.services.iter().flat_map(|service| {
        let caches = service.cache.iter().filter_map(|cache| Some(("Memcached", cache.managed.as_ref()?)));
        caches.chain(mariadb(service).map(|it| ("MariaDB", &it.server))).filter(|(_, server)| server.exists)
    });
    let servers = servers.map(|(kind, server)| format!("{kind} `{}/{}`", server.namespace, server.name));
    let for_openbao = &plane.settings.open_bao.issuer_ref.name;
    let providers = others
        .into_iter()
        .filter(|(kind, _, name)| *kind == "CSIDriver" || (kind.ends_with("Issuer") && name != for_openbao));
    let providers = providers
        .map(|(kind, namespace, name)| format!("{kind} `{}`", format!("{namespace}/{name}").trim_start_matches('/')));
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
        "gateways": gateways.collect::<BTreeSet<_>>(),
        "policies": policies.collect::<BTreeSet<_>>(),
        "clusters": plane.services.iter().filter_map(|it| it.given.cluster()).collect::<BTreeSet<_>>(),
        "namespaces": used.filter(|name| !name.is_empty() && !made.contains(name)).collect::<BTreeSet<_>>(),
        "store": plane.store_is_given.then_some(&plane.store),
        "servers": servers.collect::<BTreeSet<_>>(),
        "providers": providers.collect::<Vec<_>>(),
        "withSchemas": with_schemas.map(|it| &it.namespace).collect::<BTreeSet<_>>(),
        "runner": plane.settings.runner.is_some(),
        "given": given,
        "generated": generated,
        "login": plane.identity().map(|it| {
            let is_inside = it.url.public == it.url.internal && !it.given.is_external();
            json!({"namespace": plane.namespace, "clouds": plane.admin.clouds, "isInside": is_inside})
        }),
        "cronJobs": of_kind("CronJob").map(|object| [object.namespace(), object.name()]).collect::<Vec<_>>(),
    });
    super::fill("README.md", &names)
}

fn mariadb<'a>(service: &'a Service) -> Option<&'a MariaDb> {
    match service.database.as_ref()? {
        DatabaseServer::Managed(mariadb) => Some(mariadb),
        DatabaseServer::Brownfield { .. } => None,
    }
}
