//! The Gateways that the planes' routes name, each with a certificate for their host names.

use std::collections::{BTreeMap, BTreeSet};

use super::supply::{Route, Supply};
use super::{build, issuers};
use crate::compiler::generate::builder::ObjectBuilder;
use crate::kubernetes::object::Object;
use crate::kubernetes::references::KindRef;
use crate::model::{Part, Platform};
use crate::platform::cert_manager::Certificate;
use crate::platform::charts::{GATEWAY_CLASS, GATEWAY_PORT};
use crate::platform::components::OPENBAO_NAMESPACE;
use crate::platform::gateway_api::{GatewaySpec, Listener};

pub const DEFAULT_ISSUER: &str = "gateway-ca";

pub fn objects(supply: &Supply, settings: &Platform) -> Vec<Object> {
    let issuer = KindRef { kind: "ClusterIssuer", name: settings.gateway_issuer.as_deref().unwrap_or(DEFAULT_ISSUER) };
    let mut objects = Vec::new();
    for ((namespace, name), routes) in &supply.gateways {
        let secret = format!("{name}-certificate");
        let hosts = Vec::from_iter(routes.iter().map(|route| route.hostname.clone()).collect::<BTreeSet<_>>());
        let gateway = GatewaySpec { gateway_class_name: GATEWAY_CLASS, listeners: listeners(routes, &secret) };
        let certificate = Certificate::for_server(&secret, &hosts, issuer);
        let builders = [ObjectBuilder::custom(name, gateway), ObjectBuilder::custom(&secret, certificate)];
        objects.extend(builders.map(|object| build(object, Part::Gateway, namespace)));
    }
    let is_rendered = |name: &str| {
        supply.namespaces.contains(name) || (name == OPENBAO_NAMESPACE && supply.parts.contains(&Part::Openbao))
    };
    let missing: BTreeSet<_> = supply.gateways.keys().map(|(name, _)| name).filter(|name| !is_rendered(name)).collect();
    objects.extend(missing.into_iter().map(|name| issuers::namespace(name, Part::Gateway)));
    objects
}

/// One listener for each name that the routes attach to. It admits only the namespaces of those routes.
fn listeners<'a>(routes: &'a BTreeSet<Route>, secret: &'a str) -> Vec<Listener<'a>> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for route in routes {
        by_name.entry(route.listener.as_deref().unwrap_or("https")).or_default().push(route);
    }
    let has_several = by_name.len() > 1;
    let listener = |(name, routes): (&'a str, Vec<&'a Route>)| {
        // Listeners on one port must differ in their host names.
        let hostname = Some(routes[0].hostname.as_str())
            .filter(|first| has_several && routes.iter().all(|route| route.hostname == *first));
        Listener::https(
            name,
            hostname,
            GATEWAY_PORT,
            secret,
            routes.iter().map(|route| route.namespace.as_str()).collect(),
        )
    };
    by_name.into_iter().map(listener).collect()
}
