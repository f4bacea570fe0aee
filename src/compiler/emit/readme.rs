//! Writes the README that tells the plane's administrator what to prepare and which commands to run.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Needs;
use crate::compiler::resolve::{ConfigFile, Plane, Service};
use crate::kubernetes::labels::selector_text;
use crate::kubernetes::object::{Object, Unit, items};
use crate::model::Part;
use crate::platform::charts::GATEWAY_PORT;
use crate::platform::components::{COMPONENTS, FLUX_FLAGS, OLDEST_FLUX, OLDEST_KUBERNETES};

pub fn text(plane: &Plane, objects: &[Object], needs: &Needs) -> String {
    let of_kind = |kind| objects.iter().filter(move |object| object.kind() == kind);
    let users_secrets: Vec<_> = needs
        .secrets
        .iter()
        .map(|((namespace, name), keys)| json!({"namespace": namespace, "name": name, "keys": keys}))
        .collect();
    let seeds = of_kind("PushSecret").filter(|object| object.body["spec"]["updatePolicy"] != "Replace");
    let pushes = seeds.flat_map(|object| items(&object.body["spec"]["data"]));
    let generated: Vec<_> = pushes
        .filter_map(|item| item.pointer("/match/remoteRef"))
        .map(|reference| [&reference["remoteKey"], &reference["property"]])
        .collect();
    let options = plane.services.iter().flat_map(|service| service.config.files()).flat_map(ConfigFile::secrets);
    let in_open_bao: BTreeSet<_> =
        options.filter_map(|option| Some([option.value.open_bao_path.as_ref()?, &option.value.key.key])).collect();
    let services = plane.services.iter().filter(|service| service.api.port.is_some()).map(
        |service| json!({"key": service.key(), "release": service.software.release, "url": service.api.url.public}),
    );
    let needed = required_objects(plane, objects, needs).into_iter().map(|(kind, namespace, name)| {
        json!({"kind": kind, "name": name, "path": format!("{namespace}/{name}").trim_start_matches('/')})
    });
    let policies = plane.services.iter().filter_map(|service| service.config.policy_config_map.as_ref());
    let instructions = plane.services.iter().filter_map(|service| service.descriptor.instructions.as_ref());
    let node_labels =
        of_kind("DaemonSet").map(|set| selector_text(&set.body["spec"]["template"]["spec"]["nodeSelector"]));
    let flux = &plane.settings.flux;
    let root = flux.path.as_ref().map(|path| format!("{path}/")).unwrap_or_default();
    let names = json!({
        "environment": plane.environment,
        "name": plane.name,
        "namespace": plane.namespace,
        "folder": format!("{root}out/{}", plane.environment),
        "flux": {"namespace": flux.namespace, "source": flux.source_ref},
        "bao": plane.settings.open_bao,
        "services": services.collect::<Vec<_>>(),
        "oldest": {"kubernetes": OLDEST_KUBERNETES, "flux": OLDEST_FLUX},
        "fluxFlags": FLUX_FLAGS,
        "toInstall": needs.to_install().map(|component| [component.title, component.oldest]).collect::<Vec<_>>(),
        "platform": platform(plane, needs),
        "needed": needed.collect::<Vec<_>>(),
        "nodeLabels": node_labels.filter(|labels| !labels.is_empty()).collect::<BTreeSet<_>>(),
        "policies": policies.collect::<Vec<_>>(),
        "clusters": plane.services.iter().filter_map(|service| service.cluster()).collect::<BTreeSet<_>>(),
        "trustedCA": plane.tls.mode.is_offered().then_some(&plane.tls.ca),
        "users_secrets": users_secrets,
        "instructions": instructions.filter(|text| !text.trim().is_empty()).collect::<Vec<_>>(),
        "generated": generated,
        "inOpenBao": in_open_bao,
        "sharedFrom": plane.identity().and_then(|identity| identity.spec.shared_from.as_ref()),
        "login": plane.identity().filter(|_| !plane.is_region()).map(|identity| {
            let is_inside = identity.api.url.public == identity.api.url.internal && !identity.spec.is_external();
            json!({"namespace": plane.namespace, "clouds": plane.admin.clouds, "isInside": is_inside})
        }),
        "cronJobs": of_kind("CronJob").map(|object| [object.namespace(), object.name()]).collect::<Vec<_>>(),
    });
    super::fill("README.md", &names)
}

fn platform(plane: &Plane, needs: &Needs) -> Option<Value> {
    let platform = plane.platform.as_ref()?;
    let installed = COMPONENTS.iter().filter(|component| needs.is_supplied(component.part));
    let supplied = needs.supplied_objects();
    let gateways = supplied.iter().filter(|(kind, ..)| *kind == "Gateway");
    Some(json!({
        "owner": platform.owner,
        "components": installed.map(|component| [component.part.name().to_owned(), component.pinned()]).collect::<Vec<_>>(),
        "hasOpenBao": needs.is_supplied(Part::Openbao),
        "gateways": gateways.map(|(_, namespace, name)| [namespace, name]).collect::<Vec<_>>(),
        "gatewayPort": GATEWAY_PORT,
        "hasOwnCA": platform.settings.gateway_issuer.is_none(),
    }))
}

/// The kind, namespace and name of each object that the cluster must already have.
pub fn required_objects<'a>(
    plane: &'a Plane,
    objects: &'a [Object],
    needs: &Needs<'a>,
) -> BTreeSet<(&'a str, &'a str, &'a str)> {
    let mut required = needs.others.clone();
    for mariadb in plane.services.iter().filter_map(Service::managed_database).filter(|mariadb| mariadb.exists) {
        required.insert(("MariaDB", mariadb.server.namespace.as_str(), mariadb.server.name.as_str()));
    }
    let rendered_namespaces: BTreeSet<_> =
        objects.iter().filter(|object| object.kind() == "Namespace").map(Object::name).collect();
    for namespace in
        objects.iter().filter(|object| !matches!(object.unit, Unit::Flux | Unit::Platform(_))).map(Object::namespace)
    {
        if !namespace.is_empty() && !rendered_namespaces.contains(namespace) {
            required.insert(("Namespace", "", namespace));
        }
    }
    if plane.store_is_user_provided {
        let namespace = if plane.store.kind == "ClusterSecretStore" { "" } else { plane.namespace };
        required.insert((plane.store.kind.as_str(), namespace, plane.store.name.as_str()));
    }
    required
}
