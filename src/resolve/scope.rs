//! The names that a descriptor's expressions can use. `docs/descriptors.md` lists them.

use serde_json::{Value, json};

use super::Admin;
use super::service::Outline;
use crate::descriptor::Scope;
use crate::parse::Spec;
use crate::schema;

pub fn of(spec: &Spec, service: &Outline, all: &[Outline], admin: &Admin) -> Scope {
    let plane = &spec.plane.spec;
    let mut fields = Value::Object(service.given.own.clone());
    schema::fill_nulls(&mut fields, &service.folder.fields);
    fields["gateway"] = json!(service.given.gateway);
    fields["publicEndpoint"] = json!(service.given.public_endpoint);
    let export =
        |it: &Outline| (it.folder.name.clone(), json!({"name": it.name, "namespace": it.namespace, "url": it.url}));

    let names = json!({
        "spec": fields,
        "name": service.name,
        "namespace": service.namespace,
        "release": service.release,
        "image": service.image,
        "url": service.url,
        "cache": {"servers": service.cache.servers, "backend": service.cache.backend},
        "services": all.iter().map(export).collect::<Value>(),
        "admin": {"user": admin.user, "project": admin.project, "password": admin.password.secret_key()},
        "openBao": spec.environment.spec.open_bao,
        "plane": {
            "name": spec.plane.metadata.name,
            "namespace": spec.plane.metadata.namespace,
            "region": plane.region,
            "database": plane.infrastructure.database.database.as_deref().unwrap_or("keystone"),
        },
    });
    let layers = [service.given.extra_config.clone(), plane.global_extra_config.clone()];
    let extra_number = move |section: &str, key: &str, default: u32| {
        let given = layers.iter().find_map(|layer| layer.get(section)?[key].as_str());
        given.and_then(|text| text.trim().parse().ok()).unwrap_or(default)
    };
    Scope::new(&names).with("extraNumber", minijinja::Value::from_function(extra_number))
}
