//! Environments that are laid over a base, and those that are pinned to a version of forgec.

use crate::support::{PLANE, Project, SETTINGS, SMALL};

const BASE: &str = "environments/_base/plane.yaml";
const VERSION: &str = env!("CARGO_PKG_VERSION");

fn settings(spec: &str) -> String {
    format!("apiVersion: forgec.dev/v1alpha1\nkind: Environment\nspec:\n  {spec}\n")
}

fn plane(spec: &str) -> String {
    format!("apiVersion: c5c3.io/v1alpha1\nkind: ControlPlane\nspec:\n  {spec}\n")
}

/// `test`, with this in its plane's spec, over a base of Keystone and Placement.
fn region(spec: &str) -> Project {
    let project = Project::empty();
    let base = SMALL.replace("{}", "{token: {expiration: 7200, caching: false}}") + "    placement: {}\n";
    project.write(BASE, base).write(PLANE, plane(spec)).write(SETTINGS, settings("extends: ../_base"));
    project
}

#[test]
fn a_chain_renders_what_the_same_spec_does_in_one_file() {
    let chained = region("services: {keystone: {extraConfig: {token: {expiration: 60}}}}");
    let middle = format!("{}---\n{}", settings("extends: ../../_base"), plane("region: north"));
    chained.write("environments/_tiers/north/all.yaml", middle).write(SETTINGS, settings("extends: ../_tiers/north/"));
    let flat = Project::small();
    flat.spec("{region: north, services: {placement: {}}}");
    flat.spec("services: {keystone: {extraConfig: {token: {expiration: 60, caching: false}}}}");
    assert!(chained.render().files == flat.render().files);
    assert!(!chained.path("out/_base").exists());
}

#[test]
fn null_removes_and_an_empty_block_inherits() {
    let output = region("services: {placement: null, keystone: {extraConfig: {token: {expiration: ~}}}}").render();
    assert!(!output.files.keys().any(|path| path.starts_with("placement/")));
    assert_eq!(output.option("keystone", "token", "expiration"), None);
    assert_eq!(output.option("keystone", "token", "caching").unwrap(), "false");

    let commented = region("services:\n    placement:\n      # replicas: 2\n    keystone:\n      extraConfig:");
    assert!(commented.render().files == region("region: RegionOne").render().files);
}

#[test]
fn a_list_replaces_the_bases_but_patches_add_up() {
    let project = region("sizing: {keystone: {api: {tolerations: [{key: ours, operator: Exists}]}}}");
    let patch = |value: &str| format!("{{target: {{kind: Deployment}}, patch: 'spec: {{{value}}}'}}");
    let inherited =
        format!("patches: [{}, {{target: {{kind: Deployment}}, path: paused.yaml}}]", patch("minReadySeconds: 5"));
    project.edit(BASE, &serde_json::json!({"spec": {"sizing": {"keystone": {"api": {"tolerations": [{"key": "theirs", "operator": "Exists"}]}}}}}));
    project.write("environments/_base/settings.yaml", settings(&inherited));
    project.write("environments/_base/paused.yaml", "spec: {paused: true}");
    project.write(SETTINGS, settings(&format!("extends: ../_base\n  patches: [{}]", patch("minReadySeconds: 9"))));
    let output = project.render();
    let spec = &output.get("Deployment", "cloud-keystone")["spec"];
    assert_eq!((&spec["minReadySeconds"], &spec["paused"]), (&9.into(), &true.into()));
    assert_eq!(spec["template"]["spec"]["tolerations"], serde_json::json!([{"key": "ours", "operator": "Exists"}]));
}

#[test]
fn documents_of_a_kind_that_can_repeat_merge_by_name() {
    let central = |name: &str, spec: &str| {
        format!(
            "---\n{{apiVersion: ovn.openstack.c5c3.io/v1alpha1, kind: OVNCentral, metadata: {{name: {name}}}, spec: {spec}}}\n"
        )
    };
    let (project, tls) = (region("region: north"), "{tls: {issuerRef: {name: ca}}}");
    project.write("environments/_base/ovn.yaml", central("one", tls) + &central("two", tls));
    project.write("environments/test/ovn.yaml", central("two", "{northbound: {replicas: 5}}") + &central("three", tls));
    let output = project.render();
    let replicas = |name: &str| output.get("StatefulSet", &format!("{name}-nb"))["spec"]["replicas"].clone();
    assert_eq!([replicas("one"), replicas("two"), replicas("three")], [3, 5, 3]);
}

#[test]
fn a_diagnostic_points_at_the_file_where_the_value_was_written() {
    let project = region("services: {keystone: {extraConfig: {token: {expiration: soon}}}}");
    project.write(BASE, project.read(BASE).replace("placement", "placemnet"));
    let run = project.refused(&["unknown-field", "invalid-option"]);
    run.says("environments/_base/plane.yaml:10:5").says("the environment `test` inherits this");
    run.says("environments/test/controlplane.yaml:4:");
    assert_eq!(run.stderr.matches("inherits this").count(), 1);
}

#[test]
fn a_mistake_in_a_base_is_told_once_for_all_regions_and_has_no_echo() {
    let project = region("region: north");
    project.write("environments/south/all.yaml", settings("extends: ../_base"));
    project.write(BASE, SMALL.replace("  services", "\tservices")).refused(&["syntax"]);
}

#[test]
fn a_cycle_or_a_base_that_is_not_there_is_refused_at_the_line_that_names_it() {
    for (extends, words) in [
        ("../test", "environments/test → environments/_base → environments/test"),
        (".", "environments/_base → environments/_base"),
        ("../_bsae", "cannot read \"../_bsae\""),
        ("plane.yaml", "cannot read \"plane.yaml\""),
        ("../../..", "outside the project"),
        ("..", "environments holds no .yaml file"),
        ("[../a, ../b]", "not a folder's path"),
    ] {
        let project = region("region: north");
        project.write("environments/_base/settings.yaml", settings(&format!("extends: {extends}")));
        project.refused(&["extends"]).says(words).says("environments/_base/settings.yaml:4:");
    }
}

#[test]
fn a_lone_file_finds_its_base_beside_it() {
    let project = region("region: north");
    project.write("lone.yaml", settings("extends: environments/test"));
    assert!(project.run(&["render", "--file", "lone.yaml"]).exits(0).stdout.contains("cloud-placement"));
    project.write("lone.yaml", settings("extends: ./"));
    project.run(&["render", "--file", "lone.yaml"]).exits(1).says("form a cycle");
}

#[test]
fn a_pin_to_this_version_changes_no_file() {
    let project = Project::small();
    let before = project.render();
    assert!(project.settings(&format!("forgecVersion: {VERSION}")).render().files == before.files);
}

#[test]
fn another_version_refuses_a_pinned_environment_and_does_not_judge_its_fields() {
    for version in ["0.0.1", "99.0.0"] {
        let project = region("fieldOfTheFuture: true");
        project.write("environments/_base/settings.yaml", settings(&format!("forgecVersion: {version}")));
        project.refused(&["other-version"]).says(&format!("pinned to forgec {version}, and this is {VERSION}"));
        project.run(&["render", "--skip-pinned"]).exits(2).says("every environment is pinned");
    }
}

#[test]
fn skip_pinned_takes_the_others_and_leaves_the_pinned_output_alone() {
    let project = Project::small();
    project.write("environments/late/plane.yaml", SMALL).render();
    let late = project.commit().files("out/late");
    let upgraded = SMALL.replace("2026.1", "2026.2");
    project.write("environments/late/plane.yaml", format!("{upgraded}---\n{}", settings("forgecVersion: 0.0.1")));
    project.release("2026.2");
    for command in ["check", "diff", "images", "render"] {
        project.run(&[command]).exits(1);
        project.run(&[command, "--skip-pinned"]).exits(0).says("Left to another version of forgec: late.");
    }
    assert!(project.files("out/late") == late);
    assert!(project.read("out/test/forgec.lock").contains("2026.2"));
}

/// `test` and `other` are for this version, and `late` has been pinned to another since its commit.
fn with_one_pinned() -> Project {
    let project = Project::small();
    project.write("environments/late/plane.yaml", SMALL.replace("name: cloud", "name: late"));
    project.write("environments/other/plane.yaml", SMALL).render();
    project.commit().write("environments/late/pin.yaml", settings("forgecVersion: 0.0.1"));
    project
}

#[test]
fn skip_pinned_still_vetoes_a_deleted_environment_and_clears_a_retired_one() {
    let project = with_one_pinned();
    project.git(&["rm", "-rq", "environments/other"]);
    for command in ["check", "diff", "render"] {
        assert_eq!(project.run(&[command, "--skip-pinned"]).exits(1).codes("error"), ["dropped"], "{command}");
    }

    project.git(&["reset", "-q", "--hard"]).write("environments/other/end.yaml", settings("allowDeletion: true"));
    project.run(&["render", "--skip-pinned"]).exits(0);
    project.commit().git(&["rm", "-rq", "environments/other"]);
    project.run(&["diff", "--skip-pinned", "--exit-code"]).exits(3);
    project.run(&["render", "--skip-pinned"]).exits(0);
    assert!(!project.path("out/other").exists() && project.path("out/late").exists());
}

#[test]
fn skip_pinned_leaves_a_renamed_environment_to_its_own_version() {
    let project = with_one_pinned();
    project.git(&["mv", "environments/late", "environments/later"]);
    project.run(&["diff", "--skip-pinned", "--exit-code"]).exits(0);
    project.run(&["render", "--skip-pinned"]).exits(0);
    assert!(project.path("out/late").exists());
}

#[test]
fn a_pin_that_is_no_version_is_never_skipped() {
    let project = Project::small();
    let run = project.settings("forgecVersion: v0.1").run(&["render", "--skip-pinned"]).exits(1);
    assert_eq!(run.codes("error"), ["invalid-value"]);
}
