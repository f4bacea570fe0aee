//! The page that tells whoever runs this plane what to prepare and what to type.

use std::collections::BTreeSet;

use serde_json::json;

use super::needs;
use crate::object::{Object, items};
use crate::resolve::Plane;

pub fn text(plane: &Plane, objects: &[Object]) -> String {
    let of_kind = |kind| objects.iter().filter(move |object| object.kind() == kind);
    let given = needs::given_secrets(objects).into_iter();
    let given: Vec<_> =
        given.map(|((namespace, name), keys)| json!({"namespace": namespace, "name": name, "keys": keys})).collect();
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
    let flux = &plane.settings.flux;
    let names = json!({
        "name": plane.name,
        "namespace": plane.namespace,
        "folder": format!("{}out/{}", flux.path.as_ref().map(|path| format!("{path}/")).unwrap_or_default(), plane.environment),
        "flux": {"namespace": flux.namespace, "source": flux.source_ref},
        "bao": plane.settings.open_bao,
        "services": services.collect::<Vec<_>>(),
        "operators": needs::operators(objects),
        "gateways": gateways.collect::<BTreeSet<_>>(),
        "policies": policies.collect::<BTreeSet<_>>(),
        "given": given,
        "generated": generated,
        "login": plane.identity().map(|identity| json!({"namespace": identity.namespace, "clouds": plane.admin.clouds})),
        "cronJobs": of_kind("CronJob").map(|object| [object.namespace(), object.name()]).collect::<Vec<_>>(),
    });
    super::fill("README.md", &names)
}
