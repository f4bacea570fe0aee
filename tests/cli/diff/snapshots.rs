//! The exact words. After a deliberate change: `INSTA_UPDATE=always cargo test`.

use std::fs;

use super::{GLANCE, landed};
use crate::support::{BACKUP, Project};

#[track_caller]
fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn no_change() {
    assert_snapshot("no-change", &landed().diff(&["--exit-code"]));
}

#[test]
fn scale() {
    assert_snapshot("scale", &landed().spec("sizing: {keystone: {api: {replicas: 5}}}").diff(&[]));
}

#[test]
fn one_option() {
    let project = Project::small();
    let cap = |bytes: u64| format!("services: {{glance: {{extraConfig: {{DEFAULT: {{image_size_cap: '{bytes}'}}}}}}}}");
    let text = project.spec(GLANCE).spec(&cap(1 << 40)).land().spec(&cap(1024)).diff(&[]);
    let (_, changes) = text.split_once("Changes\n").unwrap();
    assert!(text.lines().count() < 25 && changes.lines().count() == 2, "{text}");
    assert_snapshot("one-option", &text);
    assert_snapshot("one-option-markdown", &project.diff(&["--format=markdown"]));
}

#[test]
fn release_upgrade() {
    let project = Project::small();
    project.spec("services: {placement: {}}").settings(BACKUP).land().release("2026.2");
    assert_snapshot("upgrade", &project.diff(&[]));
    assert_snapshot("upgrade-markdown", &project.diff(&["--format=markdown"]));
}

#[test]
fn removing_a_service() {
    let project = Project::small();
    project.spec("services: {placement: {}}").land().drop_service("placement");
    assert_snapshot("removed-service", &project.diff(&[]));
}

#[test]
fn renaming_the_environment() {
    let project = landed();
    fs::rename(project.path("environments/test"), project.path("environments/moved")).unwrap();
    assert_snapshot("renamed-environment", &project.diff(&[]));
    assert_eq!([project.effects("delete"), project.effects("orphan")].concat(), [""; 0]);
}

#[test]
fn a_vetoed_change() {
    let project = Project::small();
    let run = project.release("2026.2").land().release("2026.1").run(&["diff", "--exit-code"]).exits(1);
    assert_eq!(run.codes("error"), ["downgrade"]);
    assert_snapshot("veto", &run.stdout);
}

#[test]
fn a_patch_to_a_selector() {
    let operations = "[{op: add, path: /spec/selector/matchLabels/tier, value: api},
        {op: add, path: /spec/template/metadata/labels/tier, value: api}]";
    assert_snapshot("selector", &landed().patch("Deployment", "cloud-keystone", operations).diff(&[]));
}

#[test]
fn a_fleet_wide_bump() {
    let project = Project::empty();
    let plain = |_| "      extraConfig: {}\n".to_owned();
    let third_differs =
        |index| if index == 3 { "      extraConfig: {token: {expiration: '600'}}\n".into() } else { plain(0) };
    project.regions(4, "2026.1", plain).land().regions(3, "2026.2", third_differs);
    assert_snapshot("fleet", &project.diff(&[]));
    assert_snapshot("fleet-markdown", &project.diff(&["--format=markdown"]));
}
