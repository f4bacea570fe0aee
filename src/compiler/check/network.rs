//! Rules for what the user adds to the NetworkPolicies.

use ipnet::IpNet;

use crate::compiler::parse::Spec;
use crate::model::{NetworkRules, Peer};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

pub fn check(spec: &Spec, report: &mut Report) {
    let shared = spec.environment.spec.network_policies.iter();
    let shared = shared.map(|rules| (&spec.environment_document, Field::from("spec.networkPolicies"), rules));
    let own = spec.plane.spec.services.iter().filter_map(|(key, service)| {
        let field = Field::from("spec.services").property(key).join("networkPolicy");
        Some((&spec.plane_document, field, service.network_policy.as_ref()?))
    });
    let all: Vec<_> = shared.chain(own).collect();
    all.iter().for_each(|(document, field, given)| rules(document, field, given, report));

    let admits_addresses = all.iter().flat_map(|(.., rules)| &rules.ingress).any(|peer| peer.ip_block.is_some());
    let node_service = spec.documents.iter().find(|own| own.folder.follows().is_some());
    if let (Some((document, field, _)), Some(own), false) = (all.first(), node_service, admits_addresses) {
        let message = format!("{} calls the APIs from its nodes' addresses, which no rule admits", own.folder.name);
        let help = "add the nodes' network to `ingress`, as `ipBlock: {cidr: ...}`";
        report.add(Code::ServiceAdvice, document.at(field.clone()), message, help);
    }
}

fn rules(document: &Document, field: &Field, rules: &NetworkRules, report: &mut Report) {
    let mut peers = |list: Field, peers: &[Peer]| {
        for (index, (path, message, help)) in peers.iter().enumerate().filter_map(|(at, it)| Some((at, fault(it)?))) {
            report.add(Code::InvalidValue, document.at(list.entry(index).join(path)), message, help);
        }
    };
    peers(field.join("ingress"), &rules.ingress);
    for (index, rule) in rules.additional_egress.iter().enumerate() {
        peers(field.join("additionalEgress").entry(index).join("to"), rule.to.as_deref().unwrap_or_default());
    }
}

/// The path, message and help of what the API server would refuse.
fn fault(peer: &Peer) -> Option<(&'static str, &'static str, &'static str)> {
    let selectors: Vec<_> = peer.namespace_selector.iter().chain(&peer.pod_selector).collect();
    if selectors.is_empty() == peer.ip_block.is_none() {
        return Some(("", "a peer has either selectors or an `ipBlock`", "give one of the two"));
    }
    let mut conditions = selectors.iter().flat_map(|selector| selector.match_expressions.iter().flatten());
    if conditions.any(|it| it.operator.ends_with("In") != it.values.is_some()) {
        return Some(("", "`In` and `NotIn` need `values`, and the other operators take none", "correct the selector"));
    }
    let block = peer.ip_block.as_ref()?;
    let Ok(network) = block.cidr.parse::<IpNet>() else {
        return Some(("ipBlock.cidr", "this is not a network", "write it as in `10.0.0.0/16` or `fd00::/64`"));
    };
    let is_inside = |part: &String| {
        part.parse::<IpNet>().is_ok_and(|part| network.contains(&part) && part.prefix_len() > network.prefix_len())
    };
    let stray = !block.except.iter().flatten().all(is_inside);
    stray.then_some(("ipBlock.except", "this is not a part of `cidr`", "name smaller networks inside it"))
}
