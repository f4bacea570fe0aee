//! The networks, hypervisors, volumes and OpenStack resources of a site.

use serde_json::json;

use crate::support::{NODES, Project, items, text};

const RESOURCES: &str = "environments/test/resources.yaml";

fn with_neutron(change: &str) -> Project {
    let project = Project::production();
    project.spec(&format!("services: {{neutron: {change}}}"));
    project
}

fn with_resource(kind: &str, rest: &str) -> Project {
    let project = Project::production();
    project.write(RESOURCES, format!("{{apiVersion: openstack.k-orc.cloud/v1alpha1, kind: {kind}, {rest}}}"));
    project
}

#[test]
fn physical_networks_become_neutrons_ranges_and_mtus() {
    let ranges = "[{from: 100, to: 199}, {from: 300, to: 300}]";
    let networks = format!("[{{name: public, flat: true, mtu: 1500}}, {{name: datacenter, vlanRanges: {ranges}}}]");
    let output = with_neutron(&format!("{{mtu: 9000, physicalNetworks: {networks}}}")).render();
    let option = |section, option| output.option("neutron", section, option).unwrap();
    assert_eq!(option("ml2_type_vlan", "network_vlan_ranges"), "datacenter:100:199,datacenter:300:300");
    assert_eq!(option("ml2_type_flat", "flat_networks"), "public");
    assert_eq!(option("ml2", "physical_network_mtus"), "public:1500");
    assert_eq!(option("DEFAULT", "global_physnet_mtu"), "9000");
}

#[test]
fn a_network_that_could_carry_no_traffic_is_refused() {
    for (change, why) in [
        ("{providerNetworks: [{name: a, physicalNetwork: datacenter, vlan: 7}]}", "does not carry the VLAN 7"),
        ("{providerNetworks: [{name: a, physicalNetwork: datacenter}]}", "no flat network named `datacenter`"),
        ("{providerNetworks: [], physicalNetworks: [{name: other, flat: true}]}", "no OVNChassis maps `other`"),
        ("{providerNetworks: [], physicalNetworks: [{name: public, flat: true, mtu: 9000}]}", "its own `mtu`"),
    ] {
        with_neutron(change).refused(&["service-rule"]).says(why);
    }
    Project::production()
        .replace(NODES, "  gateway:\n    nodeSelector: {cloud.example.com/uplink: \"true\"}\n", "")
        .refused(&["service-rule"])
        .says("no gateway chassis is attached to `public`");
}

#[test]
fn a_resource_waits_for_its_service_logs_in_afresh_and_outlives_its_document() {
    let project = Project::production();
    let output = project.render();
    assert_eq!(output.path("Flavor", "small"), "nova/resources/flavor-small.yaml");
    let flavor = &output.get("Flavor", "small")["spec"];
    assert_eq!(flavor["cloudCredentialsRef"]["cloudName"], "admin-nova");
    assert_eq!(flavor["managedOptions"], json!({"onDelete": "detach"}));
    let clouds = &output.get("ExternalSecret", "k-orc-clouds-yaml")["spec"]["target"]["template"]["data"];
    assert!(text(&clouds["clouds.yaml"]).contains("\"admin-nova\":"));
    let waits_for = items(&output.get("Kustomization", "openstack-nova-resources")["spec"]["dependsOn"]);
    assert_eq!(
        Vec::from_iter(waits_for.iter().map(|edge| &edge["name"])),
        ["openstack-nova-identity", "openstack-nova-serve"]
    );

    project.commit().replace(RESOURCES, "name: large", "name: huge");
    let diff = project.run(&["diff"]).exits(0).stdout;
    assert!(diff.contains("orphan") && diff.contains("Flavor large"), "{diff}");
}

#[test]
fn a_resource_that_cannot_be_applied_is_refused() {
    let flavor = "metadata: {name: a}, spec: {resource: {vcpus: 1, ram: 1, disk: 1}}";
    with_resource("Flavour", flavor).refused(&["missing-service"]).says("did you mean `Flavor`?");
    with_resource("Flavor", "metadata: {name: a}").refused(&["missing-field"]).says("needs a `spec`");
    with_resource("Flavor", &flavor.replace("name: a", "name: a, namespace: other")).refused(&["invalid-value"]);
}

#[test]
fn a_router_interface_gets_no_login() {
    let rest = "metadata: {name: a}, spec: {type: Subnet, routerRef: a, subnetRef: a}";
    let output = with_resource("RouterInterface", rest).render();
    assert_eq!(output.get("RouterInterface", "a")["spec"].as_object().unwrap().len(), 3);
}

#[test]
fn novas_options_do_not_restart_libvirtd_and_a_drain_restarts_nothing() {
    let before = Project::production().render();
    let changed = |project: &Project| before.changed(&project.render());
    let by_option = changed(Project::production().spec("services: {nova: {extraConfig: {DEFAULT: {debug: 'true'}}}}"));
    assert!(by_option.iter().any(|path| path.starts_with("nova-compute-general/serve")));
    assert!(by_option.iter().all(|path| !path.starts_with("libvirt-")), "{by_option:?}");
    let by_drain = changed(Project::production().replace(NODES, "  coldMigration:", "  drain: [a]\n  coldMigration:"));
    assert!(by_drain.iter().any(|path| path.ends_with("-drain.yaml")));
    assert!(by_drain.iter().all(|path| !path.contains("/serve/")), "{by_drain:?}");
}

#[test]
fn every_claim_of_the_example_has_its_class_and_the_buffer_pool_follows_the_memory() {
    let output = Project::production().spec("sizing: {database: {resources: {limits: {memory: 4Gi}}}}").render();
    let database = &output.get("MariaDB", "openstack-db")["spec"];
    for claim in [
        &database["storage"],
        &database["galera"]["config"]["volumeClaimTemplate"],
        &output.get("RabbitmqCluster", "openstack-rabbitmq")["spec"]["persistence"],
        &output.get("OpenBaoCluster", "cloud-barbican-bao")["spec"]["storage"],
    ] {
        assert_eq!(claim["storageClassName"], "fast-local");
    }
    assert!(text(&database["myCnf"]).contains("innodb_buffer_pool_size = 2150M\n"));
}

#[test]
fn octavias_ovn_provider_is_the_default_without_amphorae() {
    let output = Project::production().spec("services: {octavia: {ovn: true}}").render();
    assert_eq!(output.option("octavia", "api_settings", "default_provider_driver").unwrap(), "ovn");
    assert!(!output.run.stderr.contains("nothing builds them"));
}
