//! The Gateway API, through which clients reach the services.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Operator, custom_spec};
use crate::kubernetes::references::NameRef;
use crate::model::{Gateway, ParentRef};

const API_VERSION: &str = "gateway.networking.k8s.io/v1";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["BackendTLSPolicy", "Gateway", "HTTPRoute"])),
    ..Operator::new("gateway.networking.k8s.io")
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HttpRoute<'a> {
    parent_refs: [&'a ParentRef; 1],
    hostnames: [&'a str; 1],
    rules: [Rule<'a>; 1],
}
custom_spec!(HttpRoute<'_>, API_VERSION, "HTTPRoute");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule<'a> {
    matches: [Match<'a>; 1],
    backend_refs: [Backend<'a>; 1],
    timeouts: Timeouts<'a>,
}

#[derive(Serialize)]
struct Match<'a> {
    path: Path<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "value")]
enum Path<'a> {
    PathPrefix(&'a str),
}

/// The Service that a route leads to.
#[derive(Serialize)]
pub struct Backend<'a> {
    pub name: &'a str,
    pub port: Option<u16>,
}

#[derive(Serialize)]
struct Timeouts<'a> {
    request: &'a str,
}

impl<'a> HttpRoute<'a> {
    pub fn new(gateway: &'a Gateway, backend: Backend<'a>, request_timeout: &'a str) -> Self {
        let rule = Rule {
            matches: [Match { path: Path::PathPrefix(gateway.path.as_deref().unwrap_or("/")) }],
            backend_refs: [backend],
            timeouts: Timeouts { request: request_timeout },
        };
        Self { parent_refs: [&gateway.parent_ref], hostnames: [&gateway.hostname], rules: [rule] }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GatewaySpec<'a> {
    pub gateway_class_name: &'a str,
    pub listeners: Vec<Listener<'a>>,
}
custom_spec!(GatewaySpec<'_>, API_VERSION, "Gateway");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listener<'a> {
    name: &'a str,
    hostname: Option<&'a str>,
    protocol: &'static str,
    port: u16,
    tls: ListenerTls<'a>,
    allowed_routes: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListenerTls<'a> {
    certificate_refs: [NameRef<'a>; 1],
}

impl<'a> Listener<'a> {
    /// A listener that ends TLS with the certificate in `secret`, and takes routes only from `namespaces`.
    pub fn https(
        name: &'a str,
        hostname: Option<&'a str>,
        port: u16,
        secret: &'a str,
        namespaces: BTreeSet<&str>,
    ) -> Self {
        let by_name = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": namespaces});
        Self {
            name,
            hostname,
            protocol: "HTTPS",
            port,
            tls: ListenerTls { certificate_refs: [NameRef { name: secret }] },
            allowed_routes: json!({"namespaces": {"from": "Selector", "selector": {"matchExpressions": [by_name]}}}),
        }
    }
}

/// Makes the Gateway connect to a Service with TLS, and check its certificate.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BackendTlsPolicy<'a> {
    target_refs: [CoreRef<'a>; 1],
    validation: Validation<'a>,
}
custom_spec!(BackendTlsPolicy<'_>, API_VERSION, "BackendTLSPolicy");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Validation<'a> {
    ca_certificate_refs: [CoreRef<'a>; 1],
    hostname: &'a str,
}

/// An object of Kubernetes' core group, whose name is empty.
#[derive(Serialize)]
struct CoreRef<'a> {
    group: &'static str,
    kind: &'static str,
    name: &'a str,
}

impl<'a> BackendTlsPolicy<'a> {
    pub fn new(service: &'a str, hostname: &'a str, ca_config_map: &'a str) -> Self {
        let ca = CoreRef { group: "", kind: "ConfigMap", name: ca_config_map };
        Self {
            target_refs: [CoreRef { group: "", kind: "Service", name: service }],
            validation: Validation { ca_certificate_refs: [ca], hostname },
        }
    }
}
