//! What a person is told about bad input.

use crate::support::{PLANE, Project, SETTINGS, SMALL};

fn small_with(lines: &str) -> Project {
    Project::with_plane(&format!("{SMALL}{lines}\n"))
}

#[test]
fn a_diagnostic_has_file_line_column_field_offending_line_and_hint() {
    let run = small_with("      rotationIntervall: 24h").refused(&["unknown-field"]);
    insta::assert_snapshot!(run.stderr, @r"
    error[unknown-field]: unknown field `rotationIntervall`
      --> environments/test/controlplane.yaml:10:7
       |
    10 |       rotationIntervall: 24h
       |       ^^^^^^^^^^^^^^^^^ spec.services.keystone.rotationIntervall
       |
       = help: did you mean `rotationInterval`?

    Refused because of 1 error. Nothing was written.
    ");
}

#[test]
fn the_problems_of_every_step_and_file_come_in_one_run_in_reading_order() {
    let project = Project::small();
    project.render();
    project.commit();
    let mistakes = "      rotationInterval: 720h
      trustFlush: {schedule: hourly}
    placement:
      gateway: {hostname: a.test}
      image: {repository: p}
    glanse: {}
  sizing: {profile: minimal}
";
    project.settings("flux: {namespace: Flux}").write(PLANE, SMALL.replace("cloud", "renamed") + mistakes);
    let codes = ["frozen", "service-rule", "invalid-value", "missing-field", "conflict", "unknown-field"];
    let run = project.refused(&[&codes[..], &["invalid-value"; 2]].concat());
    run.says("did you mean `glance`?").says("did you mean `Minimal`?").says(SETTINGS).says("8 errors");
}

#[test]
fn a_field_in_a_list_is_named_with_its_index() {
    let project =
        small_with("    glance:\n      backends:\n        - {name: a, type: S3}\n        - {name: B, type: S3}");
    project.run(&["render"]).exits(1).says("controlplane.yaml:13:18").says("spec.services.glance.backends[1].name");
}

#[test]
fn columns_count_characters() {
    small_with("  region: {é: 1, ü: 2, é: 3}").refused(&["syntax"]).says("controlplane.yaml:10:24");
}

#[test]
fn what_is_not_implemented_is_refused_as_such_and_never_dropped() {
    Project::small()
        .spec("korc: {adminCredential: {domainName: other}}")
        .refused(&["unsupported"])
        .says("is not supported");
    Project::small()
        .spec("{services: {keystone: {mode: Managed}}, korc: {adminCredential: {domainName: Default}}}")
        .render();
}

#[test]
fn an_unknown_service_is_told_which_there_are_and_how_to_add_one() {
    for block in ["services", "sizing"] {
        let run = Project::small().spec(&format!("{block}: {{abacus: {{}}}}")).refused(&["unknown-field"]);
        assert!(run.stderr.contains("`nova`") && !run.stderr.contains("`nova-compute`"), "{}", run.stderr);
        assert_eq!(run.stderr.contains("services/abacus/service.yaml"), block == "services");
    }
}

#[test]
fn a_service_without_the_identity_service_is_refused() {
    for service in ["placement", "horizon"] {
        let change = format!("services: {{keystone: null, {service}: {{}}}}");
        Project::small().spec(&change).refused(&["missing-service"]).says("add `keystone: {}`");
    }
}

#[test]
fn what_changes_nothing_gets_a_warning() {
    let empty = small_with("    placement:").render();
    assert!(empty.run.says("write `{}`").warns("no-effect"));
    let foreign = small_with("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: ours}}").render();
    assert!(foreign.run.warns("foreign-document"));
    assert_eq!(foreign.changed(&empty), [""; 0]);
}

#[test]
fn a_file_that_is_not_yaml_gets_its_cause_named() {
    for (text, cause) in [
        (SMALL.replace("  name", "\tname"), "indented with a tab"),
        (SMALL.replace("kind: ", "kind:\u{a0}"), "line 2 has a no-break space"),
        (format!("```yaml\n{SMALL}```\n"), "Markdown fence"),
        (format!("{SMALL}<<<<<<< HEAD\na: 1\n=======\n"), "conflict markers"),
        (format!("{SMALL}spec: {{}}\n"), "duplicate"),
        (format!("{SMALL}status: {}", "[".repeat(5000)), "limit"),
        (format!("{SMALL}#{}", " ".repeat(1 << 20)), "larger than 1 MiB"),
    ] {
        Project::with_plane(&text).refused(&["syntax"]).says(cause);
    }
    Project::small().write(PLANE, b"# caf\xe9\n").refused(&["encoding"]).says("controlplane.yaml:1:6");
}

#[test]
fn a_missing_doubled_or_misnamed_document_is_refused() {
    for (text, cause) in [
        (String::new(), "there is no ControlPlane"),
        (format!("{SMALL}---\n{SMALL}"), "a second ControlPlane"),
        (SMALL.replace("ControlPlane", "Controlplane"), "did you mean `ControlPlane`?"),
        (SMALL.replace("v1alpha1", "v1"), "apiVersion: c5c3.io/v1alpha1"),
        (SMALL.replace("kind: ControlPlane\n", ""), "no `kind`"),
    ] {
        Project::with_plane(&text).refused(&["document"]).says(cause);
    }
}

#[test]
fn a_secret_typed_by_mistake_is_neither_printed_nor_rendered() {
    for lines in [
        "      password: hunter2",
        "      publicEndpoint: https://admin:hunter2@a.test",
        "      publicEndpoint: https://admin:hunter2/#@a.test",
        "      image: {repository: 'me:hunter2@a.test/k', tag: a}",
        "  globalExtraConfig: {database: {connection: hunter2}, token: {provider: jws}}",
        "  globalExtraConfig: {database: {connection: [hunter2]}}",
        "    horizon: {extraConfig: {SECRET_KEY: hunter2, DEBUG: true}}",
        "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: hunter2}}",
        "---\nkind: Secret\nstringData:\n  a: hunter2: b",
    ] {
        let project = small_with(lines);
        let run = project.run(&["render"]);
        assert!(!run.says("controlplane.yaml:1").stderr.contains("hunter2"), "{}", run.stderr);
        assert!(!project.files("out").values().any(|text| text.contains("hunter2")), "{lines}");
    }
}

#[test]
fn a_line_that_only_names_a_secret_is_shown() {
    let line = "    horizon: {secretKeyRef: {name: Django, key: k}}";
    small_with(line).refused(&["invalid-value"]).says(line);
}
