//! The peers and ports of a NetworkPolicy.

use k8s_openapi::api::networking::v1::{IPBlock, NetworkPolicyPeer, NetworkPolicyPort};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use url::Url;

use super::labels::{StringMap, selector, string_map};

/// All pods of a namespace.
pub fn namespace(name: &str) -> NetworkPolicyPeer {
    let namespace_selector = Some(selector(string_map([("kubernetes.io/metadata.name", name)])));
    NetworkPolicyPeer { namespace_selector, ..Default::default() }
}

pub fn pods(in_namespace: &str, labels: StringMap) -> NetworkPolicyPeer {
    NetworkPolicyPeer { pod_selector: Some(selector(labels)), ..namespace(in_namespace) }
}

pub fn network(cidr: String) -> NetworkPolicyPeer {
    NetworkPolicyPeer { ip_block: Some(IPBlock { cidr, except: None }), ..Default::default() }
}

pub fn port(protocol: &str, number: u16) -> NetworkPolicyPort {
    NetworkPolicyPort {
        protocol: Some(protocol.to_owned()),
        port: Some(IntOrString::Int(number.into())),
        end_port: None,
    }
}

pub fn tcp(ports: &[u16]) -> Vec<NetworkPolicyPort> {
    ports.iter().map(|number| port("TCP", *number)).collect()
}

/// The namespace in an address such as `https://openbao.shared-services.svc:8200`. Any other host could be anywhere.
pub fn namespace_in(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    match url.host_str()?.split('.').collect::<Vec<_>>()[..] {
        [_, namespace, "svc", ..] => Some(namespace.to_owned()),
        _ => None,
    }
}
