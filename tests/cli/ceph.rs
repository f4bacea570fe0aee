//! One Ceph document, and what Glance, Cinder and the compute pools derive from it.

use std::fs;

use crate::support::{NODES, Output, Project, items, text};

const CEPH: &str = "environments/test/ceph.yaml";
const S3: &str = "{name: s3, type: S3, s3: {endpoint: 'https://s3.test', bucket: b, credentialsSecretRef: {name: s3}}}";
const RBD: &str = "{name: ceph, type: RBD, isDefault: true, ceph: {name: main}}";

fn file<'a>(output: &'a Output, config_map: &str, name: &str) -> &'a str {
    text(&output.get("ConfigMap", config_map)["data"][name])
}

#[test]
fn libvirt_gets_each_key_under_the_id_that_nova_and_cinder_name() {
    let output = Project::production().render();
    let id = |config: &str| config.lines().find_map(|line| line.strip_prefix("rbd_secret_uuid = ")).unwrap().to_owned();
    for (config, user) in [
        (file(&output, "general-nova-compute-config", "nova-compute.conf"), "nova"),
        (file(&output, "cloud-cinder-volume-ceph-config", "backend.conf"), "cinder"),
    ] {
        let id = id(config);
        let secret = &output.get("ExternalSecret", &format!("general-nova-compute-ceph-{}", &id[..8]))["spec"];
        assert_eq!(secret["data"][0]["remoteRef"]["property"], user);
        assert!(secret["target"]["template"]["data"][format!("{id}.secret")].is_string());
    }
}

#[test]
fn glance_shows_locations_only_while_no_backend_is_on_s3() {
    let shows = |backends: &str| {
        let project = Project::production();
        project.write(NODES, project.read(NODES).split("---").next().unwrap());
        fs::remove_file(project.path("environments/test/resources.yaml")).unwrap();
        project.spec(&format!("services: {{cinder: null, glance: {{backends: [{backends}]}}}}"));
        project.render().option("glance", "DEFAULT", "show_image_direct_url")
    };
    assert_eq!(shows(RBD).as_deref(), Some("true"));
    assert_eq!(shows(&format!("{RBD}, {S3}")), None);
}

#[test]
fn what_would_silently_end_cloning_is_refused() {
    Project::production()
        .spec(&format!("services: {{glance: {{backends: [{RBD}, {S3}]}}}}"))
        .refused(&["service-rule"; 2])
        .says("Nova could not clone")
        .says("Cinder could not clone");
    Project::production()
        .spec("services: {glance: {importPlugins: {conversion: {outputFormat: qcow2}}}}")
        .refused(&["service-rule"])
        .says("only raw images");
    assert_eq!(Project::production().render().option("glance", "image_conversion", "output_format").unwrap(), "raw");
}

#[test]
fn each_reference_to_a_missing_cluster_is_reported() {
    Project::production().replace(CEPH, "name: main", "name: other").refused(&["service-rule"; 4]).says("named `main`");
}

#[test]
fn the_readme_grants_each_user_only_its_own_pools() {
    let backends = "[{name: a, type: RBD, ceph: {name: main}}, {name: b, type: RBD, ceph: {name: main, pool: fast}}]";
    let project = Project::production();
    project.spec(&format!("services: {{cinder: {{backends: {backends}, backupBackend: null}}}}"));
    let readme = &project.render().files["README.md"];
    assert!(readme.contains("ceph osd pool create fast && rbd pool init fast\n"));
    assert!(
        readme.contains("osd 'profile rbd pool=volumes, profile rbd pool=fast, profile rbd-read-only pool=images'")
    );
    assert!(readme.contains("osd 'profile rbd pool=vms, profile rbd-read-only pool=images'"));
    assert!(!readme.contains("cinder-backup") && !readme.contains("create backups"));
}

#[test]
fn keys_in_a_secret_are_read_through_each_services_own_store() {
    let project = Project::production();
    let output = project.replace(CEPH, "openBaoRef: {path: ceph/main}", "secretRef: {name: ceph-keys}").render();
    assert!(output.files["README.md"].contains("| `ceph-keys` | `cinder`, `cinder-backup`, `glance`, `nova` |"));
    let store = &output.get("ExternalSecret", "cloud-glance-ceph-ceph")["spec"]["secretStoreRef"];
    assert_eq!(store["name"], "cloud-glance-given-secrets");
}

#[test]
fn the_policies_let_each_client_reach_the_clusters_networks() {
    let project = Project::production();
    let anywhere = project.render();
    let output = project.replace(CEPH, "  keys:", "  networks: [192.0.2.0/25]\n  keys:").render();
    for policy in ["cloud-glance-api", "cloud-cinder-volume-ceph", "cloud-cinder-backup"] {
        let rules = items(&output.get("NetworkPolicy", policy)["spec"]["egress"]);
        assert!(rules.iter().any(|rule| rule["to"][0]["ipBlock"]["cidr"] == "192.0.2.0/25"), "{policy}");
        let opens_cephs_ports =
            |output: &Output| output.get("NetworkPolicy", policy).to_string().contains("\"endPort\":7568");
        assert!(opens_cephs_ports(&anywhere) && !opens_cephs_ports(&output), "{policy}");
    }
}

#[test]
fn another_pool_needs_a_confirmation() {
    let project = Project::production();
    project.render();
    project.commit().replace(CEPH, "  keys:", "  pools: {disks: other}\n  keys:");
    project.refused(&["unconfirmed"]).says("would stay behind in the old pool");
}
