//! The oslo.config options that follow from having a database, an account or a broker.

use serde_json::{Value, json};

use super::outline::Outline;
use super::service::Context;
use super::{BROKER_CA_DIRECTORY, Broker};
use crate::descriptor::{DatabaseSchema, Descriptor, SecretKey};
use crate::parse::Spec;

pub fn options(context: &Context, service: &Outline, descriptor: &Descriptor) -> Value {
    let mut options = json!({"DEFAULT": {"use_stderr": true}});
    for schema in &descriptor.databases {
        let connection = connection_key(&service.name, schema);
        options[&schema.section] = json!({"connection": connection, "connection_recycle_time": 600, "max_retries": -1});
    }
    if let Some(identity) = context.identity.filter(|_| descriptor.account.is_some()) {
        let mut authtoken = login(context.spec, service, identity);
        authtoken["www_authenticate_uri"] = identity.url.public.as_str().into();
        authtoken["region_name"] = context.spec.plane.spec.region.as_str().into();
        authtoken["memcached_servers"] = service.cache.servers.join(",").into();
        authtoken["service_token_roles_required"] = true.into();
        options["keystone_authtoken"] = authtoken;
    }
    if let Some(broker) = context.broker.filter(|_| descriptor.messaging) {
        let tls = matches!(broker, Broker::Brownfield { ca: Some(_), .. });
        options["DEFAULT"]["transport_url"] = json!(Broker::url_key(&service.name));
        options["oslo_messaging_notifications"] = json!({"driver": "noop"});
        options["oslo_messaging_rabbit"] = json!({
            "rabbit_quorum_queue": true,
            "rabbit_transient_quorum_queue": true,
            "use_queue_manager": true,
            "ssl": tls.then_some(true),
            "ssl_ca_file": tls.then(|| format!("{BROKER_CA_DIRECTORY}/ca.crt")),
        });
    }
    options
}

pub fn connection_key(instance: &str, schema: &DatabaseSchema) -> SecretKey {
    SecretKey {
        verbatim: true,
        ..SecretKey::new(&format!("{}-db-connection", schema.login_name(instance)), "connection")
    }
}

/// The options with which keystoneauth logs in as the service's own user.
pub fn login(spec: &Spec, service: &Outline, identity: &Outline) -> Value {
    let domain = &spec.plane.spec.korc.admin_credential.domain_name;
    json!({
        "auth_type": "password",
        "auth_url": identity.url.internal,
        "username": service.key,
        "password": SecretKey::new(&format!("{}-credentials", service.name), "password"),
        "project_name": service.project(),
        "user_domain_name": domain,
        "project_domain_name": domain,
    })
}
