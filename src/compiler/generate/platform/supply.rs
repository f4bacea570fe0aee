//! Works out what a plane takes from the platform.

use std::collections::{BTreeMap, BTreeSet};

use super::gateways::DEFAULT_ISSUER;
use crate::compiler::generate::needs::Needs;
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::{Object, items, text};
use crate::model::{OpenBao, Part, Platform};
use crate::platform::components::{Component, parts_before};

#[derive(Clone, Default)]
pub struct Supply {
    pub parts: BTreeSet<Part>,
    /// The names of ClusterIssuers.
    pub issuers: BTreeSet<String>,
    /// The routes of each Gateway, by its namespace and name.
    pub gateways: BTreeMap<(String, String), BTreeSet<Route>>,
    /// The namespaces that the planes render themselves.
    pub namespaces: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub hostname: String,
    pub namespace: String,
    /// The name of the listener that the route attaches to, if it names one.
    pub listener: Option<String>,
}

impl Supply {
    /// A platform covers only the plane's own cluster, and no target cluster.
    pub fn of(plane: &Plane, objects: &[Object], settings: &Platform) -> Self {
        let objects = objects.iter().filter(|object| plane.is_in_own_cluster(object));
        let needs = Needs::of(objects.clone());
        let mut supply = Self::default();
        supply.parts.extend(Component::needed_by(objects.clone()).into_iter().map(|component| component.part));
        if plane.settings.open_bao.address.trim_end_matches('/') != OpenBao::default().address {
            supply.parts.remove(&Part::Openbao);
        }
        if settings.has(Part::Gateway) {
            supply.add_gateways(objects.clone(), &needs, settings);
        }
        if settings.has(Part::Issuers) {
            supply.add_issuers(plane, &needs, settings);
        }
        let before: Vec<_> = supply.parts.iter().flat_map(|part| parts_before(*part)).collect();
        supply.parts.extend(before);
        supply.parts.retain(|part| settings.has(*part) && (*part != Part::Issuers || !supply.issuers.is_empty()));
        supply
            .namespaces
            .extend(objects.filter(|object| object.kind() == "Namespace").map(|object| object.name().to_owned()));
        supply
    }

    fn add_gateways<'a>(&mut self, objects: impl Iterator<Item = &'a Object>, needs: &Needs, settings: &Platform) {
        for route in objects.filter(|object| object.kind() == "HTTPRoute") {
            for parent in items(&route.body["spec"]["parentRefs"]) {
                let (namespace, name) =
                    (parent["namespace"].as_str().unwrap_or(route.namespace()), text(&parent["name"]));
                // The user may have declared the Gateway among the plane's own objects.
                if !needs.others.contains(&("Gateway", namespace, name)) {
                    continue;
                }
                for hostname in items(&route.body["spec"]["hostnames"]) {
                    self.gateways.entry((namespace.to_owned(), name.to_owned())).or_default().insert(Route {
                        hostname: text(hostname).to_owned(),
                        namespace: route.namespace().to_owned(),
                        listener: parent["sectionName"].as_str().map(str::to_owned),
                    });
                }
            }
        }
        if !self.gateways.is_empty() {
            self.parts.extend([Part::Gateway, Part::Traefik]);
            if settings.gateway_issuer.is_none() && settings.has(Part::Issuers) {
                self.issuers.insert(DEFAULT_ISSUER.to_owned());
            }
        }
    }

    fn add_issuers(&mut self, plane: &Plane, needs: &Needs, settings: &Platform) {
        // A new CA cannot stand in for an issuer that others trust already.
        let mut left_to_user =
            Vec::from_iter(plane.settings.tls.issuer_ref.as_ref().map(|issuer| issuer.name.as_str()));
        if !self.parts.contains(&Part::Openbao) || !settings.has(Part::Openbao) {
            left_to_user.push(&plane.settings.open_bao.issuer_ref.name);
        }
        left_to_user.extend(settings.gateway_issuer.as_deref());
        let needed =
            needs.others.iter().filter(|(kind, _, name)| *kind == "ClusterIssuer" && !left_to_user.contains(name));
        self.issuers.extend(needed.map(|(.., name)| (*name).to_owned()));
        self.parts.insert(Part::Issuers);
    }

    pub fn add(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.issuers.extend(other.issuers);
        self.namespaces.extend(other.namespaces);
        for (gateway, routes) in other.gateways {
            self.gateways.entry(gateway).or_default().extend(routes);
        }
    }

    /// The parts without which the plane's objects cannot be applied. The Gateway may be in the plane's namespace, and
    /// Traefik is ready only with a load balancer, so the plane waits for neither.
    pub fn awaited(&self) -> impl Iterator<Item = Part> {
        self.parts.iter().copied().filter(|part| !matches!(part, Part::Gateway | Part::Traefik))
    }

    /// The value of [`SUPPLY_ANNOTATION`](crate::compiler::generate::needs::SUPPLY_ANNOTATION).
    pub fn annotation(&self) -> String {
        let mut words: Vec<_> = self.parts.iter().map(|part| part.name().to_owned()).collect();
        words.extend(self.issuers.iter().map(|name| format!("ClusterIssuer//{name}")));
        words.extend(self.gateways.keys().map(|(namespace, name)| format!("Gateway/{namespace}/{name}")));
        words.join(" ")
    }
}
