//! NetworkPolicies.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::fixture::{fixture, reports};
use crate::support::{Output, Project, items, name, text};

fn ports(output: &Output, policy: &str) -> Vec<u64> {
    let rules = items(&output.get("NetworkPolicy", policy)["spec"]["egress"]);
    let ports = rules.iter().flat_map(|rule| items(&rule["ports"])).map(|port| port["port"].as_u64().unwrap());
    ports.collect::<BTreeSet<_>>().into_iter().collect()
}

fn selects(selector: &Value, labels: &Value) -> bool {
    selector["matchLabels"].as_object().is_some_and(|wanted| wanted.iter().all(|(key, value)| labels[key] == *value))
}

#[test]
fn only_the_servers_have_one_if_they_are_off_and_turning_them_on_restarts_nothing() {
    let project = Project::core();
    let before = project.settings("networkPolicies: {enabled: false}").render();
    let after = project.settings("networkPolicies: null").render();
    let names: Vec<_> = before.all("NetworkPolicy").into_iter().map(name).collect();
    assert_eq!(names, ["openstack-db-database-clients", "openstack-memcached-cache-clients"]);
    assert!(after.all("NetworkPolicy").len() > 2);
    assert_eq!(before.pod_templates(), after.pod_templates());
}

#[test]
fn by_default_anyone_reaches_the_tls_port_of_an_api_unless_its_service_says_otherwise() {
    let output = Project::full().spec("services: {glance: {networkPolicy: {}}}").render();
    let ingress = |policy| &output.get("NetworkPolicy", policy)["spec"]["ingress"][0];
    assert!(ingress("cloud-nova-api")["from"].is_null());
    assert_eq!(
        items(&ingress("cloud-nova-api")["ports"]).iter().map(|port| &port["port"]).collect::<Vec<_>>(),
        [15443, 15081]
    );
    assert!(!items(&ingress("cloud-glance-api")["from"]).is_empty());
    assert!(ingress("cloud-nova-conductor").is_null());
}

#[test]
fn each_pod_of_the_plane_has_one_policy_and_each_call_between_services_is_admitted() {
    let output = Project::full().settings("networkPolicies: {}").render();
    assert!(output.run.says("nodes' addresses").warns("service-advice"));
    let mut policies = output.all("NetworkPolicy");
    policies.retain(|policy| !name(policy).ends_with("-clients"));
    for (path, template) in output.pod_templates() {
        let labels = &template["metadata"]["labels"];
        let in_plane = labels["forgec.dev/service"].as_str().is_some_and(|service| service.starts_with("cloud-"));
        let own = policies.iter().filter(|policy| selects(&policy["spec"]["podSelector"], labels));
        assert_eq!(own.count(), usize::from(in_plane), "{path}");
    }
    let mut calls = BTreeSet::new();
    for policy in &policies {
        let labels = &policy["spec"]["podSelector"]["matchLabels"];
        for peer in items(&policy["spec"]["egress"]).iter().flat_map(|rule| items(&rule["to"])) {
            let Some(callee) = policies.iter().find(|other| other["spec"]["podSelector"] == peer["podSelector"]) else {
                continue;
            };
            let admitted = items(&callee["spec"]["ingress"][0]["from"]);
            assert!(
                admitted.iter().any(|source| selects(&source["podSelector"], labels)),
                "{} to {}",
                name(policy),
                name(callee)
            );
            calls.insert((text(&labels["forgec.dev/service"]), name(callee)));
        }
    }
    for call in [
        ("cloud-glance", "cloud-keystone-api"),
        ("cloud-horizon", "cloud-nova-api"),
        ("cloud-neutron", "cloud-nova-api"),
    ] {
        assert!(calls.contains(&call), "{call:?}");
    }
    assert!(!calls.contains(&("cloud-placement", "cloud-nova-api")));
}

#[test]
fn a_pod_reaches_only_what_it_has_a_login_or_an_address_for() {
    let output = fixture("placed").render();
    assert_eq!(ports(&output, "far-keystone-api"), [53, 3306, 11212]);
    assert_eq!(ports(&output, "far-keystone-fernet-rotate"), [53, 443, 6443, 8200, 8443, 16443]);
    assert_eq!(ports(&output, "far-glance-api"), [53, 443, 3306, 8443, 9000, 9311, 10443, 11212]);
    assert_eq!(ports(&output, "far-glance-db-purge"), [53, 3306]);
    assert!(output.get("NetworkPolicy", "far-glance-db-purge")["spec"]["ingress"].is_null());
    let networks =
        |pod| ["10.8.0.0/16", "10.9.0.0/16"].map(|cidr| output.get("NetworkPolicy", pod).to_string().contains(cidr));
    assert_eq!(
        ["far-cinder-api", "far-cinder-volume-pool", "far-cinder-backup"].map(networks),
        [[false, false], [false, true], [true, true]]
    );
    assert_eq!(ports(&fixture("federated").render(), "login-api"), [53, 443, 636, 3306, 8443, 10443, 11211]);
}

#[test]
fn a_peer_that_the_api_server_would_refuse_is_refused() {
    let project = |peer: &str| {
        let project = Project::small();
        project.settings(&format!("networkPolicies: {{ingress: [{}]}}", if peer == "{}" { "" } else { peer }));
        project
    };
    let cases = [
        ("{ }", "spec.networkPolicies.ingress[0]"),
        ("{podSelector: {}, ipBlock: {cidr: 10.0.0.0/8}}", "spec.networkPolicies.ingress[0]"),
        ("{podSelector: {matchExpressions: [{key: a, operator: In}]}}", "spec.networkPolicies.ingress[0]"),
        ("{ipBlock: {cidr: 10.0.0.0/33}}", "spec.networkPolicies.ingress[0].ipBlock.cidr"),
        ("{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}", "spec.networkPolicies.ingress[0].ipBlock.except"),
        ("{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/8]}}", "spec.networkPolicies.ingress[0].ipBlock.except"),
        ("{ipBlock: {cidr: 0.0.0.0/0, except: ['fd00::/64']}}", "spec.networkPolicies.ingress[0].ipBlock.except"),
        ("{ipBlock: {cidr: 010.0.0.0/8}}", "spec.networkPolicies.ingress[0].ipBlock.cidr"),
    ];
    reports("error", project, &cases);
}
