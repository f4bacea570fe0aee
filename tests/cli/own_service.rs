//! A project's own folder under `services/`.

use std::fs;

use crate::support::{Project, built_in_services, repository_file};

const DESCRIPTOR: &str = "services/ledger/service.yaml";
pub const LEDGER: &str = r#"apiVersion: forgec.dev/v1alpha1
summary: Counts things.
releases:
  "2026.1": {package: ledger==1.0.0}
databases:
  - {name: ledger, section: database}
account: {roles: [service]}
catalog: {type: counting}
rules:
  - {field: unit, when: spec.unit == 'cubit', error: nobody counts in cubits, help: use metres}
config:
  /etc/ledger/ledger.conf:
    counting: {unit: "{{ spec.unit }}"}
workloads:
  api: {wsgi: "ledger.wsgi:application", port: 8100, health: /}
schema:
  beforeRollout:
    - run: [ledger-manage, sync]
maintenance:
  none: Nothing piles up.
"#;
pub const FIELDS: &str = "properties:\n  unit: {description: What is counted., type: string, default: metre}\n";

pub fn with_ledger(descriptor: &str) -> Project {
    let project = Project::small();
    project.write(DESCRIPTOR, descriptor).write("services/ledger/fields.yaml", FIELDS).spec("services: {ledger: {}}");
    project
}

#[test]
fn a_descriptor_alone_yields_a_whole_service() {
    let output = with_ledger(LEDGER).render();
    for kind in ["Deployment", "Service", "PodDisruptionBudget", "Database", "Grant", "Project"] {
        assert_eq!(output.get(kind, "cloud-ledger")["metadata"]["labels"]["app.kubernetes.io/name"], "ledger");
    }
    assert!(output.get("Job", "cloud-ledger-db-sync").to_string().contains("ledger-manage sync"));
    assert!(
        output.get("Endpoint", "cloud-ledger-internal").to_string().contains("cloud-ledger-tls.openstack.svc:8100")
    );
    assert_eq!(output.option("ledger", "counting", "unit").unwrap(), "metre");
}

#[test]
fn its_own_fields_and_rules_are_checked_like_any_other() {
    let with = |fields: &str| {
        let project = with_ledger(LEDGER);
        project.spec(&format!("services: {{ledger: {{{fields}}}}}"));
        project
    };
    assert_eq!(with("unit: '{{ 1 + 1 }}'").render().option("ledger", "counting", "unit").unwrap(), "{{ 1 + 1 }}");
    with("unti: inch").refused(&["unknown-field"]).says("did you mean `unit`?");
    with("unit: cubit").refused(&["service-rule"]).says("nobody counts in cubits").says("spec.services.ledger.unit");
}

#[test]
fn a_line_break_in_a_field_cannot_set_another_option() {
    let project = with_ledger(LEDGER);
    project.spec(r#"services: {ledger: {unit: "inch\ndebug = true"}}"#).refused(&["descriptor"]).says("`unit`");
    project.spec(r#"services: {ledger: {unit: "inch\n  and foot"}}"#).render();
}

#[test]
fn a_job_gets_the_scripts_that_its_script_imports_however_it_does() {
    let project = with_ledger(&LEDGER.replace("[ledger-manage, sync]", "[python3, /opt/forgec/sync.py]"));
    let sync = "import os, second as other  # not, unused\r\nfrom third import a, unused\r\n\r\n\
                def later():\r\n    import lazy; print(a, unused)\r\n";
    project.write("services/ledger/sync.py", sync).write("services/ledger/lazy.py", "import deep, sync\n");
    for name in ["second", "third", "deep", "unused"] {
        project.write(&format!("services/ledger/{name}.py"), "a = 1\n");
    }
    let output = project.render();
    let scripts = &output.get("ConfigMap", "cloud-ledger-scripts")["data"];
    let is_there = |name| scripts.get(format!("{name}.py")).is_some();
    assert_eq!(["sync", "second", "third", "lazy", "deep"].map(is_there), [true; 5]);
    assert!(!is_there("unused"));
}

#[test]
fn a_folder_named_like_a_built_in_service_replaces_it() {
    assert!(built_in_services().contains_key("placement"));
    let project = Project::small();
    project.write("services/placement/service.yaml", LEDGER).write("services/placement/fields.yaml", FIELDS);
    assert_eq!(
        project.spec("services: {placement: {}}").render().container("placement")["ports"][0]["containerPort"],
        8100
    );
}

/// forgec trusts its own descriptors, until a project has a folder of its own.
#[test]
fn what_a_built_in_service_takes_from_a_projects_own_folder_is_checked() {
    let example = repository_file("services/neutron-metadata-agent/example/plane.yaml");
    let project =
        Project::with_plane(&example.replace("  nodeSelector:", "  tolerations: [{operator: Exsts}]\n  nodeSelector:"));
    for (file, strict, lax) in
        [("fields.yaml", "x-shape: Tolerations", "type: array"), ("service.yaml", "{{ spec.tolerations }}", "{{ [] }}")]
    {
        let path = format!("services/ovn-chassis/{file}");
        project.write(&path, repository_file(&path).replace(strict, lax));
    }
    project.write("services/ovn-chassis/node.sh", "");
    project.refused(&["invalid-value"]).says("Exsts");
}

#[test]
fn a_mistake_in_a_descriptor_is_reported_at_its_line() {
    for (right, wrong, code, words) in [
        ("health: /", "health: /, helth: /", "unknown-field", "service.yaml:15:"),
        ("spec.unit }}", "spec.unti }}", "descriptor", "service.yaml:13:"),
        ("{{ spec.unit }}", "per {{ spec.unti }}", "descriptor", "`spec.unti` is undefined"),
        ("port: 8100", "port: many", "invalid-value", "service.yaml:15:"),
        ("maintenance:\n  none: Nothing piles up.\n", "", "missing-field", "`maintenance` is required"),
        ("summary: Counts", "summary: a: Counts", "syntax", "service.yaml:2:"),
        ("schema:\n", "---\nschema:\n", "descriptor", "second YAML document"),
        ("workloads:", "  /etc/other/ledger.conf: text\nworkloads:", "descriptor", "share one key"),
    ] {
        with_ledger(&LEDGER.replace(right, wrong)).refused(&[code]).says(words);
    }
}

#[test]
fn a_folder_without_a_descriptor_or_with_a_bad_schema_is_refused_only_when_used() {
    let project = with_ledger(LEDGER);
    project.write("services/ledger/fields.yaml", "properties: {unit: {type: word}}");
    project.refused(&["descriptor"]).says("not a JSON Schema");
    fs::remove_file(project.path(DESCRIPTOR)).unwrap();
    project.refused(&["descriptor"]).says("has no descriptor");
    project.spec("services: {ledger: null}").render();
}

#[test]
fn a_schema_keyword_that_would_be_lost_is_refused() {
    for (fields, keyword) in [
        ("properties: {unit: {type: string}, other: {$ref: '#/properties/unit'}}", "`$ref`"),
        ("{properties: {unit: {type: string}}, oneOf: [{required: [unit]}]}", "`oneOf`"),
    ] {
        with_ledger(LEDGER).write("services/ledger/fields.yaml", fields).refused(&["descriptor"]).says(keyword);
    }
}

#[test]
fn a_manifest_with_an_invalid_name_is_refused() {
    let manifest = "manifests: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: ../Notes}}}]";
    with_ledger(&format!("{LEDGER}{manifest}")).refused(&["descriptor"]).says("its name may hold only");
}
