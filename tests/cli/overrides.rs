//! `extraConfig`, policy rules and images.

use crate::support::{Project, items, pod_template, text};

fn keystone(fields: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("services: {{keystone: {{{fields}}}}}"));
    project
}

#[test]
fn a_global_option_reaches_every_ini_service_and_a_services_own_wins() {
    let project = Project::core();
    project.spec("globalExtraConfig: {DEFAULT: {debug: true, rate_limit_burst: 9}}");
    let output = project.spec("services: {glance: {extraConfig: {DEFAULT: {debug: false}}}}").render();
    assert_eq!(output.option("placement", "DEFAULT", "debug").unwrap(), "true");
    assert_eq!(output.option("glance", "DEFAULT", "debug").unwrap(), "false");
    assert_eq!(output.option("glance", "DEFAULT", "rate_limit_burst").unwrap(), "9");
    assert!(!output.config("horizon").contains("rate_limit_burst"));
}

#[test]
fn replacing_a_computed_option_works_with_a_warning() {
    let output = keystone("extraConfig: {cache: {enabled: 'false'}}").render();
    assert_eq!(output.option("keystone", "cache", "enabled").unwrap(), "false");
    assert!(output.run.warns("overridden-option"));
}

#[test]
fn an_option_that_holds_a_secret_is_refused_in_any_spelling() {
    for section in ["database", "DATABASE"] {
        keystone(&format!("extraConfig: {{{section}: {{connection: x}}}}")).refused(&["protected-option"]);
    }
    Project::core().spec("services: {horizon: {extraConfig: {SECRET_KEY: x}}}").refused(&["protected-option"]);
}

#[test]
fn text_cannot_add_a_line_or_a_section_to_an_ini_file() {
    for options in [r#"{a: {b: "1\n[c]"}}"#, r#"{a: {"b = 1\nc": x}}"#, r#"{"a]\n[c": {b: x}}"#] {
        keystone(&format!("extraConfig: {options}")).refused(&["invalid-value"]);
    }
}

#[test]
fn a_dollar_expands_in_extra_config_and_nowhere_else() {
    let output =
        Project::core().spec("{region: 'us$east', globalExtraConfig: {DEFAULT: {instance_format: $debug}}}").render();
    assert_eq!(output.option("glance", "DEFAULT", "instance_format").unwrap(), "$debug");
    assert_eq!(output.option("glance", "keystone_authtoken", "region_name").unwrap(), "us$$east");
}

#[test]
fn text_stays_text_in_python_settings() {
    let output = Project::core().spec(r#"services: {horizon: {extraConfig: {BRAND: "a\"\n{{ 1 + 1 }}"}}}"#).render();
    assert!(output.config("horizon").lines().any(|line| line == r#"BRAND = "a\"\n{{ 1 + 1 }}""#));
}

#[test]
fn a_services_policy_rules_are_laid_over_the_global_ones() {
    let project = keystone("policyOverrides: {rules: {owner: 'role:own'}}");
    let output = project.spec("globalPolicyOverrides: {rules: {owner: 'role:global', service_role: '!'}}").render();
    let rules = text(&output.get("ConfigMap", "cloud-keystone-config")["data"]["policy.yaml"]);
    assert_eq!(crate::support::yaml(rules), serde_json::json!({"owner": "role:own", "service_role": "!"}));
    assert!(output.option("keystone", "oslo_policy", "policy_file").unwrap().ends_with("/policy.yaml"));
    assert_eq!(Project::small().render().option("keystone", "oslo_policy", "policy_file"), None);
}

#[test]
fn a_policy_config_map_is_mounted_and_the_readme_asks_for_it() {
    let output = keystone("policyOverrides: {configMapRef: {name: our-rules}}").render();
    let volumes = &pod_template(output.get("Deployment", "cloud-keystone"))["spec"]["volumes"];
    assert!(items(volumes).iter().any(|volume| volume["configMap"]["name"] == "our-rules"));
    assert!(output.files["README.md"].contains("openstack/our-rules"));
}

#[test]
fn an_image_override_reaches_every_pod_of_the_service() {
    let digest = format!("sha256:{}", "a".repeat(64));
    for (field, suffix, policy) in [
        ("tag: p1".to_owned(), ":p1".to_owned(), "Always"),
        (format!("digest: '{digest}'"), format!("@{digest}"), "IfNotPresent"),
    ] {
        let output = keystone(&format!("image: {{repository: 'mirror.test:5000/k', {field}}}")).render();
        for (_, template) in output.pod_templates().iter().filter(|(path, _)| path.starts_with("keystone/")) {
            let container = &template["spec"]["containers"][0];
            assert_eq!(container["image"], format!("mirror.test:5000/k{suffix}"));
            assert_eq!(container["imagePullPolicy"], policy);
        }
    }
}

#[test]
fn an_image_needs_exactly_one_of_tag_and_digest() {
    keystone("image: {repository: k}").refused(&["conflict"]);
    keystone(&format!("image: {{repository: k, tag: a, digest: 'sha256:{}'}}", "a".repeat(64))).refused(&["conflict"]);
}

#[test]
fn a_tag_that_names_a_release_sets_the_services_release() {
    let output = keystone("image: {repository: k, tag: 2026.2-p1}").render();
    assert!(output.get("Job", "cloud-keystone-db-sync").to_string().contains("--release=2026.2"));
}
