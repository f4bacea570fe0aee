//! A `Keystone` document in place of a ControlPlane.

use serde_json::json;

use crate::fixture::{changing, fixture, reports};
use crate::support::{PLANE, Project, SMALL};

#[test]
fn it_keeps_its_own_name_and_uses_the_servers_and_passwords_that_exist() {
    let output = fixture("federated").render();
    assert_eq!(output.within("federated", "Deployment", "login")["spec"]["replicas"], 2);
    output.within("federated", "CronJob", "login-fernet-rotate");
    assert!(!output.has("MariaDB") && output.has("StatefulSet"));
    assert_eq!(output.get("Database", "login")["spec"]["mariaDbRef"]["name"], "sql");
    for line in
        ["- the MariaDB `federated/sql`;", "| `login-database` | `password` |", "| `login-admin` | `password` |"]
    {
        assert!(output.files["README.md"].contains(line), "{line}");
    }
}

#[test]
fn a_store_is_rendered_only_if_something_reads_through_it() {
    let stores = |project: &Project| project.render().files.keys().filter(|path| path.contains("tenant-store")).count();
    assert_eq!(stores(&fixture("standalone")), 0);

    // Only the server's root password is left for OpenBao.
    let project = Project::small();
    project.spec("infrastructure: {database: {secretRef: {name: login}}}");
    project.spec("korc: {adminCredential: {passwordSecretRef: {name: admin}}}");
    assert_eq!(stores(&project), 1);
}

#[test]
fn the_day_2_knobs_reach_their_objects() {
    let project = fixture("federated");
    project.spec(
        "{fernet: {rotationSchedule: '0 3 * * *', suspend: true, maxActiveKeys: 9}, credentialKeys: {suspend: true}}",
    );
    let output = project.spec("autoscaling: {maxReplicas: 7, targetCPUUtilization: 60}").render();
    let [fernet, credential] =
        ["fernet", "credential"].map(|keys| &output.get("CronJob", &format!("login-{keys}-rotate"))["spec"]);
    assert_eq!(
        [&fernet["schedule"], &fernet["suspend"], &credential["suspend"]],
        [&json!("0 3 * * *"), &json!(true), &json!(true)]
    );
    assert!(output.file("login", "keystone.conf").contains("max_active_keys = 9\n"));
    let autoscaler = &output.get("HorizontalPodAutoscaler", "login")["spec"];
    assert_eq!([&autoscaler["minReplicas"], &autoscaler["maxReplicas"]], [2, 7]);
}

#[test]
fn its_tag_is_its_release_and_cannot_go_back() {
    let project = fixture("federated");
    project.render();
    project.spec("image: {tag: '2026.1'}").refused(&["downgrade"]).says("spec.image.tag");
}

#[test]
fn errors_name_the_fields_as_the_document_spells_them() {
    let cases = [
        ("deployment: {replicas: 0}", "spec.deployment.replicas"),
        ("deployment: {replica: 1}", "spec.deployment.replica"),
        ("deployment: 3", "spec.deployment"),
        ("database: {host: db.test}", "spec.database"),
        ("bootstrap: {adminPasswordSecretRef: null}", "spec.bootstrap.adminPasswordSecretRef"),
        ("fernet: {rotationSchedule: weekly}", "spec.fernet.rotationSchedule"),
        ("extraConfig: {database: {connection: x}}", "spec.extraConfig[database][connection]"),
        ("image: {tag: latest}", "spec.image"),
        ("logging: {format: json}", "spec.logging.format"),
        ("passwordRotation: {enabled: true}", "spec.passwordRotation.enabled"),
    ];
    reports("error", changing(|| fixture("federated")), &cases);
}

#[test]
fn the_defaults_that_an_exported_document_carries_change_nothing() {
    let project = fixture("federated");
    let before = project.render();
    let after =
        project.spec("{logging: {format: text, level: INFO}, uwsgi: {httpKeepAlive: true, threads: 1}}").render();
    assert_eq!(before.changed(&after), [""; 0]);
    project.run(&["check"]).exits(0).says("`uwsgi.httpKeepAlive` has no effect");
}

#[test]
fn beside_a_control_plane_it_is_refused() {
    let keystone = fixture("federated").read(PLANE);
    Project::with_plane(SMALL).write("environments/test/keystone.yaml", keystone).refused(&["document"]);
}
