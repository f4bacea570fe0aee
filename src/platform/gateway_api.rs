//! The Gateway API, through which clients reach the services.

use serde::Serialize;

use super::{Operator, custom_spec};
use crate::model::{Gateway, ParentRef};

const API_VERSION: &str = "gateway.networking.k8s.io/v1";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["Gateway", "HTTPRoute"])),
    ..Operator::new("gateway.networking.k8s.io", "a Gateway API controller", "Gateway API 1.2 or later")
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
