//! Values that YAML readers and writers tend to change.

use crate::support::{Project, SMALL, full_services};

fn keystone_with(lines: &str) -> Project {
    Project::with_plane(&format!("{SMALL}      {lines}\n"))
}

#[test]
fn a_bare_tag_that_looks_like_a_number_keeps_its_spelling() {
    for tag in ["58467965", "1234e56", "1234e567", "0123", "1.10", "1_000", "0x1F", "true", "99999999999999999999999"] {
        let output = keystone_with(&format!("image: {{repository: example.com/k, tag: {tag}}}")).render();
        assert_eq!(output.container("keystone")["image"], format!("example.com/k:{tag}"));
    }
}

#[test]
fn the_spelling_survives_an_alias_a_byte_order_mark_and_wide_characters() {
    let annotated = SMALL.replace("metadata:\n", "metadata:\n  annotations: {büro: &tag 1.10} # 云\n");
    let plane = format!("\u{feff}{annotated}      image: {{repository: k, tag: *tag}}\n");
    assert_eq!(Project::with_plane(&plane).render().container("keystone")["image"], "k:1.10");
}

#[test]
fn a_bare_release_is_read_as_written() {
    let bare = |release| Project::with_plane(&SMALL.replace("'2026.1'", release));
    assert_eq!(bare("2026.1").render().changed(&Project::small().render()), [""; 0]);
    bare("2026.10").refused(&["invalid-value"]).says("\"2026.10\" is not an OpenStack release");
}

#[test]
fn text_that_yaml_1_1_would_retype_is_written_in_quotes() {
    let annotations = "{on: on, y: y, N: N, off: off, tilde: '~', nothing: 'null', thousand: 1_000}";
    let gateway = format!("gateway: {{parentRef: {{name: g}}, hostname: a.test, annotations: {annotations}}}");
    let output = keystone_with(&gateway).render();
    let route = output.files[output.path("HTTPRoute", "cloud-keystone")].replace('\'', "\"");
    for word in ["on", "y", "N", "off"] {
        assert!(route.contains(&format!("\"{word}\": \"{word}\"\n")), "{word} in {route}");
    }
    assert!([r#"tilde: "~""#, r#"nothing: "null""#, r#"thousand: "1_000""#].iter().all(|line| route.contains(line)));
}

#[test]
fn a_label_or_annotation_key_that_kustomize_cannot_build_is_refused() {
    let gateway = |key| format!("gateway: {{parentRef: {{name: g}}, hostname: a.test, annotations: {{'{key}': x}}}}");
    for key in ["null", "True", "1_000", "0x1F", "2026.10", "2026-01-02"] {
        keystone_with(&gateway(key)).refused(&["invalid-value"]).says("kustomize");
    }
    for key in ["1.2.3", "3a", "inf", "example.com/1"] {
        assert_eq!(keystone_with(&gateway(key)).render().all("HTTPRoute")[0]["metadata"]["annotations"][key], "x");
    }
    let patch = r#"patches: [{target: {kind: Namespace}, patch: "metadata: {labels: {'1': x}}"}]"#;
    Project::small().settings(patch).refused(&["patch"]).says("kustomize");
}

#[test]
fn yes_is_a_boolean_and_3_point_0_a_whole_number_where_the_field_is_one() {
    let output = keystone_with("fernet: {suspend: yes}\n      replicas: 3.0").render();
    assert_eq!(output.get("CronJob", "cloud-keystone-fernet-rotate")["spec"]["suspend"], true);
    assert_eq!(output.get("Deployment", "cloud-keystone")["spec"]["replicas"], 3);
    keystone_with("replicas: 2.5").refused(&["invalid-value"]).says("expected a whole number");
}

#[test]
fn a_bare_no_is_false_in_python_settings_and_a_quoted_one_is_text() {
    let plane = format!("{SMALL}    horizon:\n      extraConfig: {{BARE: no, QUOTED: 'no', NESTED: [{{on: on}}]}}\n");
    let config = Project::with_plane(&plane).render().config("horizon");
    for line in ["BARE = False", "QUOTED = \"no\"", "NESTED = [{\"on\": True}]"] {
        assert!(config.lines().any(|written| written == line), "{line} in {config}");
    }
}

#[test]
fn config_is_a_block_scalar_even_with_an_empty_or_padded_value() {
    let output = Project::full()
        .spec("globalExtraConfig: {DEFAULT: {instance_format: '', instance_uuid_format: 'a '}}")
        .render();
    assert_eq!(output.option("keystone", "DEFAULT", "instance_format").unwrap(), "");
    assert_eq!(output.option("keystone", "DEFAULT", "instance_uuid_format").unwrap(), "\"a \"");
    for service in full_services() {
        let path = output.path("ConfigMap", &format!("cloud-{service}-config"));
        for file in output.objects[path]["data"].as_object().unwrap().keys() {
            assert!(output.files[path].contains(&format!("  {file}: |")), "{file} in {path}");
        }
    }
}
