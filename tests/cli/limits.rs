//! Input that would hang forgec or yield what no cluster takes, and secrets that someone wrote into the spec.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::own_service::{LEDGER, with_ledger};
use crate::support::{PLANE, Project, SETTINGS, SMALL, built_in_services, repository_file};

fn with_patches(patches: Vec<Value>) -> Project {
    let project = Project::small();
    project.edit(SETTINGS, &json!({"spec": {"patches": patches}}));
    project
}

fn patch(kind: &str, text: &str) -> Value {
    json!({"target": {"kind": kind}, "patch": text})
}

#[test]
fn an_expression_that_runs_away_is_refused() {
    let long_sum = format!("{{{{ {}1 }}}}", "1+".repeat(60_000));
    for expression in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% for a in range(99999) %}{{ 'x' * 99999 }}{% endfor %}",
        "{{ [0] * 99999999 }}",
        "{{ 'x' * 99999999 }}",
        "{{ (['a' * 99999] * 99999) | json }}",
        "{{ (['a' * 99999] * 99999) | string }}",
        "{{ [[0] * 99999999] | flatten }}",
        "{{ ([[['a' * 99999] * 9999, 0]] * 9999) | to_map }}",
        "{% set list = [{'a': 0}] * 99999 %}{% for a in range(99999) %}{{ list | pairs('a', 'a') | length }}{% endfor %}",
        &long_sum,
    ] {
        with_ledger(&LEDGER.replace("{{ spec.unit }}", expression)).refused(&["descriptor"]).says("limit");
    }
    for block in ["b: [{forEach: range(99999)}]", "when: \"'x' * 30000000 == ''\""] {
        let values = format!("values: {{a: [{{forEach: range(9999), {block}}}]}}");
        with_ledger(&format!("{LEDGER}{values}")).refused(&["descriptor"]).says("limit");
    }
    let doubling = (1..40).map(|level| format!("  v{level}: \"{{{{ [v{0}, v{0}] }}}}\"\n", level - 1));
    with_ledger(&format!("{LEDGER}values:\n  v0: x\n{}", doubling.collect::<String>()))
        .refused(&["descriptor"])
        .says("limit");
}

#[test]
fn a_patch_that_grows_or_nests_without_end_is_refused() {
    let operations = |each: fn(usize) -> String| format!("[{}]", (0..80).map(each).collect::<Vec<_>>().join(","));
    let doubling = operations(|step| format!("{{op: copy, from: /spec, path: /spec/a{step}}}"));
    with_patches(vec![patch("MariaDB", &doubling)]).refused(&["patch"]).says("64 MiB");
    let nesting = operations(|_| "{op: copy, from: /spec, path: /spec/a}".to_owned());
    with_patches(vec![patch("MariaDB", &nesting)]).refused(&["patch"]).says("64 levels");
}

#[test]
fn among_many_patches_the_one_that_breaks_an_object_is_blamed() {
    let label = |number: usize| patch(".*", &format!("metadata: {{labels: {{l{number}: x}}}}"));
    let mut patches: Vec<_> = (0..40).map(label).collect();
    patches[17] = patch("Deployment", "spec: {replicas: -1}");
    with_patches(patches).refused(&["patch"]).says("spec.patches[17]");
}

#[test]
fn an_object_that_kubernetes_would_refuse_for_its_size_is_not_written() {
    let role = format!("role:{}", "x".repeat(550_000));
    let rules = format!("      policyOverrides: {{rules: {{a: &a '{role}', b: *a}}}}\n");
    Project::with_plane(&format!("{SMALL}{rules}")).refused(&["limit"]).says("ConfigMap cloud-keystone-config");

    let note = format!("spec: {{template: {{metadata: {{annotations: {{a: {}}}}}}}}}", "x".repeat(270_000));
    with_patches(vec![patch("Deployment", &note)]).refused(&["limit"]).says("of annotations");
}

#[test]
fn a_character_that_kustomize_cannot_build_is_refused_where_it_was_written() {
    for escape in ["\\x7f", "\\x85", "\\x9f", "\\ufffe"] {
        let gateway =
            format!("      gateway: {{hostname: a.test, parentRef: {{name: g}}, annotations: {{a: \"{escape}\"}}}}\n");
        Project::with_plane(&format!("{SMALL}{gateway}")).refused(&["invalid-value"]).says("gateway.annotations.a");
    }
}

#[test]
fn too_many_documents_are_refused() {
    let project = Project::small();
    for file in 0..5 {
        project.write(&format!("environments/test/{file}.yaml"), "{kind: A}\n---\n".repeat(1_000));
    }
    project.refused(&["limit"]);
}

#[test]
fn a_pipe_in_an_environment_is_an_error() {
    let project = Project::small();
    assert!(Command::new("mkfifo").arg(project.path("environments/test/pipe.yaml")).status().unwrap().success());
    project.run(&["check"]).exits(2).says("pipe.yaml: it is not a regular file");
}

#[test]
fn a_document_that_is_not_read_draws_a_warning_and_a_patch_file_none() {
    let document = r#"{"kind": "Deployment", "metadata": {"name": "cloud-keystone"}, "spec": {"minReadySeconds": 1}}"#;
    for path in ["more.json", "more/plane.yaml"] {
        let project = Project::small();
        assert!(project.write(&format!("environments/test/{path}"), document).render().run.warns("unread-file"));
        assert!(!project.settings(&format!("patches: [{{path: {path}}}]")).render().run.warns("unread-file"));
    }
}

#[test]
fn no_diagnostic_repeats_a_password() {
    for lines in [
        "extraConfig: {ldap: {password: !hunter2 }}",
        "extraConfig: {ldap: {password: *hunter2}}",
        "extraConfig:\n        ldap:\n          password: |\n            hunter2",
        "extraConfig:\n        ldap:\n          password:\n            - hunter2",
        "image: {repository: 'u:hunter2@registry.test/k', tag: main}",
        "publicEndpoint: ftp://u:hunter2@host",
    ] {
        let project = Project::with_plane(&SMALL.replace("extraConfig: {}", lines));
        for format in ["text", "json", "github"] {
            let run = project.run(&["check", "--format", format]).exits(1);
            assert!(!run.stdout.contains("hunter2") && !run.stderr.contains("hunter2"), "{}{}", run.stdout, run.stderr);
        }
    }
}

#[test]
fn the_diff_repeats_no_option_that_a_catalog_calls_a_secret_and_no_login() {
    let mut options = json!({"address": "ldaps://u:hunter2@host", "shown": "visible"});
    for (service, releases) in built_in_services() {
        let paths = releases.iter().map(|release| format!("services/{service}/catalogs/{release}.json"));
        for path in paths.filter(|path| fs::exists(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()) {
            let catalog: Value = serde_json::from_str(&repository_file(&path)).unwrap();
            let sections = catalog["sections"].as_object().unwrap().values().chain([&catalog["login"]]);
            for (name, _) in
                sections.filter_map(Value::as_object).flatten().filter(|(_, option)| option["secret"] == true)
            {
                options[name] = "hunter2".into();
            }
        }
    }
    assert!(options.as_object().unwrap().len() > 50);
    let project = Project::small();
    project.settings("uncheckedOptions: [own/*]").render();
    project.commit().edit(PLANE, &json!({"spec": {"services": {"keystone": {"extraConfig": {"own": options}}}}}));
    let variable =
        "[{op: add, path: /spec/template/spec/containers/0/env/-, value: {name: OS_LDAP__PASSWORD, value: hunter2}}]";
    project.edit(SETTINGS, &json!({"spec": {"patches": [patch("Deployment", variable)]}}));

    for format in ["text", "markdown", "json"] {
        let shown = project.run(&["diff", "--format", format]).exits(0).stdout;
        assert!(!shown.contains("hunter2") && shown.contains("(hidden)"), "{shown}");
        assert!(format != "json" || shown.contains("visible"));
    }
}
