//! The names that a descriptor's expressions can use. `docs/descriptors.md` lists them.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::{Error, ErrorKind};
use serde_json::{Value, json};

use super::outline::Outline;
use super::{Admin, Broker, Region, derived};
use crate::compiler::parse::Spec;
use crate::model::Image;
use crate::model::descriptor::Scope;
use crate::syntax::diagnostic::Report;
use crate::syntax::field::Field;
use crate::syntax::schema;
use crate::syntax::yaml::Node;

/// Returns the scope of each service, and the exports by service. Exports are evaluated first, so one export cannot use
/// another.
pub fn all(
    spec: &Spec,
    outlines: &[Outline],
    admin: &Admin,
    broker: Option<&Broker>,
    regions: &[Region],
    failures: &mut Report,
) -> (Vec<Scope>, BTreeMap<String, Value>) {
    let identity = outlines.iter().find(|outline| outline.folder.is_identity());
    let own: Vec<_> = outlines.iter().map(|outline| Scope::new(&own_names(spec, outline, identity, broker))).collect();
    let plane = Scope::new(&plane_names(spec, admin, regions));
    let (mut with_exports, mut all_exports) = (Vec::new(), BTreeMap::new());
    for ((names, outline), scope) in own.iter().zip(outlines).zip(full_scopes(spec, outlines, &plane, &own)) {
        let exports = outline.folder.exports(&scope, failures);
        with_exports.push(names.with_json("exports", &exports));
        all_exports.insert(outline.key.clone(), exports);
    }
    (full_scopes(spec, outlines, &plane, &with_exports), all_exports)
}

/// For each service, combines its names in `own` with the plane's names, the other services and the functions.
fn full_scopes(spec: &Spec, outlines: &[Outline], plane: &Scope, own: &[Scope]) -> Vec<Scope> {
    // The services' URLs depend on the cluster from which they are reached.
    let viewers: BTreeMap<_, _> = outlines.iter().map(|outline| (outline.cluster(), outline)).collect();
    let by_cluster: BTreeMap<_, _> =
        viewers.into_iter().map(|(cluster, viewer)| (cluster, with_others(plane, outlines, own, viewer))).collect();
    outlines
        .iter()
        .zip(own)
        .map(|(outline, names)| with_functions(by_cluster[&outline.cluster()].extended(names), spec, outline))
        .collect()
}

/// The names that describe one service. Both its own descriptor and those of other services can use them.
fn own_names(spec: &Spec, service: &Outline, identity: Option<&Outline>, broker: Option<&Broker>) -> Value {
    let (service_spec, sizing) = (service.spec, Field::from("spec.sizing").property(&service.key));
    let mounts: Vec<_> =
        service_spec.extra_mounts.iter().map(|mount| json!({"path": mount.path.trim_end_matches('/')})).collect();
    let sizing_entries = spec.plane_document.root().find(&sizing).map_or(&[][..], Node::entries);
    let name_in_catalog = service_spec.external.as_ref().map(|external| &external.catalog.identity_service_name);
    let external = (!service_spec.is_deployed())
        .then(|| json!({"serviceName": name_in_catalog, "sharedFrom": service_spec.shared_from}));
    let mut fields = json!({
        "gateway": service_spec.gateway,
        "publicEndpoint": service_spec.public_endpoint,
        "extraConfig": service_spec.extra_config,
        "extraMounts": mounts,
        "image": service_spec.image.as_ref().map(Image::reference),
    });
    for (field, value) in &service_spec.own {
        fields[field] = value.clone();
    }
    schema::fill_nulls(&mut fields, &service.folder.fields);
    json!({
        "spec": fields,
        "name": service.name,
        "kind": service.folder.header.document.as_ref().map(|document| &document.kind),
        "catalogType": service.folder.header.catalog.as_ref().map(|row| &row.service_type),
        "cluster": service.cluster(),
        "sized": sizing_entries.iter().map(|entry| &entry.key).collect::<Vec<_>>(),
        "external": external,
        "networkPolicy": service_spec.network_policy.is_some() || spec.environment.spec.network_policies.enabled,
        "documentName": service.document_name,
        "namespace": service.namespace,
        "release": service.software.release,
        "image": service.software.image,
        "imagePullPolicy": service.software.pull_policy,
        "url": service.api.url,
        "cache": {
            "servers": service.cache.servers,
            "backend": service.cache.backend,
            "replicas": service.cache.managed.as_ref().map(|server| server.replicas),
            "options": derived::cache_options(&service.cache),
        },
        "login": identity.map(|identity| derived::login(spec, service, identity)),
        "transportURL": broker.map(|broker| broker.url_key(&service.name)),
        "client": derived::client_options(spec, service),
        "accountSuffix": service.account_suffix(),
        "resourcesLogin": super::login_for(&spec.plane.spec.korc.admin_credential.cloud_credentials_ref, &service.key),
        "givenSecrets": {"kind": "SecretStore", "name": service.name.clone() + super::LOCAL_STORE_SUFFIX},
    })
}

/// Adds `services` and `documents`, with the URLs at which `viewer` reaches the services.
fn with_others(scope: &Scope, outlines: &[Outline], own: &[Scope], viewer: &Outline) -> Scope {
    let (mut services, mut documents) = (Vec::new(), Vec::new());
    for (outline, names) in outlines.iter().zip(own) {
        match &outline.folder.header.document {
            None => {
                services.push((&*outline.key, names.with_json("url", &json!(outline.url_from(viewer))).into_value()))
            }
            Some(document) => {
                documents.push((format!("{}/{}", document.kind, outline.document_name), names.clone().into_value()))
            }
        }
    }
    scope
        .with("services", minijinja::Value::from_pairs(services))
        .with("documents", minijinja::Value::from_pairs(documents))
}

fn plane_names(spec: &Spec, admin: &Admin, regions: &[Region]) -> Value {
    let plane = &spec.plane.spec;
    let messaging = plane.infrastructure.messaging.as_ref().map(|messaging| {
        let ca_bundle = messaging.tls.as_ref().map(|tls| &tls.ca_bundle_secret_ref);
        json!({"managed": messaging.secret_ref.is_none(), "caBundleSecretRef": ca_bundle})
    });
    let own_namespaces = plane.services.values().filter_map(|service| Some(&service.namespace.as_ref()?.name));
    let registration_namespaces: Vec<_> = own_namespaces
        .chain([&spec.plane.metadata.namespace])
        .chain(&plane.korc.service_registrations.allowed_namespaces)
        .collect();
    let database = spec.database(spec.identity().map_or("", |(key, _)| key)).0;
    json!({
        "images": spec.environment.spec.images,
        "regions": Vec::from_iter(regions.iter().map(|Region { plane, .. }| json!({"name": plane.region, "exports": plane.exports}))),
        "monitoring": spec.environment.spec.monitoring.is_some(),
        "tls": {"offered": spec.encryption().is_offered(), "used": spec.encryption().is_used()},
        "logs": spec.environment.spec.logs,
        "openBaoStore": super::store(spec),
        "runner": spec.environment.spec.runner.is_some(),
        "admin": {
            "user": admin.user,
            "project": admin.project,
            "domain": admin.domain,
            "password": admin.password.secret_key(),
            "path": admin.password.path(),
            "clouds": admin.clouds,
        },
        "openBao": spec.environment.spec.open_bao,
        "plane": {
            "name": spec.plane.metadata.name,
            "namespace": spec.plane.metadata.namespace,
            "region": plane.region,
            "database": database.identity_schema(),
            "regionDescription": plane.region_description,
            "registrationNamespaces": registration_namespaces,
            "messaging": messaging,
            "placement": plane.sizing.placement,
        },
    })
}

fn with_functions(scope: Scope, spec: &Spec, service: &Outline) -> Scope {
    let layers = [service.spec.extra_config.clone(), spec.plane.spec.global_extra_config.clone()];
    let extra_option = move |section: &str, key: &str| {
        let mut sections = layers.iter().flatten().filter(|(name, _)| section.eq_ignore_ascii_case(name));
        sections.find_map(|(_, options)| Some(options.get(key)?.as_str()?.trim().to_owned()))
    };
    let (for_number, for_flag) = (extra_option.clone(), extra_option.clone());
    let extra_number = move |section: &str, key: &str, default: u32| {
        // Python accepts underscores in a number, as in `1_000`.
        let number = for_number(section, key).and_then(|text| text.replace('_', "").parse::<u128>().ok());
        number.map_or(default, |number| number.try_into().unwrap_or(u32::MAX))
    };
    let extra_flag = move |section: &str, key: &str| {
        for_flag(section, key).is_some_and(|text| ["true", "yes", "on", "1"].contains(&text.to_lowercase().as_str()))
    };
    let scripts = Arc::clone(&service.folder.scripts);
    let script = move |name: &str| {
        scripts
            .get(name)
            .map(|script| script.text().to_owned())
            .ok_or_else(|| Error::new(ErrorKind::InvalidOperation, format!("there is no script {name}")))
    };
    scope
        .with_own_budget()
        .with("extraOption", minijinja::Value::from_function(extra_option))
        .with("extraFlag", minijinja::Value::from_function(extra_flag))
        .with("extraNumber", minijinja::Value::from_function(extra_number))
        .with("script", minijinja::Value::from_function(script))
}
