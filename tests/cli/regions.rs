//! Regions that use the Keystone of another environment.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Output, PLANE, Project, SMALL, items, repository_file, text, yaml};

const FIRST: &str = "environments/first/controlplane.yaml";
const FIRST_SETTINGS: &str = "environments/first/environment.yaml";
const BAO: &str = "address: 'https://bao.test'";

/// `region` becomes the region `us-1` of the environment `first`, which runs Keystone, Placement and Horizon.
fn with_provider(region: Project) -> Project {
    region
        .edit(PLANE, &json!({"metadata": {"name": "cloud", "namespace": "us"}}))
        .spec("{region: us-1, services: {keystone: null, horizon: null}}")
        .spec("services: {keystone: {sharedFrom: first}}")
        .settings(&format!("openBao: {{{BAO}, kvMount: us, authMount: kubernetes/us}}"))
        .write(FIRST, SMALL)
        .write(
            FIRST_SETTINGS,
            format!("{{apiVersion: forgec.dev/v1alpha1, kind: Environment, spec: {{openBao: {{{BAO}}}}}}}"),
        );
    change_first(&region, "services: {keystone: {sharedWith: [test], publicEndpoint: 'https://identity.test'}}");
    change_first(&region, "services: {horizon: {}, placement: {publicEndpoint: 'https://placement.eu.test'}}");
    region
}

fn small() -> Project {
    let project = Project::small();
    project.spec("services: {placement: {publicEndpoint: 'https://placement.us.test'}}");
    with_provider(project)
}

fn change_first<'a>(project: &'a Project, change: &str) -> &'a Project {
    project.edit(FIRST, &json!({"spec": yaml(change)}))
}

fn first(project: &Project) -> Output {
    Output::new(project.run(&["render"]).exits(0), project.files("out/first"))
}

fn in_region<'a>(first: &'a Output, kind: &str) -> Vec<&'a Value> {
    first.all(kind).into_iter().filter(|object| object["metadata"]["namespace"] == "openstack-region-us-1").collect()
}

#[test]
fn a_region_logs_in_at_the_public_url_with_accounts_of_its_own() {
    let project = small();
    let (region, first) = (project.render(), first(&project));
    let option = |name| region.option("placement", "keystone_authtoken", name).unwrap();
    assert_eq!(
        ["auth_url", "username", "region_name"].map(option),
        ["https://identity.test/v3", "placement-us-1", "us-1"]
    );
    assert_eq!(in_region(&first, "User")[0]["spec"]["resource"]["name"], "placement-us-1");
    assert_eq!(first.option("placement", "keystone_authtoken", "username").unwrap(), "placement");
}

#[test]
fn a_region_gets_nothing_of_the_administrators() {
    let project = with_provider(Project::production());
    let (region, first) = (project.render(), first(&project));
    for (path, content) in region.files.iter().filter(|(path, _)| *path != "forgec.lock") {
        for word in ["k-orc", "keystone-admin", "admin-credentials"] {
            assert!(!content.contains(word), "{path} has {word}");
        }
    }
    assert_eq!(in_region(&first, "Flavor").len(), 3);
    let clouds = in_region(&first, "ExternalSecret")
        .into_iter()
        .find(|secret| secret["metadata"]["name"] == "k-orc-clouds-yaml");
    let clouds = text(&clouds.unwrap()["spec"]["target"]["template"]["data"]["clouds.yaml"]);
    let entry = clouds.split("\"admin-nova\":").nth(1).unwrap();
    assert!(entry.trim_start().starts_with("interface: public") && entry.contains("region_name: \"us-1\""), "{entry}");
}

#[test]
fn the_provider_reads_only_the_regions_service_passwords() {
    let first = first(&small());
    let policy = &first.files["openbao/policies/forgec.openstack.cloud.openstack-region-us-1.eso-tenant-auth.hcl"];
    let paths: Vec<_> = policy.lines().filter(|line| line.starts_with("path")).collect();
    assert_eq!(paths, ["path \"us/data/openstack/keystone/us/cloud-placement/service-accounts/credentials\" {"]);
    assert!(!policy.contains("update"));
}

#[test]
fn no_region_can_delete_the_catalog_service_that_all_share() {
    let first = first(&small());
    let rows: Vec<_> = first.all("Service").into_iter().filter(|row| row["spec"].get("resource").is_some()).collect();
    assert_eq!(rows.len(), 2);
    for row in rows {
        assert_eq!(row["spec"]["managedOptions"]["onDelete"], "detach");
        assert_eq!(row["spec"]["resource"]["name"], "placement");
    }
}

#[test]
fn every_client_of_the_catalog_names_its_region_and_trusts_the_private_ca() {
    let project = with_provider(Project::production());
    change_first(&project, "services: {keystone: {caBundleSecretRef: {name: gateway-ca}}}");
    let with_tls = project.render();
    assert_eq!(with_tls.option("nova", "glance", "cafile"), None);
    let pod = with_tls.get("Deployment", "cloud-nova").to_string();
    assert!(["REQUESTS_CA_BUNDLE", "cloud-nova-identity-ca", "cloud-trusted-ca"].iter().all(|part| pod.contains(part)));

    std::fs::remove_dir_all(project.path("out")).unwrap();
    let (region, first) = (project.settings("tls: {mode: Disabled}").render(), first(&project));
    for (service, section) in
        [("nova", "glance"), ("nova", "neutron"), ("nova", "placement"), ("neutron", "nova"), ("cinder", "nova")]
    {
        assert_eq!(region.option(service, section, "region_name").unwrap(), "us-1");
        assert_eq!(region.option(service, section, "cafile").unwrap(), "/etc/identity-ca/ca.crt");
    }
    assert_eq!(region.option("nova", "cinder", "os_region_name").unwrap(), "us-1");
    assert_eq!(region.option("cinder", "DEFAULT", "glance_ca_certificates_file").unwrap(), "/etc/identity-ca/ca.crt");
    assert!(first.config("horizon").contains("OPENSTACK_ENDPOINT_TYPE = \"publicURL\""));

    let written = &in_region(&first, "PushSecret")[0]["spec"]["data"][0]["match"]["remoteRef"]["remoteKey"];
    assert_eq!(region.get("ExternalSecret", "cloud-nova-identity-ca")["spec"]["data"][0]["remoteRef"]["key"], *written);
}

#[test]
fn no_stage_of_the_provider_waits_for_a_region() {
    for stage in first(&small()).all("Kustomization") {
        let is_for_region = |object: &Value| text(object).contains("region-");
        let waits = items(&stage["spec"]["dependsOn"]).iter().any(|other| is_for_region(&other["name"]));
        assert!(!waits || is_for_region(&stage["metadata"]["name"]), "{stage}");
    }
}

#[test]
fn environments_that_do_not_fit_together_are_refused() {
    let project = small();
    change_first(&project, "services: {keystone: {sharedWith: []}}").refused(&["region"]).says("does not share");
    small().spec("region: regionone").refused(&["region"]).says("would both be the region");
    small().settings("openBao: {address: 'https://other.test'}").refused(&["region"]).says("another OpenBao");
    small().spec("services: {placement: {publicEndpoint: null}}").refused(&["region"]).says("only at its public URL");
    small().spec("services: {keystone: {rotationInterval: 24h}}").refused(&["region"]).says("does not run keystone");
    small().spec("korc: {adminCredential: {userName: root}}").refused(&["region"]).says("belongs to `first`");
    small().spec("services: {placement: {replica: 1}}").refused(&["region", "unknown-field"]).says("`test` has errors");
    small()
        .spec("services: {keystone: {sharedFrom: test}}")
        .refused(&["region"; 2])
        .says("no other environment `test`");
}

#[test]
fn rows_that_k_orc_would_take_for_one_are_refused() {
    let project = small();
    project.edit(PLANE, &json!({"metadata": {"namespace": "openstack"}}));
    project.refused(&["conflict"]).says("both manage the internal endpoint").says("`metadata.name` of its own");

    let with_account = "otherAccounts: {audit: {user: auditor, project: audit, roles: [reader]}}\n";
    let project = small();
    project.write("services/placement/service.yaml", repository_file("services/placement/service.yaml") + with_account);
    project.refused(&["conflict"]).says("both manage the user `auditor`").says("accountSuffix");
}

#[test]
fn the_shared_keystone_is_upgraded_first_and_rolled_back_last() {
    let project = small();
    project.render();
    project.commit().release("2026.2").refused(&["region-order"]);
    change_first(&project, "openStackRelease: '2026.2'").refused(&["region-order"]).says("a change of its own");
    project.release("2026.1").render();
    project.commit().release("2026.2").render();

    project.commit().edit(FIRST_SETTINGS, &yaml("spec: {upgrade: {rollback: {from: '2026.2', to: '2026.1'}}}"));
    change_first(&project, "openStackRelease: '2026.1'")
        .run(&["check", "first"])
        .exits(1)
        .says("take that region back");
}

#[test]
fn a_keystone_that_a_region_uses_cannot_be_retired() {
    let project = small();
    project.render();
    project.commit().edit(FIRST_SETTINGS, &yaml("spec: {allowDeletion: true}"));
    project.refused(&["region"]).says("retire that region first");

    project.git(&["checkout", "."]);
    change_first(&project, "services: {keystone: {sharedWith: []}}");
    project.run(&["check", "first"]).exits(1).says("`test` still uses this plane's identity service");

    project.git(&["checkout", "."]).settings("allowDeletion: true").render();
    fs::remove_dir_all(project.commit().path("environments/test")).unwrap();
    assert!(first(change_first(&project, "services: {keystone: {sharedWith: []}}")).run.warns("store-removed"));
}

#[test]
fn a_running_plane_learns_its_region_before_it_gets_another() {
    let project = small();
    fs::rename(project.path("environments/test"), project.path("later")).unwrap();
    first(change_first(&project, "services: {keystone: {sharedWith: null}}"));
    fs::rename(project.commit().path("later"), project.path("environments/test")).unwrap();
    change_first(&project, "services: {keystone: {sharedWith: [test]}}")
        .refused(&["region-order"])
        .says("`sharedWith: []`");

    fs::rename(project.path("environments/test"), project.path("later")).unwrap();
    first(change_first(&project, "services: {keystone: {sharedWith: []}}"));
    fs::rename(project.commit().path("later"), project.path("environments/test")).unwrap();
    change_first(&project, "services: {keystone: {sharedWith: [test]}}").render();
}

#[test]
fn a_plane_with_its_own_keystone_cannot_become_a_region() {
    let project = Project::small();
    project.spec("region: us-1").edit(PLANE, &json!({"metadata": {"namespace": "us"}})).render();
    project.commit();
    with_provider(project).run(&["check", "test"]).exits(1).says("`sharedFrom` cannot be added later");
}
