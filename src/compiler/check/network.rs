//! Checks the rules that the user adds to the NetworkPolicies.

use ipnet::IpNet;

use crate::compiler::parse::Spec;
use crate::model::{NetworkRules, Peer};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

pub fn check(spec: &Spec, report: &mut Report) {
    let settings = &spec.environment.spec.network_policies;
    let shared = [(&spec.environment_document, Field::from("spec.networkPolicies"), &settings.rules)].into_iter();
    let own = spec.plane.spec.services.iter().filter_map(|(key, service)| {
        let field = Field::from("spec.services").property(key).join("networkPolicy");
        Some((&spec.plane_document, field, service.network_policy.as_ref()?))
    });
    let all: Vec<_> = shared.chain(own).collect();
    for (document, field, rules) in &all {
        check_rules(document, field, rules, report);
    }

    for (field, has_effect) in [("ingress", !settings.open_apis), ("openAPIs", true), ("additionalEgress", true)] {
        let field = Field::from("spec.networkPolicies").property(field);
        if !(settings.enabled && has_effect) && spec.environment_document.has(field.clone()) {
            let why = if settings.enabled { "the APIs are open to every client" } else { "the policies are off" };
            report.add(Code::NoEffect, spec.environment_document.at(field), why, "remove it");
        }
    }

    let admits_addresses = all.iter().flat_map(|(.., rules)| &rules.ingress).any(|peer| peer.ip_block.is_some());
    let node_service = spec.documents.iter().find(|own| own.folder.follows().is_some());
    // The first entry is the Environment's block. A service's own block always closes that service's API.
    let closes_all_apis = settings.enabled && !settings.open_apis;
    let closing_block = if closes_all_apis { all.first() } else { all.get(1) };
    if !admits_addresses
        && let Some((document, field, _)) = closing_block
        && let Some(service) = node_service
    {
        let message = format!("{} calls the APIs from its nodes' addresses, which no rule admits", service.folder.name);
        let help = "add the nodes' network to `ingress`, as `ipBlock: {cidr: ...}`";
        report.add(Code::ServiceAdvice, document.at(field.clone()), message, help);
    }
}

fn check_rules(document: &Document, field: &Field, rules: &NetworkRules, report: &mut Report) {
    let mut check_peers = |list: Field, peers: &[Peer]| {
        for (index, peer) in peers.iter().enumerate() {
            if let Some((path, message, help)) = peer_error(peer) {
                report.add(Code::InvalidValue, document.at(list.entry(index).join(path)), message, help);
            }
        }
    };
    check_peers(field.join("ingress"), &rules.ingress);
    for (index, rule) in rules.additional_egress.iter().enumerate() {
        check_peers(field.join("additionalEgress").entry(index).join("to"), rule.to.as_deref().unwrap_or_default());
    }
}

/// If the API server would reject `peer`, returns the path of the invalid field, a message and a help text.
fn peer_error(peer: &Peer) -> Option<(&'static str, &'static str, &'static str)> {
    let selectors: Vec<_> = peer.namespace_selector.iter().chain(&peer.pod_selector).collect();
    if selectors.is_empty() == peer.ip_block.is_none() {
        return Some(("", "a peer has either selectors or an `ipBlock`", "give one of the two"));
    }
    let mut conditions = selectors.iter().flat_map(|selector| selector.match_expressions.iter().flatten());
    if conditions.any(|condition| condition.operator.ends_with("In") != condition.values.is_some()) {
        return Some(("", "`In` and `NotIn` need `values`, and the other operators take none", "correct the selector"));
    }
    let block = peer.ip_block.as_ref()?;
    let Ok(network) = block.cidr.parse::<IpNet>() else {
        return Some(("ipBlock.cidr", "this is not a network", "write it as in `10.0.0.0/16` or `fd00::/64`"));
    };
    let is_inside = |part: &String| {
        part.parse::<IpNet>().is_ok_and(|part| network.contains(&part) && part.prefix_len() > network.prefix_len())
    };
    let is_outside = !block.except.iter().flatten().all(is_inside);
    is_outside.then_some(("ipBlock.except", "this is not a part of `cidr`", "name smaller networks inside it"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn invalid_path(peer: Value) -> Option<&'static str> {
        let peer: Peer = serde_json::from_value(peer).unwrap();
        peer_error(&peer).map(|(path, ..)| path)
    }

    #[test]
    fn a_peer_without_selectors_or_addresses_is_refused() {
        assert_eq!(invalid_path(json!({})), Some(""));
        assert_eq!(invalid_path(json!({"podSelector": {}})), None);
    }

    #[test]
    fn an_exception_must_be_a_smaller_network_inside_the_block() {
        let except = |network: &str| invalid_path(json!({"ipBlock": {"cidr": "10.0.0.0/16", "except": [network]}}));
        assert_eq!(except("10.0.1.0/24"), None);
        assert_eq!(except("10.0.0.0/16"), Some("ipBlock.except"));
        assert_eq!(except("10.1.0.0/24"), Some("ipBlock.except"));
    }
}
