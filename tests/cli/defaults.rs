//! What a plane with every service must have with no option set. `tests/cloud` shows the same on a running one.

use serde_json::{Value, json};

use crate::support::{BACKUP, Output, Project, items, name, pod_template, text};

const WITH_ACCOUNT: [(&str, &str); 6] = [
    ("barbican", "key-manager"),
    ("cinder", "block-storage"),
    ("glance", "image"),
    ("neutron", "network"),
    ("nova", "compute"),
    ("placement", "placement"),
];

fn command(output: &Output, job: &str) -> Vec<String> {
    let container = &pod_template(output.get("Job", job))["spec"]["containers"][0];
    items(&container["command"]).iter().map(|word| text(word).to_owned()).collect()
}

fn ingress<'a>(output: &'a Output, policy: &str) -> &'a [Value] {
    items(&output.get("NetworkPolicy", policy)["spec"]["ingress"])
}

#[test]
fn every_endpoint_and_user_that_korc_creates_is_completed_by_a_job() {
    let output = Project::full().render();

    for (service, _) in WITH_ACCOUNT {
        let command = command(&output, &format!("cloud-{service}-register"));
        assert!(command.contains(&"--region=RegionOne".to_owned()), "{command:?}");
        assert!(command.contains(&format!("--user={service}")), "{command:?}");
        assert_eq!(command.iter().filter(|word| word.starts_with("--endpoint=")).count(), 2);
    }
    assert!(command(&output, "cloud-neutron-register").contains(&"--user=neutron-nova".to_owned()));
}

#[test]
fn every_service_names_its_type_and_encrypts_its_cached_tokens_on_the_same_servers() {
    let output = Project::full().render();
    let members = [0, 1, 2].map(|number| format!("openstack-memcached-{number}"));
    let servers = "127.0.0.1:15200,127.0.0.1:15201,127.0.0.1:15202";

    for (service, service_type) in WITH_ACCOUNT {
        let option = |name| output.option(service, "keystone_authtoken", name).unwrap();
        assert_eq!(option("service_type"), service_type);
        assert_eq!(option("memcache_security_strategy"), "ENCRYPT");
        assert_eq!(option("memcached_servers"), servers);
    }
    for service in ["keystone", "nova"] {
        assert_eq!(output.option(service, "cache", "memcache_servers").unwrap(), servers);
        assert_eq!(output.option(service, "cache", "backend").unwrap(), "oslo_cache.memcache_pool");
    }
    for member in members {
        assert_eq!(
            output.get("Service", &member)["spec"]["selector"],
            json!({"statefulset.kubernetes.io/pod-name": member})
        );
    }
}

#[test]
fn memcached_fills_two_thirds_of_its_limit() {
    let output = Project::small().spec("sizing: {cache: {resources: {limits: {memory: 3Gi}}}}").render();
    let container = &pod_template(output.get("StatefulSet", "openstack-memcached"))["spec"]["containers"][0];
    assert_eq!(container["args"][0], "--memory-limit=2048");
}

#[test]
fn only_galera_is_reached_through_its_primary_and_reads_causally() {
    for (profile, host, is_causal) in [("Standard", "openstack-db-primary", true), ("Minimal", "openstack-db", false)] {
        let output = Project::small().spec(&format!("sizing: {{profile: {profile}}}")).render();
        let secret = output.get("ExternalSecret", "cloud-keystone-db-connection").to_string();
        assert!(secret.contains(&format!("@{host}.openstack.svc:3306/")), "{secret}");
        let server = &output.get("MariaDB", "openstack-db")["spec"];
        assert_eq!(text(&server["myCnf"]).contains("wsrep_sync_wait = 1"), is_causal);
        assert_eq!(server["image"], "docker.io/library/mariadb:11.8.10");
    }
}

#[test]
fn the_broker_is_open_to_any_address_only_for_pods_on_their_nodes_network() {
    let open = json!({"ports": [{"port": 5671, "protocol": "TCP"}]});
    assert!(ingress(&Project::full().render(), "openstack-rabbitmq-broker-clients").contains(&open));

    let output = Project::small().spec("infrastructure: {messaging: {}}").render();
    assert!(!ingress(&output, "openstack-rabbitmq-broker-clients").contains(&open));
}

#[test]
fn openbao_may_reach_the_database_only_to_lease_logins() {
    let project = Project::small();
    assert_eq!(ingress(&project.render(), "openstack-db-database-clients").len(), 1);

    project.settings("runner: {image: {repository: registry.test/runner, tag: v1}}");
    let output = project.spec("infrastructure: {database: {credentialsMode: Dynamic}}").render();
    let peer = &ingress(&output, "openstack-db-database-clients")[1]["from"][0];
    assert_eq!(peer["namespaceSelector"]["matchLabels"]["kubernetes.io/metadata.name"], "shared-services");
}

#[test]
fn the_planes_nodes_hold_for_every_pod_but_those_of_the_hypervisors() {
    let project = Project::full();
    project.settings(BACKUP).settings("runner: {image: {repository: registry.test/runner, tag: v1}}");
    let output = project
        .spec("sizing: {nodeSelector: {role: control}, tolerations: [{key: control, operator: Exists}]}")
        .render();

    let pods = output.pod_templates().into_iter().filter(|(path, _)| !path.contains("/daemonset-"));
    let mut specs: Vec<_> = pods.map(|(path, template)| (path, &template["spec"])).collect();
    for kind in ["Backup", "MariaDB"] {
        specs.extend(output.all(kind).into_iter().map(|object| (name(object), &object["spec"])));
    }
    for (what, spec) in specs {
        assert_eq!(spec["nodeSelector"], json!({"role": "control"}), "{what}");
        assert_eq!(spec["tolerations"], json!([{"key": "control", "operator": "Exists"}]), "{what}");
    }
    assert!(output.run.stderr.contains("openbao-operator takes no `nodeSelector`"));
}

#[test]
fn a_deployment_is_a_singleton_or_has_several_pods_and_a_budget() {
    let output = Project::full().render();
    for deployment in output.all("Deployment") {
        if deployment["spec"]["strategy"]["type"] != "Recreate" {
            assert!(deployment["spec"]["replicas"].as_u64().unwrap() > 1, "{}", name(deployment));
            assert_eq!(output.get("PodDisruptionBudget", name(deployment))["spec"]["minAvailable"], 1);
        }
    }
}

#[test]
fn transfers_get_time_to_end_and_every_route_has_a_timeout() {
    let output = Project::full().render();
    for workload in ["glance", "horizon", "cinder-volume-filer", "cinder-backup"] {
        let pod = &pod_template(output.get("Deployment", &format!("cloud-{workload}")))["spec"];
        assert_eq!(pod["terminationGracePeriodSeconds"], 1800, "{workload}");
    }
    // A request may wait a minute for the database or the broker.
    assert_eq!(pod_template(output.get("Deployment", "cloud-keystone"))["spec"]["terminationGracePeriodSeconds"], 90);
    for route in output.all("HTTPRoute") {
        let expected = match name(route) {
            "cloud-glance" | "cloud-horizon" => "4h",
            "cloud-nova-novncproxy" => "0s",
            _ => "5m",
        };
        assert_eq!(route["spec"]["rules"][0]["timeouts"]["request"], expected, "{}", name(route));
    }
}

#[test]
fn guests_get_no_resolver_of_a_family_for_which_none_is_named() {
    let project = Project::full();
    for (given, expected) in [
        ("null", "0.0.0.0,::"),
        ("[192.0.2.1, 192.0.2.2]", "192.0.2.1,192.0.2.2,::"),
        ("['2001:db8::1', 192.0.2.1, '2001:db8::2']", "192.0.2.1,2001:db8::1,2001:db8::2"),
    ] {
        let output = project.spec(&format!("services: {{neutron: {{dnsServers: {given}}}}}")).render();
        assert_eq!(output.option("neutron", "ovn", "dns_servers").unwrap(), expected);
    }
}

#[test]
fn only_a_namespace_with_privileged_pods_is_labelled_to_admit_them() {
    let level = |project: Project| {
        project.render().get("Namespace", "openstack")["metadata"]["labels"]["pod-security.kubernetes.io/enforce"]
            .clone()
    };
    assert_eq!(level(Project::full()), "privileged");
    assert_eq!(level(Project::core()), Value::Null);
}

#[test]
fn the_readme_lists_the_issuer_that_only_the_database_names() {
    let tls = "{mode: verify-full, caBundleSecretRef: {name: db-ca}, clientCertSecretRef: {name: db-client}}";
    let output = Project::small().spec(&format!("infrastructure: {{database: {{tls: {tls}}}}}")).render();
    assert!(output.files["README.md"].contains("- the ClusterIssuer `openstack-db-ca-issuer`;"));
}

#[test]
fn a_service_whose_image_nobody_publishes_asks_for_one() {
    let project = Project::small();
    project.spec("{infrastructure: {messaging: {}}, services: {heat: {}}}");
    project.render().run.says("forgec service containerfile heat");

    project.spec("services: {heat: {image: {repository: registry.test/heat, tag: '2026.1'}}}");
    assert!(!project.render().run.warns("service-advice"));
}

#[test]
fn a_standalone_keystone_writes_to_the_primary_of_a_server_that_exists() {
    let output = Project::with_plane(
        "apiVersion: keystone.openstack.c5c3.io/v1alpha1
kind: Keystone
metadata: {name: identity}
spec:
  image: {repository: keystone, tag: '2026.1'}
  database: {clusterRef: {name: sql}, database: keystone, secretRef: {name: login}}
  cache: {servers: ['cache:11211']}
  bootstrap: {adminPasswordSecretRef: {name: admin}}
",
    )
    .render();

    assert_eq!(output.get("Service", "identity-db-writer")["spec"]["selector"]["k8s.mariadb.com/role"], "primary");
    assert!(output.get("ExternalSecret", "identity-db-connection").to_string().contains("@identity-db-writer."));
}
