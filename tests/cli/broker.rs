//! The services' logins to a managed broker.

use std::collections::BTreeMap;

use crate::support::{Output, Project, items, name, text};

fn with_logins<'a>(project: &'a Project, logins: &str) -> &'a Project {
    project.spec(&format!("infrastructure: {{messaging: {{logins: {logins}}}}}"))
}

fn bridges(output: &Output) -> Vec<&str> {
    output.all("Deployment").into_iter().map(name).filter(|name| name.ends_with("-bridge")).collect()
}

#[test]
fn each_service_has_one_virtual_host_and_a_pool_has_novas() {
    let output = Project::full().render();
    let specs = output.all("Permission").into_iter().map(|permission| &permission["spec"]);
    let hosts: BTreeMap<_, _> = specs.map(|spec| (text(&spec["user"]), text(&spec["vhost"]))).collect();
    let expected = ["cloud-cinder", "cloud-neutron", "cloud-nova"].map(|service| (service, service));
    assert_eq!(hosts, expected.into_iter().chain([("general-nova-compute", "cloud-nova")]).collect());
    assert!(!output.files.values().any(|content| content.contains("default-user")));
}

#[test]
fn a_user_is_applied_after_its_secret_and_before_its_pods() {
    let output = Project::full().render();
    assert!(output.path("ExternalSecret", "general-nova-compute-broker-login").contains("/base/"));
    assert!(output.path("User", "general-nova-compute-broker").contains("/migrate/"));
    let serve = output.get("Kustomization", "openstack-nova-compute-general-serve");
    let awaited: Vec<_> = items(&serve["spec"]["dependsOn"]).iter().map(|stage| text(&stage["name"])).collect();
    assert_eq!(awaited, ["openstack-nova-compute-general-migrate", "openstack-nova-serve"]);
}

#[test]
fn a_service_in_another_namespace_may_refer_to_the_broker_but_cannot_read_its_password() {
    let output = Project::full().spec("services: {cinder: {namespace: {name: storage}}}").render();
    let annotations = &output.get("RabbitmqCluster", "openstack-rabbitmq")["metadata"]["annotations"];
    assert_eq!(annotations["rabbitmq.com/topology-allowed-namespaces"], "storage");
    assert!(!output.files.values().any(|content| content.contains("default-user")));
}

#[test]
fn a_running_plane_moves_through_bridges_and_the_last_step_restarts_nothing() {
    let project = Project::full();
    with_logins(&project, "Shared").render();
    with_logins(project.commit(), "null").refused(&["step-skipped"]).says("`logins: Moving`");

    let moving = with_logins(&project, "Moving").render();
    assert_eq!(
        bridges(&moving),
        ["cloud-cinder-broker-bridge", "cloud-neutron-broker-bridge", "cloud-nova-broker-bridge"]
    );
    assert!(moving.files["cinder/migrate/deployment-cloud-cinder-broker-bridge.yaml"].contains("- openstack\n"));
    assert!(with_logins(project.commit(), "Shared").run(&["check"]).exits(0).warns("may-strand"));

    let moved = with_logins(&project, "null").render();
    assert!(bridges(&moved).is_empty());
    assert!(!moved.changed(&moving).iter().any(|path| path.contains("/serve/")));
    with_logins(project.commit(), "Shared").refused(&["step-skipped"]);
}

#[test]
fn a_lock_of_the_first_release_counts_as_shared() {
    let project = Project::full();
    let lock = project.render().files["forgec.lock"].replace("  infrastructure.messaging.logins: PerService\n", "");
    project.write("out/test/forgec.lock", lock).refused(&["step-skipped"]).says("`logins: Shared`");
    with_logins(&project, "Shared").render();
}
