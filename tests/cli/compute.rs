//! Neutron, OVN, Nova and Cinder: what they need of each other, and what their rules refuse.

use serde_json::Value;

use crate::support::{NODES, Output, Project, items, pod_template, text};

const RBD: &str = "{pool: volumes, user: cinder, monitors: [mon], networks: [10.0.0.0/8], keySecretRef: {name: ceph}}";

fn container<'a>(output: &'a Output, kind: &str, name: &str) -> &'a Value {
    &pod_template(output.get(kind, name))["spec"]["containers"][0]
}

fn variables(container: &Value) -> Vec<&str> {
    items(&container["env"]).iter().map(|variable| text(&variable["name"])).collect()
}

fn with_nodes(from: &str, to: &str) -> Project {
    let project = Project::full();
    project.replace(NODES, from, to);
    project
}

fn cinder(block: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("{{infrastructure: {{messaging: {{}}}}, services: {{cinder: {block}}}}}"));
    project
}

#[test]
fn what_is_missing_is_named() {
    Project::full().write(NODES, "").refused(&["service-rule"]).says("kind: OVNCentral, metadata: {name: ovn}");
    Project::full().spec("services: {placement: null}").refused(&["missing-service"]).says("add `placement: {}`");
    Project::full().spec("infrastructure: null").refused(&["missing-field"; 4]).says("add `messaging: {}`");
    with_nodes("chassisRef: {name: hypervisors}", "chassisRef: {name: other}")
        .refused(&["service-rule"])
        .says("no OVNChassis named `other`");
    with_nodes("cloud-nova", "nova").refused(&["service-rule"]).says("is named `cloud-nova`");
}

#[test]
fn a_pod_gets_only_the_databases_that_it_may_use() {
    let output = Project::full().render();
    let connections = |kind, name| {
        let all = variables(container(&output, kind, name));
        all.into_iter().filter(|name| name.ends_with("DATABASE__CONNECTION")).collect::<Vec<_>>()
    };
    let both = ["OS_API_DATABASE__CONNECTION", "OS_DATABASE__CONNECTION"];
    assert_eq!(connections("Deployment", "cloud-nova-conductor"), both);
    assert_eq!(connections("Deployment", "cloud-nova-novncproxy"), both[1..]);
    assert_eq!(connections("DaemonSet", "general-nova-compute"), [""; 0]);
    assert_eq!(connections("DaemonSet", "hypervisors-metadata-agent"), [""; 0]);
}

#[test]
fn config_follows_the_siblings() {
    let with = Project::full().render().config("nova");
    let without = Project::full().spec("services: {cinder: null, barbican: null}").render().config("nova");
    for section in ["[cinder]", "[key_manager]", "[barbican]"] {
        assert!(with.contains(section) && !without.contains(section), "{section}");
    }
}

#[test]
fn a_release_bump_leaves_ovn_alone_and_takes_the_nodes_along() {
    let (old, new) = (Project::full().render(), Project::full().release("2026.2").render());
    assert!(old.changed(&new).iter().all(|path| !path.starts_with("ovn-")), "{:?}", old.changed(&new));
    assert_eq!(container(&new, "DaemonSet", "general-nova-compute")["image"], "ghcr.io/c5c3/nova-compute:2026.2");
    assert_eq!(container(&new, "DaemonSet", "hypervisors-metadata-agent")["image"], "ghcr.io/c5c3/neutron:2026.2");
}

#[test]
fn compute_nodes_roll_after_nova_and_before_its_contract() {
    let output = Project::full().render();
    let waits_for = |stage: &str, other: &str| {
        let edges = &output.get("Kustomization", &format!("openstack-{stage}"))["spec"]["dependsOn"];
        items(edges).iter().any(|edge| edge["name"] == format!("openstack-{other}"))
    };
    assert!(waits_for("nova-compute-general-serve", "nova-serve"));
    assert!(waits_for("nova-finish", "nova-compute-general-serve"));
}

#[test]
fn an_optional_workload_changes_no_other_ones_name_or_selector() {
    let relayed = with_nodes("issuerRef: {name: ovn-ca}\n", "issuerRef: {name: ovn-ca}\n  relay: {replicas: 2}\n");
    let (plain, relayed) = (Project::full().render(), relayed.render());
    assert_eq!(plain.get("Deployment", "ovn-northd"), relayed.get("Deployment", "ovn-northd"));
    assert_eq!(relayed.get("Deployment", "ovn-sb-relay")["spec"]["replicas"], 2);
}

#[test]
fn an_export_is_mounted_where_cinder_looks_for_it_and_in_the_backup_pod_too() {
    let nfs = |path| format!("type: NFS, nfs: {{server: nfs-server.openstack.svc.cluster.local, path: {path}}}");
    let block = format!("{{backends: [{{name: a, {}}}], backupBackend: {{name: b, {}}}}}", nfs("/volumes"), nfs("/b"));
    let output = cinder(&block).render();
    for name in ["cloud-cinder-volume-a", "cloud-cinder-backup"] {
        let mounts = items(&container(&output, "Deployment", name)["volumeMounts"]);
        assert!(
            mounts.iter().any(|mount| mount["mountPath"] == "/var/lib/cinder/mnt/6f3cb55ed3b423dbb7791aaf3783754f")
        );
        assert_eq!(output.get("Deployment", name)["spec"]["strategy"]["type"], "Recreate");
    }
}

#[test]
fn a_backend_that_cannot_work_is_refused() {
    for (backend, why) in [
        (format!("{{name: default, type: RBD, rbd: {RBD}}}"), "a section named `default`"),
        (format!("{{name: a, type: NFS, rbd: {RBD}}}"), "needs a `nfs` block"),
        (format!("{{name: a, type: RBD, rbd: {}}}", RBD.replace("cinder", "client.cinder")), "adds `client.` itself"),
    ] {
        cinder(&format!("{{backends: [{backend}]}}")).refused(&["service-rule"]).says(why);
    }
}

#[test]
fn novas_routes_need_hosts_of_their_own() {
    let route = "{parentRef: {name: public, namespace: gateways}, hostname: compute.cloud.example.com}";
    Project::full()
        .spec(&format!("services: {{nova: {{metadataGateway: {route}}}}}"))
        .refused(&["service-rule"])
        .says("spec.services.nova.metadataGateway.hostname");
}

#[test]
fn pools_that_could_share_a_node_get_a_warning() {
    let warnings = |selector: &str| {
        let project = Project::full();
        let pool = format!(
            "{{apiVersion: nova.openstack.c5c3.io/v1alpha1, kind: NovaCompute, metadata: {{name: more}}, \
             spec: {{novaRef: {{name: cloud-nova}}, nodeSelector: {selector}}}}}"
        );
        project.write("environments/test/pool.yaml", pool).run(&["render"]).exits(0).stderr
    };
    assert!(warnings("{rack: a}").contains("two nova-computes"));
    assert!(!warnings("{cloud.example.com/role: gpu}").contains("two nova-computes"));
}
