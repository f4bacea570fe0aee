//! Files as people save them, and files past the limits.

use serde_json::json;

use crate::support::{Project, SMALL, run_in, yaml};

const CLEAN: &str = r#"apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  name: cloud
spec:
  openStackRelease: "2026.1"
  globalPolicyOverrides:
    rules:
      admin_required: |
        role:admin or
        is_admin:1
  services:
    keystone:
      gateway: {parentRef: {name: gw}, hostname: a.test}
      extraConfig:
        token: {expiration: "7200", caching: "false"}
    placement:
      gateway: {parentRef: {name: gw}, hostname: b.test}
"#;

#[test]
fn every_way_to_save_a_spec_gives_the_same_output() {
    let folder = Project::empty();
    let render = |text: &str| {
        let run = run_in(folder.root(), &["render", "--file", "-"], text).exits(0);
        assert_eq!(run.stderr, "");
        run.stdout
    };
    let mut exported = yaml(CLEAN);
    let added = json!({
        "metadata": {
            "namespace": "openstack", "uid": "1", "resourceVersion": "7", "generation": 2, "finalizers": ["c5c3.io/a"],
            "creationTimestamp": "2026-01-02T03:04:05Z",
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}\n"},
            "managedFields": [{"manager": "kubectl", "fieldsV1": {"f:spec": {".": {}}}}],
        },
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    json_patch::merge(&mut exported, &added);
    let merged = CLEAN.replacen("gateway: {", "gateway: &route {", 1);
    let clean = render(CLEAN);
    for (name, text) in [
        ("a byte order mark", format!("\u{feff}{CLEAN}")),
        ("CRLF", CLEAN.replace('\n', "\r\n")),
        ("CR", CLEAN.replace('\n', "\r")),
        ("no last line break", CLEAN.trim_end().to_owned()),
        ("empty documents", format!("---\n# nothing\n---\n{CLEAN}...\n---\n")),
        ("a directive", format!("%YAML 1.1\n---\n{CLEAN}")),
        ("comments", CLEAN.replace("spec:\n", "# größe\nspec:   # 云\n\n")),
        ("a merge key", merged.replace("{parentRef: {name: gw}, hostname: b", "{<<: *route, hostname: b")),
        ("JSON", yaml(CLEAN).to_string()),
        ("JSON indented with tabs", format!("{:#}", yaml(CLEAN)).replace("  ", "\t")),
        ("an export", serde_yaml::to_string(&exported).unwrap()),
        ("an exported list", json!({"apiVersion": "v1", "kind": "List", "items": [exported]}).to_string()),
        ("bare values", CLEAN.replace('"', "")),
    ] {
        assert!(render(&text) == clean, "{name}");
    }
}

#[test]
fn a_file_saved_as_utf_16_is_told_so() {
    let text: Vec<_> = format!("\u{feff}{SMALL}").encode_utf16().collect();
    let little: Vec<_> = text.iter().flat_map(|unit| unit.to_le_bytes()).collect();
    let big: Vec<_> = text.iter().flat_map(|unit| unit.to_be_bytes()).collect();
    for bytes in [&little[..], &big, &little[2..]] {
        Project::small().write(crate::support::PLANE, bytes).refused(&["encoding"]).says("UTF-16");
    }
}

#[test]
fn a_repeated_key_is_named_at_its_second_place() {
    let project = Project::with_plane(&format!("{SMALL}  openStackRelease: '2026.2'\n"));
    project.refused(&["syntax"]).says("openStackRelease").says("controlplane.yaml:10:3");
}

#[test]
fn a_small_file_that_stands_for_a_huge_one_is_refused() {
    let list = |item: &str, count: usize| format!("[{}]", vec![item; count].join(","));
    let chain = |link: &dyn Fn(String) -> String| {
        let links = (1..30).map(|index| format!("  a{index}: &a{index} {}\n", link(format!("*a{}", index - 1))));
        format!("\n  a0: &a0 {{k: v}}\n{}", links.collect::<String>())
    };
    for status in [
        chain(&|before| list(&before, 9)),
        chain(&|before| format!("{{<<: {}}}", list(&before, 9))),
        chain(&|before| format!("{}{before}{}", "[".repeat(9), "]".repeat(9))),
        format!("[&a {}, {}]", "x".repeat(100_000), list("*a", 50)),
        format!("{}1{}", "[".repeat(64), "]".repeat(64)),
        format!("{}1{}", "[".repeat(1000), "]".repeat(1000)),
        list("1", 50_000),
    ] {
        Project::with_plane(&format!("{SMALL}status: {status}\n")).refused(&["syntax"]).says("past a limit");
    }
}

#[test]
fn a_file_just_inside_the_limits_is_read() {
    let (deep, aliases) = (format!("{}1{}", "[".repeat(62), "]".repeat(62)), vec!["*a"; 10_000].join(","));
    Project::with_plane(&format!("{SMALL}status: {{deep: {deep}, a: &a {{k: v}}, many: [{aliases}]}}\n")).render();
}

#[test]
fn a_flood_of_mistakes_is_counted_and_not_printed() {
    let project = Project::with_plane(&(0..250).fold(SMALL.to_owned(), |text, index| format!("{text}  k{index}: 1\n")));
    let run = project.run(&["check"]).exits(1);
    assert_eq!(run.says("50 more are not shown").says("250 errors").codes("error").len(), 200);
    assert_eq!(project.run(&["check", "--format=json"]).stdout.matches("unknown-field").count(), 250);
}
